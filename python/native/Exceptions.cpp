#include "python/native/Exceptions.h"

#include "polly/extract/prepare/Region.h"
#include "python/native/Runtime.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polly_jit {

/// Numba's functions return 0 or -2 if they succeed, and pass on the status of
/// a callee only if that has failed.
static bool isFailure(const Value *Status) {
  return isa<CallInst>(Status) || match(Status, m_One()) ||
         match(Status, m_AllOnes());
}

/// Numba clears the cells for a call's results at the start of its function,
/// which inlining may put into a nest.
static void clearCellsLate(Function &F) {
  for (Instruction &Cell : F.getEntryBlock()) {
    if (!isa<AllocaInst>(Cell))
      continue;
    SmallSetVector<BasicBlock *, 2> Readers;
    SmallVector<Instruction *> Early;
    for (User *U : Cell.users())
      if (auto *I = cast<Instruction>(U);
          isa<LifetimeIntrinsic>(I) || match(I, m_Store(m_Zero(), m_Value())))
        Early.push_back(I);
      else
        Readers.insert(I->getParent());
    if (Readers.size() != 1 || !polly::isDeadEnd(Readers[0]))
      continue;
    for (Instruction *I : Early)
      if (isa<LifetimeIntrinsic>(I))
        I->eraseFromParent();
      else if (I->getParent() != Readers[0])
        I->moveBefore(Readers[0]->getFirstInsertionPt());
  }
}

void cutOffExceptions(Function &F) {
  if (!F.getReturnType()->isIntegerTy(32) || !F.getName().starts_with("_ZN"))
    return;
  auto CutOff = [&](Instruction *End, Value *Status) {
    IRBuilder<> B(End);
    CallInst *Call = B.CreateCall(F.getParent()->getOrInsertFunction(
                                      Raise, B.getVoidTy(), Status->getType()),
                                  Status);
    Call->addFnAttr(Attribute::NoMerge);
    B.CreateUnreachable();
    End->eraseFromParent();
  };
  for (BasicBlock *Block : to_vector(make_pointer_range(F))) {
    auto *Return = dyn_cast<ReturnInst>(Block->getTerminator());
    auto *Phi = Return ? dyn_cast<PHINode>(Return->getOperand(0)) : nullptr;
    if (Return && isFailure(Return->getOperand(0)))
      CutOff(Return, Return->getOperand(0));
    if (!Phi || Phi->getParent() != Block || Block->size() != 2)
      continue;
    for (BasicBlock *From :
         SmallSetVector<BasicBlock *, 8>(from_range, Phi->blocks()))
      if (Value *Status = Phi->getIncomingValueForBlock(From);
          isFailure(Status)) {
        BasicBlock *Own = SplitBlockPredecessors(Block, From, ".raise");
        Block->removePredecessor(Own, /*KeepOneInputPHIs=*/true);
        CutOff(Own->getTerminator(), Status);
      }
  }
  clearCellsLate(F);
}

void restoreExceptions(Function &F) {
  for (BasicBlock &Block : F)
    if (Instruction *End = Block.getTerminator(), *Call = End->getPrevNode();
        Call && calls(*Call, Raise)) {
      IRBuilder<>(End).CreateRet(Call->getOperand(0));
      End->eraseFromParent();
      Call->eraseFromParent();
    }
}

} // namespace polly_jit
