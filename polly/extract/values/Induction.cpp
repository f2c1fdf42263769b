#include "polly/extract/values/Induction.h"

#include "polly/extract/LLVMVersions.h"
#include "polly/extract/Markers.h"
#include "polly/extract/prepare/Screen.h"
#include "polly/extract/values/Evaluator.h"
#include "polly/extract/values/InclusiveRange.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IR/ProfDataUtils.h"
#include <cmath>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace polly::isl;

namespace polly {

/// Stands for a bound that is not known yet.
constexpr double Unbounded = 0x1p70;

static Value *initialValue(const PHINode &Phi, const Loop *L) {
  return Phi.getIncomingValueForBlock(L->getLoopPreheader());
}

static Value *nextValue(const PHINode &Phi, const Loop *L) {
  return Phi.getIncomingValueForBlock(L->getLoopLatch());
}

/// Whether \p Phi is used for more than counting iterations.
static bool hasOtherUse(const PHINode &Phi, const Value *Next) {
  auto IsOther = [&](const User *U) {
    return U != &Phi && U != Next && !isa<ICmpInst>(U);
  };
  return any_of(Phi.users(), IsOther) || any_of(Next->users(), IsOther);
}

static bool isStepped(const PHINode &Phi, const Value *Next) {
  return match(Next, m_Add(m_Specific(&Phi), m_Constant())) ||
         match(Next, m_PtrAdd(m_Specific(&Phi), m_Constant()));
}

/// What the branch of \p Exiting, which ends \p L, comes down to.
static Value *exitTestOf(const Loop *L, BasicBlock *Exiting) {
  if (Value *Test = inclusiveRangeOf(*L).Test;
      Test && Exiting == L->getHeader())
    return Test;
  return cast<CondBrInst>(Exiting->getTerminator())->getCondition();
}

/// Whether both ends of \p L, which starts at \p Start, slide along with an
/// outer loop, as in `k = i; k < i + taps`. Counted from 0, it is short and
/// rectangular. An end that jumps far is that of a tile, whose author has
/// chosen the order.
bool InductionAnalysis::isWindow(const Loop *L, const Polynomial &Start) {
  constexpr int64_t SmallestTile = 4;
  BasicBlock *Exiting = regularExiting(*L, X.LI);
  auto *Test = Exiting ? dyn_cast<ICmpInst>(exitTestOf(L, Exiting)) : nullptr;
  Polynomial Moving = Start.filter(
      [&](const Monomial &M, int64_t) { return Names.depthOf(M) > 0; });
  if (!Test || Moving.isZero() || std::abs(Moving.content()) >= SmallestTile)
    return false;
  // An end that the loop computes anew may not be known before its counter is.
  auto IsFixed = [&](Value *End) {
    auto *I = dyn_cast<Instruction>(End);
    return L->isLoopInvariant(End) ||
           (isa<BinaryOperator>(I) && L->hasLoopInvariantOperands(I));
  };
  return any_of(Test->operand_values(), [&](Value *End) {
    std::optional<Symbolic> Limit =
        IsFixed(End) ? Values.evaluate(End, L) : std::nullopt;
    return Limit && !Limit->Base && Names.isInvariant(Limit->Value - Start);
  });
}

/// The mean trips that the program's profile gives \p L, or 0.
static double profiledTrips(const Loop &L, const LoopInfo &LI) {
  const BasicBlock *Exiting = regularExiting(L, LI);
  uint64_t Stays = 0, Leaves = 0;
  if (!Exiting || !Exiting->getParent()->hasProfileData() ||
      Exiting->getTerminator()->getNumSuccessors() != 2 ||
      !extractBranchWeights(*Exiting->getTerminator(), Stays, Leaves))
    return 0;
  if (!L.contains(Exiting->getTerminator()->getSuccessor(0)))
    std::swap(Stays, Leaves);
  return Leaves == 0 ? 0
                     : std::round(static_cast<double>(Stays) /
                                  static_cast<double>(Leaves)) +
                           L.isLoopLatch(Exiting);
}

const LoopCounter &InductionAnalysis::counterOf(const Loop *L) {
  if (auto Found = Counters.find(L); Found != Counters.end())
    return Found->second;
  LoopCounter &Counter = Counters[L];
  Counter.Number = X.Model.Loops.size();
  Counter.Symbol = Names.counter(X.depthOf(L), {-Unbounded, Unbounded});
  X.Model.Loops.emplace_back().Name = "i" + std::to_string(Counter.Number);
  X.IR.Loops[Counter.Number] = {L, nullptr};
  X.Model.Loops.back().ExpectedTrips = profiledTrips(*L, X.LI);
  X.Model.Loops.back().StaysScalar =
      getBooleanLoopAttribute(L, InlinedProperty) ||
      getOptionalBoolLoopAttribute(L, "llvm.loop.vectorize.enable") == false ||
      (X.R.Parent == L->getParentLoop() && failsOverlapTest(*L));
  for (PHINode &Phi : L->getHeader()->phis()) {
    Value *Next = nextValue(Phi, L);
    const APInt *Stride = nullptr;
    if (PHINode *&Variable = X.IR.Loops[Counter.Number].second;
        !Variable && isStepped(Phi, Next))
      Variable = &Phi;
    bool StepsByOne = match(Next, m_Add(m_Specific(&Phi), m_APInt(Stride)))
                          ? Stride->abs().isOne()
                          : inclusiveRangeOf(*L).Counter == &Phi;
    if (!StepsByOne || !hasOtherUse(Phi, Next))
      continue;
    std::optional<Symbolic> Start =
        Values.evaluate(initialValue(Phi, L), X.parentOf(L));
    if (!Start || Start->Base || Start->Value.degree() > 1)
      continue;
    Names.directionOf(Counter.Symbol) = Stride ? Stride->getSExtValue() : 1;
    // InstCombine turns `k = i + 1; k++` into a phi that is one behind.
    Counter.First = Start->Value * Names.directionOf(Counter.Symbol) +
                    (Phi.hasOneUse() ? 1 : 0);
    Counter.Needs = Start->Needs;
    if (X.For == Reader::Optimizer && isWindow(L, Start->Value)) {
      Counter.First = 0;
      Counter.Needs.clear();
    }
    X.IR.Loops[Counter.Number].second = &Phi;
    std::string &Name = X.Model.Loops[Counter.Number].Name;
    Name = X.nameOf(&Phi, Name);
    break;
  }
  Names.boundsOf(Counter.Symbol).Min = Names.boundsOf(Counter.First).Min;
  return Counter;
}

std::optional<InductionAnalysis::Step>
InductionAnalysis::stepTo(Value *V, const PHINode &Phi, const Loop *L,
                          unsigned Distance) {
  constexpr unsigned MaxDistance = 8;
  if (V == &Phi) {
    Step None;
    None.Amount.IsSigned = None.Amount.IsUnsigned = true;
    return None;
  }
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !L->contains(I) || Distance >= MaxDistance)
    return std::nullopt;
  auto Add = [&](Step &S, const std::optional<Symbolic> &More,
                 const Polynomial &Scale) {
    if (!More || More->Base)
      return false;
    S.Amount.Value = S.Amount.Value + More->Value * Scale;
    merge(S.Amount.Needs, More->Needs);
    bool HasFlags = isa<OverflowingBinaryOperator>(I);
    S.KeepsSigned &= HasFlags && I->hasNoSignedWrap() && More->IsSigned;
    S.KeepsUnsigned &= HasFlags && I->hasNoUnsignedWrap() && More->IsUnsigned;
    return true;
  };

  if (auto *Inner = dyn_cast<PHINode>(I)) {
    const Loop *Child = X.scopeOf(I);
    if (Child->getHeader() != I->getParent()) {
      // Paths that all take the same step.
      std::optional<Step> Common;
      for (Value *Incoming : Inner->incoming_values()) {
        std::optional<Step> Own = stepTo(Incoming, Phi, L, Distance + 2);
        if (!Own || (Common && !(Own->Amount.Value == Common->Amount.Value)))
          return std::nullopt;
        if (Common) {
          merge(Own->Amount.Needs, Common->Amount.Needs);
          Own->KeepsSigned &= Common->KeepsSigned;
          Own->KeepsUnsigned &= Common->KeepsUnsigned;
        }
        Common = Own;
      }
      return Common;
    }
    // An inner loop that moves the value on.
    if (Child == L)
      return std::nullopt;
    std::optional<Step> S =
        stepTo(initialValue(*Inner, Child), Phi, L, Distance + 1);
    std::optional<Step> Each =
        S ? stepTo(nextValue(*Inner, Child), *Inner, Child, Distance + 1)
          : std::nullopt;
    std::optional<Symbolic> Last = Each ? lastCounter(Child) : std::nullopt;
    if (!S || !Each || !Last ||
        !Add(*S, Each->Amount, Last->Value - counterOf(Child).First))
      return std::nullopt;
    merge(S->Amount.Needs, Last->Needs);
    return S;
  }

  if (auto *GEP = dyn_cast<GEPOperator>(I)) {
    std::optional<Step> S =
        stepTo(GEP->getPointerOperand(), Phi, L, Distance + 1);
    SmallMapVector<Value *, APInt, 4> Indices;
    APInt Constant(64, 0);
    if (!S || !GEP->collectOffset(X.DL, 64, Indices, Constant))
      return std::nullopt;
    S->KeepsSigned = S->KeepsUnsigned = false;
    S->Amount.Value = S->Amount.Value + Constant.getSExtValue();
    for (const auto &[Index, Scale] : Indices)
      if (!Index->getType()->isIntegerTy(64) ||
          !Add(*S, Values.evaluate(Index, X.scopeOf(I)), Scale.getSExtValue()))
        return std::nullopt;
    return S;
  }

  bool IsAdd = I->getOpcode() == Instruction::Add;
  if (!IsAdd && I->getOpcode() != Instruction::Sub)
    return std::nullopt;
  for (unsigned Side = 0; Side < (IsAdd ? 2 : 1); ++Side)
    if (std::optional<Step> S =
            stepTo(I->getOperand(Side), Phi, L, Distance + 1))
      return Add(*S, Values.operand(*I, 1 - Side), IsAdd ? 1 : -1)
                 ? S
                 : std::nullopt;
  return std::nullopt;
}

std::optional<Symbolic> InductionAnalysis::recurrence(PHINode &Phi,
                                                      const Loop *L) {
  std::optional<Step> Each = inclusiveRangeOf(*L).Counter == &Phi
                                 ? Step{exactly(1, true), false, false}
                                 : stepTo(nextValue(Phi, L), Phi, L, 0);
  if (!Each)
    return rotated(Phi, L);
  std::optional<Symbolic> S =
      Values.evaluate(initialValue(Phi, L), X.parentOf(L));
  if (!S || Names.depthOf(Each->Amount.Value) >= X.depthOf(L))
    return std::nullopt;
  const LoopCounter &Counter = counterOf(L);
  S->Value =
      S->Value +
      Each->Amount.Value * (Polynomial::term({Counter.Symbol}) - Counter.First);
  S->IsSigned &= Each->KeepsSigned;
  S->IsUnsigned &= Each->KeepsUnsigned;
  merge(S->Needs, Each->Amount.Needs);
  merge(S->Needs, Counter.Needs);
  return S;
}

Set InductionAnalysis::turnIterations(const Loop *L, const Loop *Scope,
                                      unsigned Turn, unsigned Period) {
  const LoopCounter &Counter = counterOf(L);
  PwAff Done = Names.toIsl(Polynomial::term({Counter.Symbol}) - Counter.First,
                           X.depthOf(Scope));
  return take(isl_pw_aff_zero_set,
              take(isl_pw_aff_mod_val, Done + (Period - Turn) % Period,
                   Val(isl_val_int_from_si(X.Model.Ctx, Period))));
}

/// \p V where \p Phi is \p Now, or null if it hangs on anything else.
static Constant *foldedWith(Value *V, const PHINode &Phi, Constant *Now,
                            unsigned Steps = 4) {
  auto *I = dyn_cast<Instruction>(V);
  if (V == &Phi || !I)
    return I ? Now : dyn_cast<ConstantInt>(V);
  if (Steps == 0 || !isa<BinaryOperator, CastInst, ICmpInst, SelectInst>(I))
    return nullptr;
  SmallVector<Constant *, 3> Operands;
  for (Value *Operand : I->operands())
    if (!Operands.emplace_back(foldedWith(Operand, Phi, Now, Steps - 1)))
      return nullptr;
  return dyn_cast_or_null<ConstantInt>(
      ConstantFoldInstOperands(I, Operands, Phi.getDataLayout()));
}

/// What \p Phi holds in the first iterations, if it then starts again: phis
/// hand their values round in a circle, or it goes through a few constants.
static SmallVector<Value *, 3> cycleOf(PHINode &Phi, const Loop *L) {
  constexpr size_t LongestPeriod = 3;
  SmallVector<Value *, 3> Cycle{initialValue(Phi, L)};
  for (PHINode *Own = &Phi; Cycle.size() <= LongestPeriod;) {
    Value *Next = nextValue(*Own, L);
    auto *Other = dyn_cast<PHINode>(Next);
    auto *Now = dyn_cast<ConstantInt>(Cycle.back());
    if (Other && Other->getParent() == Phi.getParent()) {
      Own = Other;
      if (Own == &Phi)
        return Cycle;
      Cycle.push_back(initialValue(*Own, L));
      continue;
    }
    Next = Now && Own == &Phi ? foldedWith(Next, Phi, Now) : nullptr;
    if (!Next || Next == Cycle.front())
      return Next ? Cycle : SmallVector<Value *, 3>();
    Cycle.push_back(Next);
  }
  return {};
}

std::optional<Symbolic> InductionAnalysis::rotated(PHINode &Phi,
                                                   const Loop *L) {
  SmallVector<Symbolic, 3> Starts;
  for (Value *Own : cycleOf(Phi, L)) {
    std::optional<Symbolic> Start = Values.evaluate(Own, X.parentOf(L));
    if (!Start || Start->SwapLoop || Start->RowLoad)
      return std::nullopt;
    Starts.push_back(*Start);
  }
  if (Starts.empty())
    return std::nullopt;
  std::optional<Symbolic> S = Starts.front();
  Value *Base = S->Base;
  SmallVector<Value *, 2> Bases;
  for (unsigned Turn = 1; S && Turn < Starts.size(); ++Turn) {
    Symbolic &Own = Starts[Turn];
    Bases.push_back(std::exchange(Own.Base, Base));
    if (Own.Value == S->Value && Base)
      merge(S->Needs, Own.Needs);
    else
      S = Values.Math.choice(
          {turnIterations(L, L, Turn, Starts.size()), counterOf(L).Needs}, Own,
          *S, L);
  }
  if (S && any_of(Bases, [&](Value *Own) { return Own != Base; })) {
    merge(S->Needs, counterOf(L).Needs);
    S->LaterBases = Bases;
    S->SwapLoop = L;
  }
  return S;
}

std::optional<Polynomial> InductionAnalysis::limitFor(const Comparison &C,
                                                      const Loop *L,
                                                      Obligations &Needs) {
  const LoopCounter &Counter = counterOf(L);
  Polynomial Done = Polynomial::term({Counter.Symbol}) - Counter.First;
  Polynomial Fall = Polynomial(0) - C.Difference.coefficientOf(Counter.Symbol);
  Symbolic Start;
  Start.Value = C.Difference + Fall * Done;
  if (!Names.isInvariant(Fall) || Names.depthOf(Start.Value) >= X.depthOf(L))
    return std::nullopt;
  // What InstCombine makes of `i < 1`.
  if (C.K == Comparison::Kind::Zero)
    return Start.Value.isZero() && Fall.isConstant() && !Fall.isZero()
               ? std::optional(Polynomial(0) - Done)
               : std::nullopt;
  bool Rises = !Fall.isZero() && Fall.terms().begin()->second < 0;
  Instruction *Entry = L->getLoopPreheader()->getTerminator();

  std::optional<Symbolic> Remaining;
  if (C.K == Comparison::Kind::NonZero) {
    if (Fall.isZero())
      return std::nullopt;
    Start.Value = Start.Value * (Rises ? -1 : 1);
    Remaining =
        Values.Math.divideExactly(Start, Fall * (Rises ? -1 : 1), Entry);
    if (!Remaining)
      return std::nullopt;
    Remaining->Needs.insert(
        Values.Owed.needRange(Remaining->Value, 0, std::nullopt, Entry));
    Remaining->Value = Remaining->Value - 1;
  } else if (Fall.isConstant()) {
    // A difference that rises can end the loop only at its start.
    return Names.linearize(Rises ? Start.Value : C.Difference);
  } else if (!Rises && Names.isInvariant(Start.Value)) {
    Remaining = Values.Math.quotient(Start, Fall, Entry);
  } else {
    return std::nullopt;
  }
  merge(Needs, Remaining->Needs);
  return Names.linearize(Remaining->Value - Done);
}

Polynomial InductionAnalysis::countTrips() {
  Parameter Trips;
  Trips.K = Parameter::Kind::TripCount;
  Trips.Name = "trips";
  Trips.Min = 0;
  // The inline test of the sizes must not count them a second time.
  Trips.Stage = std::max<size_t>(X.Model.Guard.size(), 1);
  X.IR.Counted = X.Counted;
  return Names.parameter(std::move(Trips));
}

std::optional<LoopBound> InductionAnalysis::boundOf(const Loop *L) {
  if (auto [Entry, IsNew] = Bounds.try_emplace(L); !IsNew)
    return Entry->second;
  BasicBlock *Exiting = regularExiting(*L, X.LI);
  if (!Exiting)
    return std::nullopt;
  auto *Branch = cast<CondBrInst>(Exiting->getTerminator());
  const LoopCounter &Counter = counterOf(L);
  LoopBound Bound{{}, Counter.Needs};
  std::vector<Comparison> Comparisons;
  if (L == X.Counted.Of)
    Bound.Limits.push_back(countTrips() - 1 + Counter.First -
                           Polynomial::term({Counter.Symbol}));
  else if (!Values.Conditions.conjuncts(exitTestOf(L, Exiting),
                                        L->contains(Branch->getSuccessor(0)),
                                        Branch, Comparisons, Bound.Needs))
    return std::nullopt;

  for (const Comparison &C : Comparisons) {
    std::optional<Polynomial> Limit = limitFor(C, L, Bound.Needs);
    if (!Limit)
      return std::nullopt;
    Bound.Limits.push_back(*Limit);
  }

  double Highest = Unbounded, MostTrips = Unbounded;
  for (const Polynomial &Limit : Bound.Limits) {
    int64_t Fall = -Limit.coefficientOf(Counter.Symbol).constant();
    if (Fall <= 0)
      continue;
    auto Steps = [&](const Polynomial &From) {
      double Room = Names.boundsOf(Limit.substitute(Counter.Symbol, From)).Max;
      return std::floor(Room / static_cast<double>(Fall)) + 1;
    };
    Highest = std::min(Highest, Steps(0));
    MostTrips = std::min(MostTrips, Steps(Counter.First) + 1);
  }
  Interval &Range = Names.boundsOf(Counter.Symbol);
  Range.Max = std::max(Highest, Names.boundsOf(Counter.First).Max);
  constexpr double CounterLimit = 0x1p50;
  if (Range.Max > CounterLimit || Range.Min < -CounterLimit)
    return std::nullopt;
  X.Model.Loops[Counter.Number].MaxTripCount =
      static_cast<int64_t>(std::clamp(MostTrips, 1.0, CounterLimit));
  return Bounds[L] = Bound;
}

std::optional<Symbolic> InductionAnalysis::lastCounter(const Loop *L) {
  std::optional<LoopBound> Bound = boundOf(L);
  if (!Bound || Bound->Limits.size() != 1)
    return std::nullopt;
  const LoopCounter &Counter = counterOf(L);
  const Polynomial &Limit = Bound->Limits.front();
  Symbolic Room;
  Room.Value = Limit.substitute(Counter.Symbol, Counter.First);
  Room.Needs = Bound->Needs;
  std::optional<Symbolic> Steps = Values.Math.floorOf(
      Room, -Limit.coefficientOf(Counter.Symbol).constant(), false);
  if (!Steps)
    return std::nullopt;
  Steps->Value = Steps->Value + 1;
  Steps = Values.Math.extreme(*Steps, Symbolic(), /*IsMax=*/true,
                              L->getLoopPreheader()->getTerminator());
  if (Steps)
    Steps->Value = Steps->Value + Counter.First;
  return Steps;
}

} // namespace polly
