#include "python/native/Broadcasts.h"

#include "polly/extract/Markers.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polly_jit {

static SmallVector<SelectInst *> subscriptsIn(const Loop &L) {
  SmallVector<SelectInst *> Found;
  for (PHINode &Counter : L.getHeader()->phis())
    for (User *U : Counter.users())
      if (Value *Moves = nullptr;
          match(U, m_Select(m_Value(Moves), m_Specific(&Counter), m_Zero())) &&
          L.contains(cast<Instruction>(U)) && L.isLoopInvariant(Moves))
        Found.push_back(cast<SelectInst>(U));
  return Found;
}

static void version(Loop &L, ArrayRef<SelectInst *> Subscripts,
                    DominatorTree &DT, LoopInfo &LI) {
  formLCSSA(L, DT, &LI, nullptr);
  BasicBlock *Test = L.getLoopPreheader(), *Exit = L.getExitBlock();
  BasicBlock *Entry = SplitBlock(Test, Test->getTerminator(), &DT, &LI);
  ValueToValueMapTy Copies;
  SmallVector<BasicBlock *> Blocks;
  Loop *Rare = cloneLoopWithPreheader(Entry, Test, &L, Copies, ".rare", &LI,
                                      &DT, Blocks);
  remapInstructionsInBlocks(Blocks, Copies);
  for (PHINode &Phi : Exit->phis()) {
    Value *Own = Phi.getIncomingValue(0);
    Phi.addIncoming(Copies.count(Own) ? &*Copies.lookup(Own) : Own,
                    cast<BasicBlock>(Copies[Phi.getIncomingBlock(0)]));
  }
  IRBuilder<> B(Test->getTerminator());
  Value *AllMove = B.getTrue();
  for (SelectInst *Subscript : Subscripts) {
    AllMove = B.CreateAnd(B.CreateFreeze(Subscript->getCondition()), AllMove);
    Subscript->replaceAllUsesWith(Subscript->getTrueValue());
    Subscript->eraseFromParent();
  }
  B.CreateCondBr(AllMove, Entry, Rare->getLoopPreheader());
  Test->getTerminator()->eraseFromParent();
  DT.changeImmediateDominator(Exit, Test);
}

void versionBroadcasts(Function &F) {
  constexpr size_t UnswitchedByLLVM = 1;
  DominatorTree DT(F);
  LoopInfo LI(DT);
  for (Loop *L : LI.getLoopsInPreorder()) {
    SmallVector<SelectInst *> Subscripts = subscriptsIn(*L);
    if (!L->isInnermost() || Subscripts.size() <= UnswitchedByLLVM ||
        getBooleanLoopAttribute(L->getOutermostLoop(),
                                polly::VersionedProperty) ||
        getBooleanLoopAttribute(L, polly::VersionedProperty))
      continue;
    simplifyLoop(L, &DT, &LI, nullptr, nullptr, nullptr,
                 /*PreserveLCSSA=*/false);
    if (L->isLoopSimplifyForm() && L->getExitBlock() && L->getExitingBlock() &&
        L->isSafeToClone())
      version(*L, Subscripts, DT, LI);
  }
}

} // namespace polly_jit
