#include "polly/loopir/Verifier.h"

#include "polly/loopir/Repeats.h"
#include "polly/loopir/Traversal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/SaveAndRestore.h"
#include <set>

using namespace llvm;

namespace polly::loopir {

namespace {

class Verifier {
public:
  explicit Verifier(const Program &P) : P(P) {
    for (VarId Size : P.Parameters)
      In.Variables.insert(numberOf(Size));
    if (P.Scratch)
      In.Buffers.insert(P.Scratch->Buffer);
    if (P.Device)
      In.Buffers.insert({P.Device->OnDevice.Buffer, P.Device->Mirror.Buffer});
  }

  void check(const Block &Body) {
    SaveAndRestore Outer(In);
    for (const Stmt &S : Body)
      check(S);
  }

  std::string Problem;

private:
  struct Scope {
    std::set<unsigned> Variables;
    std::set<BufferId> Buffers;
    bool IsInVector = false, IsInLaunch = false, IsInKernel = false,
         IsInAttempt = false;
  };

  void check(const Attempt &Own) {
    bool HasStored = false;
    hasInstr(Own.Body, [&](const Instr &I) {
      HasStored |= I.is<Store>();
      require(!HasStored || !isChecked(I), "a store precedes a checked load");
      return false;
    });
    require(!contains<For>(Own.Body) && !hasInstr(Own.Otherwise, isChecked),
            "an attempt cannot be abandoned");
    In.IsInAttempt = true;
  }

  static bool isChecked(const Instr &I) {
    return I.is<CheckRange>() ||
           (accessOf(I) && accessOf(I)->Overlap == Aliasing::Checked);
  }

  void require(bool Holds, const Twine &Rule) {
    if (!Holds && Problem.empty())
      Problem = Rule.str();
  }

  const std::string &nameOf(unsigned Variable) const {
    return P.Variables[Variable];
  }

  void declare(VarId Variable) {
    require(In.Variables.insert(numberOf(Variable)).second,
            "'" + nameOf(numberOf(Variable)) + "' is defined twice");
  }

  void check(const Address &Place, bool IsIndirect = false) {
    const Buffer &Own = P[Place.Buffer];
    bool IsLocal = Own.K == Buffer::Kind::Local;
    require(!IsLocal || Own.Strides.empty() || In.Buffers.count(Place.Buffer),
            "'" + Own.Name + "' has no memory here");
    require(IsIndirect || (IsLocal && Own.Strides.empty()) ||
                Place.Subscripts.size() == Own.Strides.size(),
            "'" + Own.Name + "' has another number of subscripts");
  }

  void checkReplicated(VarId Counter, const Block &Body) {
    declare(Counter);
    require(!controlUses(Body, Counter) && !contains<Contract>(Body),
            "the iterations of '" + nameOf(numberOf(Counter)) +
                "' take different paths");
  }

  void check(const Stmt &S) {
    {
      SaveAndRestore Outer(In);
      std::visit(
          Overloaded{
              [&](const Instance &Own) { check(Own); },
              [&](const Attempt &Own) { check(Own); },
              [&](const View &Own) {
                check(Own.Then);
                check(Own.Else);
              },
              [&](const For &Loop) {
                declare(Loop.Counter);
                if (Loop.Group)
                  declare(Loop.Group->Slot);
                require(Loop.Step.is(1) || (!Loop.Group && !Loop.Resume),
                        "a loop with groups or gaps has a step");
              },
              [&](const Jam &Own) { checkReplicated(Own.Counter, Own.Body); },
              [&](const Vector &Own) {
                checkReplicated(Own.Counter, Own.Body);
                require(!std::exchange(In.IsInVector, true),
                        "vectors are nested");
              },
              [&](const Launch &Own) {
                declare(Own.Worker);
                declare(Own.Workers);
                require(P.MaxWorkers && !std::exchange(In.IsInLaunch, true),
                        "a launch is nested, or has no limit");
              },
              [&](const Claim &Own) {
                declare(Own.First);
                declare(Own.Last);
                require(In.IsInLaunch, "a claim is outside a launch");
              },
              [&](const Kernel &Own) {
                declare(Own.BlockNumber);
                declare(Own.Thread);
                require(!std::exchange(In.IsInKernel, true),
                        "kernels are nested");
              },
              [&](const Barrier &) {
                require(In.IsInKernel, "a barrier is outside a kernel");
              },
              [&](const Copy &Own) {
                check(Own.To);
                check(Own.From.value_or(Own.To));
                require(!In.IsInKernel, "a copy is inside a kernel");
              },
              [&](const Contract &Own) {
                for (const Contract::Axis &Axis : concat<const Contract::Axis>(
                         Own.Rows.Axes, Own.Columns.Axes, Own.Reduction))
                  declare(Axis.Counter);
                check(Own.Update);
              },
              [](const auto &) {}},
          S.Node);
      forEachExpr(S, [&](const Expr &E) {
        E.forEachVariable([&](unsigned Variable) {
          require(In.Variables.count(Variable),
                  "'" + nameOf(Variable) + "' has no value here");
        });
      });
      forEachBody(S, [&](const Block &Body) { check(Body); });
    }
    if (const auto *Own = S.as<Let>())
      declare(Own->Variable);
    else if (const auto *Own = S.as<Instance>(); Own && Own->Defines)
      declare(*Own->Defines);
    else if (const auto *Own = S.as<Allocate>())
      In.Buffers.insert(Own->Buffer);
    else if (const auto *Own = S.as<View>())
      In.Buffers.insert(Own->Buffer);
  }

  /// The types that the operands of \p I must have, where an element type that
  /// is missing may be any.
  using Wanted = std::vector<std::pair<std::optional<TypeId>, unsigned>>;
  static Wanted operandsOf(const Instr &I, const Instance &Own) {
    auto [Element, Lanes] = I.T;
    auto LanesOfFirst = I.Operands.empty() ? 0 : Own[I.Operands[0]].T.Lanes;
    std::optional<TypeId> Any;
    auto WithAddress = [&](const MemoryAccess &Access, Wanted Rest) {
      bool IsGather = hasResult(I) && LanesOfFirst == I.T.Lanes;
      Rest.resize(Rest.size() + Access.IsIndirect,
                  {Any, IsGather ? I.T.Lanes : 1});
      return Rest;
    };
    Wanted Same{{Element, Lanes}}, Scalars(Lanes, {Element, 1});
    return std::visit(
        Overloaded{
            [&](const Broadcast &) { return Wanted{Scalars[0]}; },
            [&](const Extract &Op) {
              return Wanted{{I.T.Element, std::max(LanesOfFirst, Op.Lane + 1)}};
            },
            [&](const Assemble &) { return Scalars; },
            [&](const Shuffle &) {
              return Wanted(2, {I.T.Element, LanesOfFirst});
            },
            [&](const LaneSum &) {
              return Wanted{{I.T.Element, LanesOfFirst}};
            },
            [&](const AnyLane &) { return Wanted{{Boolean, LanesOfFirst}}; },
            [&](const Skip &) { return Wanted{{Boolean, 1}}; },
            [&](const While &) { return Wanted{{Boolean, 1}}; },
            [&](const CheckRange &) { return Wanted(2, {Any, 1}); },
            [&](const Carried &) { return Same; },
            [&](const After &) { return Same; },
            [&](const Again &) {
              // The loop's start has checked them.
              Wanted Given;
              for (ValueId Next : I.Operands)
                Given.emplace_back(Any, Own[Next].T.Lanes);
              return Given;
            },
            [&](const Select &) {
              return Wanted{{Boolean, LanesOfFirst == 1 ? 1 : I.T.Lanes},
                            Same[0],
                            Same[0]};
            },
            [&](const NonNegative &) { return Wanted{{Any, I.T.Lanes}}; },
            [&](const Differs &) { return Wanted(2, {Any, I.T.Lanes}); },
            [&](const Join &) {
              return Wanted(I.Operands.size() == 4 ? 4 : 2, Same[0]);
            },
            [&](const Dot &) { return Wanted(3, Same[0]); },
            [&](const Xor &) { return Wanted(2, Same[0]); },
            [&](const Minus &) { return Wanted(2, Same[0]); },
            [&](const Plus &) {
              return Wanted(I.Operands.empty() ? 0 : 2, Same[0]);
            },
            [&](const PointerAdd &) {
              return Wanted{Same[0], {Any, I.T.Lanes}};
            },
            [&](const Compute &) {
              return Wanted(I.Operands.size(), {Any, I.T.Lanes});
            },
            [&](const Load &Op) { return WithAddress(Op, {}); },
            [&](const Store &Op) { return WithAddress(Op, Same); },
            [&](const Trace &) {
              return Wanted(!I.Operands.empty(), {Any, 1});
            },
            [](const auto &) { return Wanted(); }},
        I.Op);
  }

  /// The loops in \p Own from \p Place up to \p End, which all begin and end
  /// there.
  void checkRepeats(const Instance &Own, unsigned Place, unsigned End) {
    ArrayRef<Instr> Code = Own.Code;
    for (; Place < End && Problem.empty(); ++Place) {
      std::string Where =
          "the loop at %" + std::to_string(Place) + " of " + Own.Name;
      if (!Code[Place].is<Repeat>()) {
        require(!isPartOfRepeat(Code[Place]), Where + " has no start");
        continue;
      }
      RepeatParts Loop = partsOf(Code, Place);
      if (Loop.Test == 0 || Loop.Latch == 0 || Loop.End > End ||
          Code[Loop.Latch].Operands.size() != Loop.carriedCount())
        return require(false, Where + " is incomplete");
      for (auto [Number, Next] : enumerate(Code[Loop.Latch].Operands)) {
        const Instr &Phi = Code[Place + 1 + Number];
        require(numberOf(Phi.Operands[0]) < Place &&
                    Phi.T.Element == Own[Next].T.Element &&
                    Phi.T.Lanes == Own[Next].T.Lanes,
                Where + " carries a wrong value");
      }
      for (unsigned Later = Loop.Latch + 1; Later < Code.size(); ++Later) {
        auto IsHidden = [&](ValueId Value) {
          return numberOf(Value) >
                     (Later < Loop.End ? Loop.Test : Loop.Start) &&
                 numberOf(Value) < Loop.Latch;
        };
        require(none_of(Code[Later].Operands, IsHidden) &&
                    !IsHidden(Code[Later].Predicate.value_or(ValueId())),
                Where + " lets a value out");
      }
      checkRepeats(Own, Loop.Head, Loop.Test);
      checkRepeats(Own, Loop.Test + 1, Loop.Latch);
      Place = Loop.End - 1;
    }
  }

  void check(const Instance &Own) {
    size_t SkippedEnd = 0;
    for (size_t Place = 0; Place < Own.Code.size() && Problem.empty();
         ++Place) {
      const Instr &I = Own.Code[Place];
      std::string Where = "%" + std::to_string(Place) + " of " + Own.Name;
      auto IsEarlier = [&](ValueId Value) {
        return numberOf(Value) < Place && hasResult(Own[Value]);
      };
      if (!all_of(I.Operands, IsEarlier) ||
          (I.Predicate && !IsEarlier(*I.Predicate)))
        return require(false, Where + " uses a value before it exists");
      Wanted Types = operandsOf(I, Own);
      require(std::equal(Types.begin(), Types.end(), I.Operands.begin(),
                         I.Operands.end(),
                         [&](const auto &Type, ValueId Value) {
                           return Type.first.value_or(Own[Value].T.Element) ==
                                      Own[Value].T.Element &&
                                  Type.second == Own[Value].T.Lanes;
                         }),
              Where + " has operands of the wrong types");
      if (I.Predicate)
        require(Own[*I.Predicate].T.Element == Boolean &&
                    is_contained({1U, I.T.Lanes}, Own[*I.Predicate].T.Lanes),
                Where + " has a predicate of the wrong type");
      if (const auto *Mix = std::get_if<Shuffle>(&I.Op); Mix && Problem.empty())
        require(Mix->Lanes.size() == I.T.Lanes &&
                    *max_element(Mix->Lanes) < 2 * Own[I.Operands[0]].T.Lanes,
                Where + " picks the wrong lanes");
      if (const auto *Op = std::get_if<Compute>(&I.Op))
        require(Op->Rank.size() % I.T.Lanes == 0,
                Where + " lacks a lane's rank");
      if (const auto *Gate = std::get_if<Skip>(&I.Op))
        require(Place >= std::exchange(SkippedEnd, Place + 1 + Gate->Count) &&
                    SkippedEnd <= Own.Code.size(),
                Where + " skips too far");
      require(Place >= SkippedEnd || !isPartOfRepeat(I),
              Where + " must not be skipped");
      require(In.IsInAttempt || !isChecked(I),
              Where + " is checked outside an attempt");
      if (const MemoryAccess *Access = accessOf(I))
        check(Access->Place, Access->IsIndirect);
    }
    checkRepeats(Own, 0, Own.Code.size());
  }

  const Program &P;
  Scope In;
};

} // namespace

std::string verify(const Program &P) {
  Verifier Own(P);
  Own.check(P.Body);
  return Own.Problem;
}

bool isLowered(const Program &P) {
  bool Waits = false;
  forEachStmt(P.Body, [&](const Stmt &S) {
    const auto *Loop = S.as<For>();
    const auto *Memory = S.as<Allocate>();
    Waits |= S.as<Jam>() || S.as<Vector>() || S.as<Contract>() ||
             (Loop && (Loop->IsParallel || Loop->Group)) ||
             (Memory && Memory->In == Allocate::Space::Scratch);
  });
  return !Waits;
}

} // namespace polly::loopir
