#include "polly/extract/values/InclusiveRange.h"

#include "polly/extract/LLVMVersions.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polly {

namespace {

/// An iteration of which the flag is known, and whether it is the last.
struct Iteration {
  PHINode *Counter, *Flag;
  Value *End;
  /// Holds of the counter and the end, in all but the last iteration.
  CmpInst::Predicate Below;
  bool FlagValue;
  std::optional<bool> IsLast;

  Constant *fold(Value *V, unsigned Steps = 5) const {
    if (V == Flag)
      return ConstantInt::get(V->getType(), FlagValue);
    CmpPredicate Test;
    if (IsLast &&
        match(V, m_c_ICmp(Test, m_Specific(Counter), m_Specific(End))))
      for (CmpInst::Predicate Known : {Below, CmpInst::ICMP_NE})
        if (Test == Known || Test == CmpInst::getInversePredicate(Known))
          return ConstantInt::getBool(V->getType(), (Test == Known) != *IsLast);
    if (Steps == 0 || !isa<CastInst, BinaryOperator, SelectInst, ICmpInst>(V))
      return dyn_cast<ConstantInt>(V);
    auto *I = cast<Instruction>(V);
    SmallVector<Constant *, 3> Operands;
    for (Value *Operand : I->operands())
      if (!Operands.emplace_back(fold(Operand, Steps - 1)))
        return nullptr;
    return ConstantFoldInstOperands(I, Operands, I->getDataLayout());
  }

  bool gives(Value *V, uint64_t Wanted) const {
    auto *Result = dyn_cast_if_present<ConstantInt>(fold(V));
    return Result && Result->getValue() == Wanted;
  }

  bool addsOne(Value *Next) const {
    Value *Test = nullptr, *Then = nullptr, *Else = nullptr, *Step = nullptr;
    if (match(Next, m_Select(m_Value(Test), m_Value(Then), m_Value(Else))))
      return gives(Test, 1) ? addsOne(Then) : gives(Test, 0) && addsOne(Else);
    return match(Next, m_c_Add(m_Specific(Counter), m_Value(Step))) &&
           gives(Step, 1);
  }
};

} // namespace

/// Whether \p Test and \p Flagged, both of which are \p Stays while \p L goes
/// on, make such a loop.
static PHINode *counterIn(const Loop &L, Value *Test, Value *Flagged,
                          bool Stays) {
  auto *Compare = dyn_cast<ICmpInst>(Test);
  if (!Compare || !Compare->hasOneUse())
    return nullptr;
  Value *Left = Compare->getOperand(0), *End = Compare->getOperand(1);
  CmpInst::Predicate Within =
      Stays ? Compare->getPredicate() : Compare->getInversePredicate();
  if (L.isLoopInvariant(Left)) {
    std::swap(Left, End);
    Within = CmpInst::getSwappedPredicate(Within);
  }
  if (auto *Beyond = dyn_cast<ConstantInt>(End);
      Beyond && ICmpInst::isLT(Within) &&
      !Beyond->isMinValue(CmpInst::isSigned(Within))) {
    End = ConstantInt::get(End->getType(), Beyond->getValue() - 1);
    Within = CmpInst::getNonStrictPredicate(Within);
  }
  auto *Counter = dyn_cast<PHINode>(Left);
  BasicBlock *Header = L.getHeader();
  // Only the test may see the counter after the last iteration.
  if (!Counter || Counter->getParent() != Header || !ICmpInst::isLE(Within) ||
      !L.isLoopInvariant(End) || any_of(Counter->users(), [&](const User *U) {
        const auto *I = cast<Instruction>(U);
        return I != Compare && (!L.contains(I) || I->getParent() == Header);
      }))
    return nullptr;
  auto NextOf = [&](PHINode *Phi) {
    return Phi->getIncomingValueForBlock(L.getLoopLatch());
  };
  for (PHINode &Flag : Header->phis()) {
    auto At = [&](bool FlagValue, std::optional<bool> IsLast) {
      return Iteration{Counter,   &Flag,
                       End,       CmpInst::getStrictPredicate(Within),
                       FlagValue, IsLast};
    };
    if (Flag.getType()->isIntegerTy() &&
        match(Flag.getIncomingValueForBlock(L.getLoopPreheader()), m_Zero()) &&
        At(false, {}).gives(Flagged, Stays) &&
        At(true, {}).gives(Flagged, !Stays) &&
        At(false, false).gives(NextOf(&Flag), 0) &&
        At(false, true).gives(NextOf(&Flag), 1) &&
        At(false, false).addsOne(NextOf(Counter)))
      return Counter;
  }
  return nullptr;
}

InclusiveRange inclusiveRangeOf(const Loop &L) {
  auto *Branch = dyn_cast<CondBrInst>(L.getHeader()->getTerminator());
  if (!Branch || !L.isLoopExiting(L.getHeader()) ||
      !Branch->getCondition()->hasOneUse())
    return {};
  bool Stays = L.contains(Branch->getSuccessor(0));
  Value *A = nullptr, *B = nullptr;
  if (Stays
          ? match(Branch->getCondition(), m_LogicalAnd(m_Value(A), m_Value(B)))
          : match(Branch->getCondition(), m_LogicalOr(m_Value(A), m_Value(B))))
    for (auto [Test, Flagged] : {std::pair(A, B), std::pair(B, A)})
      if (PHINode *Counter = counterIn(L, Test, Flagged, Stays))
        return {Counter, Test};
  return {};
}

} // namespace polly
