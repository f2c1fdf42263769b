#include "polly/lower/SplitGroups.h"

#include "polly/loopir/BlockBuilder.h"
#include "polly/loopir/Repeats.h"
#include "polly/loopir/Traversal.h"
#include "polly/lower/MaskLanes.h"
#include "polly/machine/Calibration.h"
#include "llvm/ADT/StringExtras.h"
#include <cmath>
#include <set>

using namespace llvm;
using namespace polly::loopir;

namespace polly {

namespace {

/// Whether \p Body reads what it writes, apart from its own buffers.
bool updatesInPlace(const Block &Body) {
  std::set<BufferId> Local, Read, Written;
  forEachStmt(Body, [&](const Stmt &S) {
    if (const auto *Memory = S.as<Allocate>())
      Local.insert(Memory->Buffer);
    const auto *Own = S.as<Instance>();
    for (const Instr &I : Own ? ArrayRef(Own->Code) : ArrayRef<Instr>())
      if (const MemoryAccess *Access = accessOf(I))
        (hasResult(I) ? Read : Written).insert(Access->Place.Buffer);
  });
  return any_of(
      Written, [&](BufferId Id) { return Read.count(Id) && !Local.count(Id); });
}

/// Whether an iteration of the loop with this body may as well run twice.
bool isIdempotent(const Block &Body) {
  return !updatesInPlace(Body) && !hasInstr(Body, [](const Instr &I) {
    return I.is<Trace>() || mayAlias(I);
  });
}

/// A bound on \p E, from above or from below, for all values of \p Counter in
/// \p Range. Nothing if it is not known.
std::optional<Expr> boundOver(const Expr &E, VarId Counter,
                              const ExprRange &Range, bool IsUpper) {
  using Kind = Expr::Kind;
  if (std::optional<Expr> Slope = E.slope(numberOf(Counter));
      Slope && Slope->isConstant())
    return E.substitute(numberOf(Counter), (Slope->value() > 0) == IsUpper
                                               ? Range.Max
                                               : Range.Min);
  if (!is_contained(
          {Kind::Add, Kind::Min, Kind::Max, Kind::And, Kind::Or, Kind::AtLeast},
          E.kind()) &&
      !(is_contained({Kind::Mul, Kind::FloorDiv}, E.kind()) &&
        E.operand(1).isConstant()))
    return std::nullopt;
  bool IsNegated = E.kind() == Kind::Mul && E.operand(1).value() < 0;
  std::optional<Expr> A = boundOver(E.operand(0), Counter, Range,
                                    IsUpper != IsNegated),
                      B = boundOver(E.operand(1), Counter, Range,
                                    IsUpper != (E.kind() == Kind::AtLeast));
  return A && B ? std::optional(Expr::make(E.kind(), {*A, *B})) : std::nullopt;
}

class GroupSplitter {
public:
  GroupSplitter(BlockBuilder &B, const For &Loop, const Grouping &Group)
      : B(B), Loop(Loop), Group(Group) {}

  void run(bool HasMasks) {
    Expr First = B.let("first", Loop.Range.Min),
         Last = B.let("last", Loop.Range.Max);
    if (padsLastGroup())
      return addPadded({First, Last});
    if (HasMasks && !Group.Inside && Group.Lanes > 1)
      Masked = maskLanes(B.P, Loop, Last);
    if (!Group.Inside && Group.Lanes > 1 && Group.Copies <= 2 &&
        contains<For>(Loop.Body) && isIdempotent(Loop.Body))
      return addOverlapping({First, Last});
    if (!Group.Inside)
      return addUngrouped({addGroups(Loop.Body, {First, Last}), Last});
    // One copy of the scalar loop serves the borders on both sides.
    ExprRange Middle{
        B.let("begin",
              minimum(maximum(First, Group.Inside->Range.Min), Last + 1)),
        B.let("end", minimum(Last, Group.Inside->Range.Max))};
    Expr Rest = B.let("rest", endOfGroups(Middle, narrowest()));
    B.repeat("side", 2, [&](const Expr &Side) {
      Expr IsBefore = equal(Side, 0);
      addUngrouped({select(IsBefore, First, Rest),
                    select(IsBefore, Middle.Min - 1, Last)});
      B.when(IsBefore, [&] { addGroups(Group.Inside->Body, Middle); });
    });
  }

private:
  int64_t width() const { return int64_t(Group.Lanes) * Group.Copies; }

  /// Single vectors run between wide groups and single iterations.
  int64_t narrowest() const { return Group.Lanes > 1 ? Group.Lanes : width(); }

  static Expr endOfGroups(const ExprRange &Range, int64_t Width) {
    return Range.Min + floorDiv(maximum(Range.count(), 0), Width) * Width;
  }

  /// Returns the first iteration left.
  Expr addGroups(const Block &Body, const ExprRange &Range) {
    addLoop(Body, Range, Group.Lanes, Group.Copies, /*IsRemainder=*/false);
    if (narrowest() < width())
      addLoop(Body, {endOfGroups(Range, width()), Range.Max}, Group.Lanes, 1,
              /*IsRemainder=*/true);
    return endOfGroups(Range, narrowest());
  }

  bool isUniform(const Stmt &S) const { return !controlUses(S, Loop.Counter); }

  /// Whether all iterations enter a loop, a jam or a branch alike, although
  /// parts of its body differ.
  bool isShared(const Stmt &S) const {
    const auto *Inner = S.as<For>();
    bool IsShared = (Inner ? !Inner->IsParallel : S.as<If>() || S.as<Jam>()) &&
                    !isUniform(S);
    if (!IsShared)
      return false;
    forEachExpr(
        S, [&](const Expr &E) { IsShared &= !E.uses(numberOf(Loop.Counter)); });
    // What follows such a definition differs too, without naming the counter.
    forEachBody(S, [&](const Block &Body) {
      IsShared &= none_of(Body, [&](const Stmt &Part) {
        return Part.as<Let>() && !isUniform(Part);
      });
    });
    return IsShared;
  }

  /// The statements of \p Body, with each shared one replaced by its own.
  SmallVector<const Stmt *> partsOf(const Block &Body) const {
    SmallVector<const Stmt *> Parts;
    for (const Stmt &S : Body)
      if (isShared(S))
        forEachBody(S, [&](const Block &Own) { Parts.append(partsOf(Own)); });
      else
        Parts.push_back(&S);
    return Parts;
  }

  /// Whether the body is too large to have twice or too slow to run alone, and
  /// spare lanes can do just what the last one does. No access is then a whole
  /// vector, but in scratch.
  bool padsLastGroup() const {
    constexpr double LargeBody = 300, InstructionsPerVector = 16;
    double Size = 0, Vectors = 0, Trips = 1;
    bool CanRepeat = !Group.Inside && Group.Lanes > 1 &&
                     (Group.Copies == 1 ||
                      (hasRepeat(Loop.Body) && !contains<For>(Loop.Body)));
    // After checked loads, the lanes take turns at their updates.
    CanRepeat &= !hasInstr(Loop.Body, mayAlias) || !updatesInPlace(Loop.Body);
    SmallVector<const Stmt *> Parts = partsOf(Loop.Body);
    // A ragged loop has lanes only in a whole group.
    if (!CanRepeat || any_of(Parts, [&](const Stmt *Part) {
          return Part->as<For>() && !isUniform(*Part);
        }))
      return false;
    for (const Stmt *Part : Parts)
      CanRepeat &= !hasInstr({*Part}, [&](const Instr &I) {
        Trips *= I.is<Repeat>()  ? OwnLoopTrips
                 : I.is<Again>() ? 1 / OwnLoopTrips
                                 : 1;
        Size += Trips;
        const MemoryAccess *Access = accessOf(I);
        if (!Access)
          return I.is<Trace>();
        Expr Offset = B.P.offsetOf(Access->Place);
        if ((Access->AddressTerms.empty() ? Offset
                                          : Access->AddressTerms.front())
                .slope(numberOf(Loop.Counter)) ==
            Expr(B.P.bytesOf(I.T.Element)))
          Vectors += Trips > 1 ? HUGE_VAL : 1;
        if (hasResult(I))
          return false;
        bool IsPrivate = Offset.uses(numberOf(Group.Slot));
        return isUniform(*Part)
                   ? Access->IsOrdered || Access->IsIndirect ||
                         !(IsPrivate || Offset.uses(numberOf(Loop.Counter)))
                   : IsPrivate;
      });
    return CanRepeat && Size > LargeBody &&
           Vectors * InstructionsPerVector < Size;
  }

  void addPadded(const ExprRange &Range) {
    For Groups{Loop.Counter, Range, width(), B.collect([&] {
                 addGroup(B, Loop.Body, Group.Lanes, Group.Copies,
                          B.let("ahead", Range.Max - exprOf(Loop.Counter)));
               })};
    Groups.Notes = notesFor(Group.Lanes, Group.Copies);
    B.add(std::move(Groups));
  }

  /// The last group goes back over the one before, which is quicker than to
  /// run the inner loops for each iteration left over.
  void addOverlapping(const ExprRange &Range) {
    B.when(
        atLeast(Range.count(), width()),
        [&] {
          For Groups{Loop.Counter, Range, width(), B.collect([&] {
                       addGroup(B, Loop.Body, Group.Lanes, Group.Copies);
                     })};
          Groups.Notes = notesFor(Group.Lanes, Group.Copies);
          VarId Start = B.P.addVariable("start");
          substitute(Groups.Body, Loop.Counter, exprOf(Start));
          Groups.Body.insert(Groups.Body.begin(),
                             Let{Start, minimum(exprOf(Loop.Counter),
                                                Range.Max - (width() - 1))});
          B.add(std::move(Groups));
        },
        [&] { addUngrouped(Range); });
  }

  std::vector<std::string> notesFor(unsigned Lanes, unsigned Copies) const {
    std::vector<std::string> Notes = Loop.Notes;
    if (Lanes > 1)
      Notes.push_back("#pragma omp simd simdlen(" + utostr(Lanes) + ")");
    if (Copies > 1)
      Notes.push_back("#pragma unroll_and_jam(" + utostr(Copies) + ")");
    return Notes;
  }

  /// The parts whose path differs between the iterations run for one after
  /// another. No iteration is more than \p Farthest ahead of the first.
  void addGroup(BlockBuilder &Into, const Block &Body, unsigned Lanes,
                unsigned Copies, const std::optional<Expr> &Farthest = {}) {
    auto IsUniform = [&](const Stmt &S) { return isUniform(S); };
    auto IsShared = [&](const Stmt &S) { return Lanes > 1 && isShared(S); };
    auto IsLet = [](const Stmt &S) { return S.as<Let>() != nullptr; };
    auto IsChecked = [](const Stmt &S) { return hasInstr({S}, mayAlias); };
    if (Lanes * Copies == 1 ||
        (all_of(Body, IsUniform) && none_of(Body, IsChecked)))
      return addTogether(Into, Body, Lanes, Copies, Farthest);
    Expr Width = int64_t(Lanes) * Copies;
    for (ArrayRef<Stmt> Rest = Body; !Rest.empty();) {
      // An attempt may have to start again, so it holds nothing else.
      ArrayRef<Stmt> Parts =
          Rest.take_while(IsUniform).take_until(IsChecked).take_until(IsLet);
      if (IsUniform(Rest.front()) && IsChecked(Rest.front()))
        Parts = Rest.take_front();
      // What these define serves all later parts.
      if (Rest.front().as<Allocate>() ||
          (IsLet(Rest.front()) && IsUniform(Rest.front())))
        Into.add((Parts = Rest.take_front()).front());
      else if (!Parts.empty())
        addTogether(Into, Parts, Lanes, Copies, Farthest);
      else if (IsShared(Rest.front()))
        addShared(Into, (Parts = Rest.take_front()).front(), Lanes, Copies,
                  Farthest);
      else if (Lanes > 1 && !Farthest &&
               addRagged(Into, Rest.front(), Lanes, Copies))
        Parts = Rest.take_front();
      else
        Into.repeat("lane", Farthest ? minimum(*Farthest + 1, Width) : Width,
                    [&](const Expr &Lane) {
                      Parts = Rest.take_until(IsUniform).take_until(IsShared);
                      if (any_of(Parts, IsLet))
                        Parts = Rest;
                      addIteration(Into, Parts, Lane, Lane);
                    });
      Rest = Rest.drop_front(Parts.size());
    }
  }

  void addShared(BlockBuilder &Into, Stmt Part, unsigned Lanes, unsigned Copies,
                 const std::optional<Expr> &Farthest) {
    forEachBody(Part, [&](Block &Body) {
      if (!Body.empty())
        Body = Into.collect(
            [&] { addGroup(Into, Body, Lanes, Copies, Farthest); });
    });
    Into.add(std::move(Part));
  }

  /// For a loop whose bounds differ between the lanes. They run together where
  /// all have an iteration, and one after another before and after that.
  bool addRagged(BlockBuilder &Into, const Stmt &Part, unsigned Lanes,
                 unsigned Copies) {
    const auto *Branch = Part.as<If>();
    const auto *Inner =
        Branch && Branch->Then.size() == 1 && Branch->Else.empty()
            ? Branch->Then.front().as<For>()
            : Part.as<For>();
    if (!Inner || !Inner->Step.is(1) || Inner->Resume || Inner->IsParallel ||
        contains<Allocate>(Inner->Body) || contains<Let>(Inner->Body) ||
        contains<Jam>(Inner->Body))
      return false;
    int64_t Width = int64_t(Lanes) * Copies;
    auto Over = [&](const Expr &E, bool IsUpper) {
      return boundOver(
          E, Loop.Counter,
          {exprOf(Loop.Counter), exprOf(Loop.Counter) + (Width - 1)}, IsUpper);
    };
    Expr Runs = Branch ? Branch->Condition : 1;
    std::optional<Expr> AllRun = Over(Runs, false),
                        Earliest = Over(Inner->Range.Min, false),
                        First = Over(Inner->Range.Min, true),
                        Last = Over(Inner->Range.Max, false),
                        Latest = Over(Inner->Range.Max, true);
    if (!AllRun || !Earliest || !First || !Last || !Latest)
      return false;
    For Common = *Inner;
    auto Fixed = [&](const char *Name, const Expr &Value) {
      VarId Own = Into.P.addVariable(Name);
      Into.add(Let{Own, Value});
      return exprOf(Own);
    };
    Common.Range.Min = Fixed("first", *First);
    Common.Range.Max =
        Fixed("last", select(*AllRun, maximum(*Last, Common.Range.Min - 1),
                             Common.Range.Min - 1));
    Common.Body =
        Into.collect([&] { addGroup(Into, Inner->Body, Lanes, Copies); });
    auto AddAlone = [&](const Expr &IsNeeded, const ExprRange &Range) {
      For Own = *Inner;
      Own.Range = Range;
      Own.Hint = LoopHint::Final;
      Into.when(IsNeeded, [&] {
        Into.repeat("lane", Width, [&](const Expr &Lane) {
          addIteration(Into, Into.collect([&] {
            Into.when(Runs, [&] { Into.add(Own); });
          }),
                       Lane, Lane);
        });
      });
    };
    // These are variables, which a lane's counter does not change.
    ExprRange Middle = Common.Range;
    if (*Earliest != *First)
      AddAlone(atLeast(Middle.Min, *Earliest + 1),
               {Inner->Range.Min, minimum(Inner->Range.Max, Middle.Min - 1)});
    Into.add(std::move(Common));
    if (*Latest != *Last || !AllRun->is(1))
      AddAlone(atLeast(*Latest, Middle.Max + 1),
               {maximum(Inner->Range.Min, Middle.Max + 1), Inner->Range.Max});
    return true;
  }

  void addIteration(BlockBuilder &Into, Block Body, const Expr &Ahead,
                    const Expr &Slot) {
    if (!Ahead.is(0))
      substitute(Body, Loop.Counter, exprOf(Loop.Counter) + Ahead);
    substitute(Body, Group.Slot, Slot);
    for (Stmt &S : Body)
      Into.add(std::move(S));
  }

  void addTogether(BlockBuilder &Into, const Block &Body, unsigned Lanes,
                   unsigned Copies, const std::optional<Expr> &Farthest) {
    unsigned Width = Lanes * Copies;
    auto AddSlot = [&](const Expr &Ahead, const Expr &Slot) {
      addIteration(Into, Body, Farthest ? minimum(Ahead, *Farthest) : Ahead,
                   Slot);
    };
    bool MayAlias = hasInstr(Body, mayAlias);
    // A math function is one long chain, and two registers fill its gaps.
    bool SharesCalls =
        Lanes > 1 && Copies == 2 && hasInstr(Body, [](const Instr &I) {
          const auto *Op = std::get_if<Compute>(&I.Op);
          return Op && Op->Math.Lanes == MathLanes::Own;
        });
    if (Width == 1 || contains<For>(Body) ||
        (!MayAlias && !hasRepeat(Body) && !Farthest && !SharesCalls))
      return Into.jam(Copies, [&](const Expr &Copy) {
        Into.vector(Lanes, [&](const Expr &Lane) {
          AddSlot(Copy * Lanes + Lane, Copy * Lanes + Lane);
        });
      });
    // The copies must share their loops and their checks, and spare lanes must
    // load before the last one stores. So all are lanes.
    VarId Lane = Into.P.addVariable("lane");
    Vector Together{Lane, Width,
                    Into.collect([&] { AddSlot(exprOf(Lane), exprOf(Lane)); }),
                    Lanes == 1};
    if (!MayAlias)
      return Into.add(std::move(Together));
    Into.add(Attempt{
        {std::move(Together)}, Into.collect([&] {
          Into.repeat("lane",
                      Farthest ? minimum(*Farthest + 1, Width) : Expr(Width),
                      [&](const Expr &Ahead) { AddSlot(Ahead, Ahead); });
        })});
  }

  void addUngrouped(const ExprRange &Range) {
    if (Masked)
      return addLoop(*Masked, {Range.Min, Range.Max + (Group.Lanes - 1)},
                     Group.Lanes, 1, /*IsRemainder=*/true);
    addLoop(Loop.Body, Range, 1, 1, /*IsRemainder=*/true);
  }

  void addLoop(const Block &Body, const ExprRange &Range, unsigned Lanes,
               unsigned Copies, bool IsRemainder) {
    int64_t Width = int64_t(Lanes) * Copies;
    For Part{Loop.Counter,
             {Range.Min, Range.Max - (Width - 1)},
             Width,
             {},
             Loop.Hint};
    if (Expr Count = Part.Range.count();
        Count.isConstant() && Count.value() <= 0)
      return;
    Part.Notes = notesFor(Lanes, Copies);
    BlockBuilder Inside(B.P, Part.Body);
    addGroup(Inside, Body, Lanes, Copies);
    // A remainder runs for a few iterations, which are not worth more code.
    if (IsRemainder) {
      Part.Hint = LoopHint::Final;
      forEachStmt(Part.Body, [](Stmt &S) {
        if (auto *Inner = S.as<For>())
          Inner->Hint = LoopHint::Final;
      });
    }
    B.add(std::move(Part));
  }

  BlockBuilder &B;
  const For &Loop;
  const Grouping &Group;
  /// The body for a vector that is not full.
  std::optional<Block> Masked;
};

} // namespace

void splitGroups(Program &P, bool HasMasks) {
  rewrite(P.Body, [&](Stmt &S, Block &Out) {
    const auto *Loop = S.as<For>();
    if (!Loop || !Loop->Group)
      return false;
    BlockBuilder B(P, Out);
    GroupSplitter(B, *Loop, *Loop->Group).run(HasMasks);
    return true;
  });
}

} // namespace polly
