#include "polly/extract/prepare/Bypasses.h"

#include "polly/extract/LLVMVersions.h"
#include "polly/extract/Markers.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polly {

std::optional<bool> valueInModel(Value *Test, unsigned Steps) {
  Value *A = nullptr, *B = nullptr;
  if (match(Test, m_Intrinsic<Intrinsic::expect>(m_One(), m_Zero())))
    return true;
  if (Steps > 0 && match(Test, m_Not(m_Value(A))))
    if (std::optional<bool> Opposite = valueInModel(A, Steps - 1))
      return !*Opposite;
  if (Steps > 0 && match(Test, m_LogicalOp(m_Value(A), m_Value(B))))
    if (bool Decisive = match(Test, m_LogicalOr());
        valueInModel(A, Steps - 1) == Decisive ||
        valueInModel(B, Steps - 1) == Decisive)
      return Decisive;
  return std::nullopt;
}

/// The nearest such branch that leads straight to \p Block, and whether the
/// model goes that way.
static std::pair<BasicBlock *, bool> forkBefore(BasicBlock *Block) {
  constexpr unsigned MostSteps = 4;
  if (!Block || !Block->getParent()->hasFnAttribute(ExpectationsAttribute))
    return {};
  for (unsigned Step = 0; Step < MostSteps && Block->getSinglePredecessor();
       ++Step) {
    BasicBlock *From = Block->getSinglePredecessor();
    if (auto *Branch = dyn_cast<CondBrInst>(From->getTerminator())) {
      std::optional<bool> Truth = valueInModel(Branch->getCondition());
      return {Truth ? From : nullptr,
              Truth == (Branch->getSuccessor(0) == Block)};
    }
    Block = From;
  }
  return {};
}

bool isBypass(const Loop &L) {
  auto [Fork, IsTaken] = forkBefore(L.getLoopPreheader());
  return Fork && !IsTaken;
}

BasicBlock *beforeBypass(BasicBlock *Block) {
  BasicBlock *Fork = forkBefore(Block).first;
  return Fork ? Fork : Block;
}

} // namespace polly
