// What is nearly always so. Each guess comes with the obligation that checks
// it.

#include "polly/extract/values/Evaluator.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polly {

/// A size that is loaded twice, with stores or calls in between, is the same.
Symbolic Evaluator::asEarlierLoad(LoadInst &Load, Symbolic S) {
  if (Value *Size = Equals.lookup(&Load))
    if (std::optional<Symbolic> Other = evaluate(Size, nullptr);
        Other && !Other->Base)
      return asEqual(Load, S, Math.asSigned(*Other, 64, nullptr));
  Value *Pointer = Fixed.representative(Load.getPointerOperand());
  const Symbolic &First =
      FirstLoads.try_emplace({Pointer, Load.getType()}, S).first->second;
  auto MayFault = [&](unsigned Number) {
    return Owed[Number].K == Obligation::Kind::Use;
  };
  auto Changes = [&](const User *U) {
    return isa<StoreInst>(U) &&
           cast<StoreInst>(U)->getFunction() == Load.getFunction();
  };
  if (First.Value == S.Value || any_of(First.Needs, MayFault) ||
      !Pointer->hasUseList() || any_of(Pointer->users(), Changes))
    return S;
  return asEqual(Load, S, First);
}

/// \p Other, in place of \p S, which \p Load gives.
Symbolic Evaluator::asEqual(LoadInst &Load, const Symbolic &S, Symbolic Other) {
  merge(Other.Needs, S.Needs);
  Other.Needs.insert(Owed.needFact(
      equal(Names.toExpr(S.Value), Names.toExpr(Other.Value)), &Load));
  return Other;
}

/// What the invariant \p I comes to once sizes exceed its small constants, as
/// in the amount of a circular shift.
std::optional<Symbolic> Evaluator::ofLargeSize(Instruction &I) {
  constexpr unsigned SmallBits = 5;
  if (const APInt *Small = nullptr;
      match(&I, m_SRem(m_APInt(Small), m_Value())) &&
      Small->isSignedIntN(SmallBits)) {
    std::optional<Symbolic> Size = integerOperand(I, 1);
    if (!Size)
      return std::nullopt;
    Symbolic S = exactly(Small->getSExtValue(), !Small->isNegative());
    S.Needs = Math.asSigned(*Size, bitsOf(&I), nullptr).Needs;
    S.Needs.insert(Owed.needRange(Size->Value,
                                  std::abs(Small->getSExtValue()) + 1,
                                  std::nullopt, nullptr));
    return S;
  }
  if (!isa<SelectInst>(I) || !I.getType()->isIntegerTy(64))
    return std::nullopt;
  if (std::optional<Symbolic> S =
          forUsualSize(I, I.getOperand(0), I.getOperand(1), I.getOperand(2)))
    return S;
  std::optional<Condition> If =
      Conditions.condition(I.getOperand(0), X.scopeOf(&I));
  if (!If)
    return std::nullopt;
  // What the condition itself assumes may decide it.
  unsigned Depth = X.depthOf(X.scopeOf(&I));
  isl::Set Known = X.universe(Depth);
  for (unsigned Number : If->Needs)
    if (const Obligation &O = Owed[Number];
        O.K == Obligation::Kind::Range && !O.At && O.Min && !O.Max &&
        O.Value.degree() == 1 && Names.isInvariant(O.Value))
      Known = Known & isl::atLeast(Names.toIsl(O.Value, Depth),
                                   Names.toIsl(*O.Min, Depth));
  bool Holds = isl::provenSubset(Known, If->Holds);
  std::optional<Symbolic> S = Holds || isl::provenEmpty(Known & If->Holds)
                                  ? integerOperand(I, Holds ? 1 : 2)
                                  : std::nullopt;
  if (S)
    merge(S->Needs, If->Needs);
  return S;
}

/// A size is not the -1 that stands for "all", as in `subspan`. Nor is it 0
/// where that only makes a count 0.
std::optional<Symbolic> Evaluator::forUsualSize(Instruction &I, Value *Test,
                                                Value *Then, Value *Else) {
  auto *Compare = dyn_cast<ICmpInst>(Test);
  if (!Compare || !Compare->isEquality() || !Fixed.representative(Compare) ||
      !Compare->getOperand(0)->getType()->isIntegerTy(64))
    return std::nullopt;
  if (Compare->getPredicate() == CmpInst::ICMP_NE)
    std::swap(Then, Else);
  bool IsEmpty =
      match(Compare->getOperand(1), m_Zero()) && match(Then, m_Zero());
  if (!IsEmpty && !(match(Compare->getOperand(1), m_AllOnes()) &&
                    Else == Compare->getOperand(0)))
    return std::nullopt;
  std::optional<Symbolic> Size = integerOperand(*Compare, 0);
  std::optional<Symbolic> S = evaluate(Else, X.scopeOf(&I));
  if (!Size || !S || !Names.isInvariant(S->Value) || S->Value.isConstant())
    return std::nullopt;
  merge(S->Needs, Math.asSigned(*Size, 64, nullptr).Needs);
  S->Needs.insert(Owed.needRange(Size->Value, IsEmpty, std::nullopt, nullptr));
  return S;
}

/// The last chunk of a slice is as long as the others: in `min(size, left)`,
/// where each iteration takes that much of what is left, it is the size.
std::optional<Symbolic> Evaluator::wholeChunk(MinMaxIntrinsic &I) {
  const Loop *Scope = X.scopeOf(&I);
  if (!Scope || I.getIntrinsicID() != Intrinsic::umin)
    return std::nullopt;
  for (unsigned Side : {0, 1}) {
    auto *Phi = dyn_cast<PHINode>(I.getOperand(Side));
    bool IsCarried = Phi && Phi->getParent() == Scope->getHeader() &&
                     match(Phi->getIncomingValueForBlock(Scope->getLoopLatch()),
                           m_Sub(m_Specific(Phi), m_Specific(&I)));
    if (!IsCarried && !match(I.getOperand(Side),
                             m_NUWSub(m_Value(), m_Mul(m_Value(), m_Value()))))
      continue;
    std::optional<Symbolic> Size = integerOperand(I, 1 - Side);
    std::optional<Symbolic> Left =
        IsCarried
            ? evaluate(Phi->getIncomingValueForBlock(Scope->getLoopPreheader()),
                       X.parentOf(Scope))
            : integerOperand(I, Side);
    if (!Size || !Left || !Names.isInvariant(Size->Value) ||
        (!IsCarried && Left->Value.degree() < 2))
      continue;
    if (IsCarried) {
      const LoopCounter &Counter = Loops.counterOf(Scope);
      Left->Value =
          Left->Value -
          Size->Value * (Polynomial::term({Counter.Symbol}) - Counter.First);
      Left->IsSigned = Left->IsUnsigned = false;
      merge(Left->Needs, Counter.Needs);
    }
    Size = Math.asUnsigned(*Size, bitsOf(&I), &I);
    merge(Size->Needs, Math.asUnsigned(*Left, bitsOf(&I), &I).Needs);
    // If the header tests what each iteration leaves, it is enough that this is
    // never less than nothing. The header's last run takes no chunk.
    BasicBlock *Header = Scope->getHeader();
    bool IsTested = IsCarried && I.getParent() != Header &&
                    regularExiting(*Scope, X.LI) == Header &&
                    Header != Scope->getLoopLatch();
    Size->Needs.insert(IsTested ? Owed.needRange(Left->Value, 0, std::nullopt,
                                                 Header->getTerminator())
                                : Owed.needRange(Left->Value - Size->Value, 0,
                                                 std::nullopt, &I));
    return Size;
  }
  return std::nullopt;
}

/// All rows are as long as the first. Their length is at \p Entry, or their end
/// is, with their start \p Start bytes from it. \p Load is the last to read it.
std::optional<Symbolic> Evaluator::rowLength(LoadInst &Load,
                                             const Symbolic &Entry,
                                             std::optional<int64_t> Start) {
  const Loop *Scope = X.scopeOf(&Load);
  bool IsInHeader = Scope && Scope->getHeader() == Load.getParent();
  // A header's own iterations depend on the length.
  auto NeedsLength = [&](unsigned Number) {
    const Obligation &O = Owed[Number];
    return O.K == Obligation::Kind::Range && O.At &&
           O.At->getParent() == Load.getParent();
  };
  if (Entry.RowLoad || !Entry.Base || !Fixed.representative(Entry.Base) ||
      Entry.Value.degree() != 1 || X.ownLoopOf(Load.getParent()) ||
      !Fixed.looksUnchanged(Load).guess() ||
      (IsInHeader &&
       (Names.depthOf(Entry.Value) == X.depthOf(Scope) ||
        Entry.SwapLoop == Scope || any_of(Entry.Needs, NeedsLength))))
    return std::nullopt;
  Obligation Even;
  Even.K = Obligation::Kind::EvenRows;
  Even.At = &Load;
  Even.Rows = {{Entry.Base}, Entry.SwapLoop, Entry.Value, Entry.Needs};
  Even.Rows.Tables.append(Entry.LaterBases);
  Polynomial First = Entry.Value;
  for (const Loop *L = IsInHeader ? X.parentOf(Scope) : Scope; L;
       L = X.parentOf(L))
    First =
        First.substitute(Loops.counterOf(L).Symbol, Loops.counterOf(L).First);
  if (!First.isValid() || !Names.isInvariant(First))
    return std::nullopt;

  auto [Known, IsNew] =
      RowLengths.try_emplace({Entry.Base, First, Start, Load.getType()});
  if (IsNew) {
    Parameter Length;
    Length.K = Parameter::Kind::TableMinimum;
    Length.Name = "the length of a row of " + X.nameOf(Entry.Base, "the table");
    Length.Input = X.inputOf(Entry.Base);
    Length.Type =
        X.typeOf(Start ? X.DL.getIntPtrType(Load.getType()) : Load.getType());
    Length.Definition = Names.toExpr(First);
    Length.Count = 1;
    Length.Start = Start;
    Known->second = Names.parameter(std::move(Length));
  }
  Even.Unlocks = Names.toExpr(Known->second).value();
  Symbolic S = exactly(Known->second, false);
  S.Needs = {Owed.add(std::move(Even))};
  return S;
}

} // namespace polly
