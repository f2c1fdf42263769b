#include "polly/lower/Instances.h"

#include "polly/loopir/Traversal.h"
#include "polly/model/Destination.h"
#include "polly/model/IslExpr.h"
#include "polly/model/Variation.h"

using namespace llvm;
using namespace polly::isl;
using namespace polly::loopir;

namespace polly {

namespace {

class InstanceLowering {
public:
  InstanceLowering(const Statement &Stmt, PwMultiAff Point, const Set &Known,
                   const Layouts &Temporaries, Program &P,
                   const OrderedTail &Tail)
      : Stmt(Stmt), Point(std::move(Point)), Known(Known),
        Temporaries(Temporaries), P(P), Tail(Tail) {}

  LoweredInstance run() {
    Own.Body.Name = nameOf(Stmt);
    for (unsigned D = 0; D < Stmt.Loops.size(); ++D)
      Own.Body.Counters.push_back(
          toExpr(keep(isl_pw_multi_aff_get_at, Point, D)));
    // In the loop IR, a loop's own predicate goes without saying.
    std::optional<ValueId> True;
    if (Stmt.isCompound())
      True = Own.Body.add({{}, Index{1}});
    for (const Operation &Op : Stmt.Operations) {
      if (Op.K == Operation::Kind::And && Own.Values[Op.Operands[0]] == True) {
        Own.Values.push_back(Own.Values[Op.Operands[1]]);
        continue;
      }
      Instr I = lower(Op);
      if (I.Predicate == True)
        I.Predicate.reset();
      ValueId Value = Own.Body.add(std::move(I));
      Own.Values.push_back(Op.isLoopPredicate() ? True.value_or(Value) : Value);
    }
    if (doesNothing())
      Own.Body.Code.clear();
    return std::move(Own);
  }

private:
  Expr at(const PwAff &Function) {
    if (auto Found = Values.find(Function.get()); Found != Values.end())
      return Found->second.second;
    PwAff F =
        take(isl_pw_aff_add_dims, Function, isl_dim_in,
             Stmt.Loops.size() - keep(isl_pw_aff_dim, Function, isl_dim_in));
    F = take(isl_pw_aff_pullback_pw_multi_aff, std::move(F), Point);
    if (keep(isl_pw_aff_n_piece, F) > 1)
      F = take(isl_pw_aff_gist_params, std::move(F), Known);
    return (Values[Function.get()] = {Function, toExpr(F)}).second;
  }

  std::vector<Expr> addressTerms(const Operation &Op) {
    if (Varies.empty())
      Varies = findVariations(Stmt, AccessTable(Stmt));
    std::vector<Expr> Terms(1);
    for (auto [D, Counter] : enumerate(Own.Body.Counters)) {
      if (std::optional<Expr> Stride = strideOf(Stmt, Varies, Op, D))
        Terms[0] = Terms[0] + Counter * *Stride;
      else
        Terms.push_back(Counter);
    }
    return Terms[0].is(0) ? std::vector<Expr>() : Terms;
  }

  MemoryAccess accessFor(const Operation &Op) {
    const Access &A = Stmt.Accesses[Op.Source];
    if (A.Source != NoIndex && (A.IsWrite || !Own.Body.Line))
      Own.Body.Line = AccessId(A.Source);
    auto Found = Temporaries.find(BufferId(A.Array));
    const Destination *Output =
        Found == Temporaries.end() ? nullptr : Found->second.LivesIn;
    MemoryAccess Lowered{{BufferId(Output ? Output->Array : A.Array), {}},
                         0,
                         Output ? Output->Alignment : A.Alignment,
                         A.IsIndirect};
    for (const PwAff &Subscript :
         Output ? subscriptsIn(*Output, A) : A.Subscripts)
      Lowered.Place.Subscripts.push_back(at(Subscript));
    Lowered.IsOrdered = is_contained(Tail.Arrays, A.Array);
    if (A.MayAlias)
      Lowered.Overlap = isLinearInOwnLoop(Stmt, &Op - Stmt.Operations.data())
                            ? Aliasing::Linear
                            : Aliasing::Possible;
    if (A.IsIndirect)
      Lowered.AddressTerms = addressTerms(Op);
    return Lowered;
  }

  std::vector<Expr> rankOf(const Operation &Op) const {
    std::vector<Expr> Rank;
    for (auto [D, Place] : enumerate(Op.Rank)) {
      if (D > 0)
        Rank.push_back(Own.Body.Counters[D - 1]);
      Rank.emplace_back(Place);
    }
    return Rank;
  }

  Instr lower(const Operation &Op) {
    using Kind = Operation::Kind;
    Instr I{{TypeId(Op.Type)}, Select()};
    for (unsigned Operand : Op.Operands)
      I.Operands.push_back(Own.Values[Operand]);
    if (Op.Predicate != NoIndex)
      I.Predicate = Own.Values[Op.Predicate];
    auto Truth = [&](int64_t Value) {
      return Own.Body.add({{}, Index{Value}});
    };
    Expr Sum;
    for (const Operation::Term &Term : Op.Terms)
      Sum = Sum + at(Term.Value) * Term.Scale;
    switch (Op.K) {
    case Kind::Input:
      I.Op = Input{InputId(Op.Source)};
      break;
    case Kind::Index:
      if (I.Operands.empty()) {
        I.Op = Index{Sum};
      } else {
        I.Op = PointerAdd();
        I.Operands.push_back(Own.Body.add({{P.indexType()}, Index{Sum}}));
      }
      break;
    case Kind::Test:
      I.Op = Index{toExpr(take(
          isl_set_gist_params,
          take(isl_set_preimage_pw_multi_aff, Op.Condition, Point), Known))};
      break;
    case Kind::Compute:
      I.Op = Compute{Op.Code,          ComputationId(Op.Source),
                     Op.IsReorderable, rankOf(Op),
                     Op.Math,          Op.QuietOperand};
      break;
    case Kind::Select:
      break;
    case Kind::And:
      I.Operands.push_back(Truth(0));
      break;
    case Kind::Or:
      I.Operands = {I.Operands[0], Truth(1), I.Operands[1]};
      break;
    case Kind::Not:
      I.Operands = {I.Operands[0], Truth(0), Truth(1)};
      break;
    case Kind::Load:
      I.Op = Load{accessFor(Op), Stmt.Accesses[Op.Source].IsUnwritten};
      break;
    case Kind::Store:
      I.Op = Store{accessFor(Op)};
      break;
    case Kind::Repeat:
      I.Op = Repeat();
      break;
    case Kind::Carried:
      return {I.T, Carried(), {I.Operands[1]}};
    case Kind::While:
      return {{}, While(), {I.Operands[1]}};
    case Kind::Again:
      I = {{}, Again()};
      for (size_t Place = 2; Place < Op.Operands.size(); Place += 2)
        I.Operands.push_back(Own.Values[Op.Operands[Place]]);
      break;
    case Kind::After:
      return {I.T, After(), {I.Operands[1]}};
    }
    return I;
  }

  /// Whether it only stores what an element already holds, as the copy of a
  /// temporary to the output that it lives in does.
  bool doesNothing() const {
    const std::vector<Instr> &Code = Own.Body.Code;
    if (Code.size() != 2 || !accessOf(Code[0]) || !accessOf(Code[1]) ||
        Code[1].Operands != std::vector{ValueId(0)})
      return false;
    const Address &From = accessOf(Code[0])->Place,
                  &To = accessOf(Code[1])->Place;
    return From.Buffer == To.Buffer && From.Subscripts == To.Subscripts;
  }

  const Statement &Stmt;
  PwMultiAff Point;
  const Set &Known;
  const Layouts &Temporaries;
  Program &P;
  const OrderedTail &Tail;
  LoweredInstance Own;
  std::vector<DimensionSet> Varies;
  /// Many accesses share a subscript.
  std::map<const isl_pw_aff *, std::pair<PwAff, Expr>> Values;
};

} // namespace

std::optional<LoweredInstance>
lowerInstance(const Statement &Stmt, const Set &Pinned, const Set &Known,
              const Layouts &Temporaries, Program &P, const OrderedTail &Tail) {
  Map Selects = take(isl_map_from_range, Pinned);
  if (keep(isl_map_is_single_valued, Selects) != isl_bool_true)
    return std::nullopt;
  return InstanceLowering(Stmt, take(isl_pw_multi_aff_from_map, Selects), Known,
                          Temporaries, P, Tail)
      .run();
}

} // namespace polly
