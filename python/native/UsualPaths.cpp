#include "python/native/UsualPaths.h"

#include "polly/extract/Markers.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace polly_jit {

namespace {

/// Numba's own weights are at most 99 to 1. polly_jit.numba gives far more.
constexpr uint64_t UsualOdds = 10000;

struct Fork {
  BranchInst *Branch;
  bool IsUsuallyTrue;

  Value *condition() const { return Branch->getCondition(); }
  BasicBlock *rareSide() const { return Branch->getSuccessor(IsUsuallyTrue); }
};

std::optional<Fork> forkAt(BasicBlock &Block) {
  auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
  uint64_t True = 0, False = 0;
  if (!Branch || !extractBranchWeights(*Branch, True, False) ||
      std::max(True, False) < UsualOdds * std::min(True, False))
    return std::nullopt;
  return Fork{Branch, True > False};
}

void fold(BranchInst &Branch, bool Outcome) {
  Branch.setCondition(ConstantInt::getBool(Branch.getContext(), Outcome));
  Branch.setMetadata(LLVMContext::MD_prof, nullptr);
}

/// Repeats the test \p Condition before \p L, and gives the sizes that it shows
/// to be equal one name inside. Each part is frozen by itself: one that the
/// loop never reaches may be poison, which must not hide that another fails.
Value *assume(Value *Condition, const Loop &L, IRBuilder<> &B) {
  using namespace PatternMatch;
  Value *Left = nullptr, *Right = nullptr;
  if (match(Condition, m_LogicalAnd(m_Value(Left), m_Value(Right)))) {
    Value *First = assume(Left, L, B);
    return B.CreateAnd(First, assume(Right, L, B));
  }
  if (match(Condition,
            m_SpecificICmp(CmpInst::ICMP_EQ, m_Value(Left), m_Value(Right))) &&
      isa<Argument>(Left) && isa<Argument>(Right) &&
      Left->getType()->isIntegerTy()) {
    if (cast<Argument>(Left)->getArgNo() > cast<Argument>(Right)->getArgNo())
      std::swap(Left, Right);
    Right->replaceUsesWithIf(Left, [&](const Use &U) {
      return L.contains(cast<Instruction>(U.getUser()));
    });
  }
  return B.CreateFreeze(Condition);
}

void version(Loop &L, ArrayRef<Fork> Forks, DominatorTree &DT, LoopInfo &LI) {
  formLCSSARecursively(L, DT, &LI, nullptr);
  BasicBlock *Test = L.getLoopPreheader();
  BasicBlock *Entry = SplitBlock(Test, Test->getTerminator(), &DT, &LI);
  ValueToValueMapTy Copies;
  SmallVector<BasicBlock *> Blocks, Exits;
  Loop *Rare = cloneLoopWithPreheader(Entry, Test, &L, Copies, ".rare", &LI,
                                      &DT, Blocks);
  remapInstructionsInBlocks(Blocks, Copies);
  addStringMetadataToLoop(Rare, polly::VersionedProperty, 1);
  L.getUniqueExitBlocks(Exits);
  for (BasicBlock *Exit : Exits)
    for (PHINode &Phi : Exit->phis())
      for (unsigned Place = 0, End = Phi.getNumIncomingValues(); Place < End;
           ++Place)
        if (Value *Own = Phi.getIncomingValue(Place);
            L.contains(Phi.getIncomingBlock(Place)))
          Phi.addIncoming(
              Copies.count(Own) ? &*Copies.lookup(Own) : Own,
              cast<BasicBlock>(Copies[Phi.getIncomingBlock(Place)]));

  IRBuilder<> B(Test->getTerminator());
  Value *IsUsual = B.getTrue();
  for (const Fork &Own : Forks) {
    Value *Holds =
        Own.IsUsuallyTrue ? Own.condition() : B.CreateNot(Own.condition());
    IsUsual = B.CreateAnd(IsUsual, assume(Holds, L, B));
    // The copy keeps its tests: it runs if any one fails, and each rare side
    // has been simplified on the knowledge that its own did.
    cast<BranchInst>(Copies[Own.Branch])
        ->setMetadata(LLVMContext::MD_prof, nullptr);
    fold(*Own.Branch, Own.IsUsuallyTrue);
  }
  B.CreateCondBr(IsUsual, Entry, Rare->getLoopPreheader());
  Test->getTerminator()->eraseFromParent();
}

/// Versions the outermost loop that has a fork whose condition it cannot
/// change.
bool versionOneLoop(Function &F) {
  DominatorTree DT(F);
  LoopInfo LI(DT);
  for (Loop *L : LI.getLoopsInPreorder()) {
    SmallVector<Fork> Forks;
    for (BasicBlock *Block : L->blocks())
      if (std::optional<Fork> Own = forkAt(*Block);
          Own && L->contains(Own->rareSide()) && !L->isLoopExiting(Block))
        Forks.push_back(*Own);
    if (Forks.empty() || !L->isSafeToClone() ||
        (!L->getLoopPreheader() &&
         !InsertPreheaderForLoop(L, &DT, &LI, nullptr,
                                 /*PreserveLCSSA=*/false)))
      continue;
    bool HasHoisted = false;
    erase_if(Forks, [&](const Fork &Own) {
      return !L->makeLoopInvariant(Own.condition(), HasHoisted);
    });
    if (Forks.empty())
      continue;
    formDedicatedExitBlocks(L, &DT, &LI, nullptr, /*PreserveLCSSA=*/false);
    version(*L, Forks, DT, LI);
    return true;
  }
  return false;
}

/// Numba's code already has a faster version, so Polly need not look at it.
void markRareLoops(Function &F) {
  DominatorTree DT(F);
  LoopInfo LI(DT);
  for (BasicBlock &Block : F)
    if (std::optional<Fork> Own = forkAt(Block))
      for (Loop *L : LI.getLoopsInPreorder())
        if (DT.dominates(BasicBlockEdge(&Block, Own->rareSide()),
                         L->getHeader()))
          addStringMetadataToLoop(L, polly::VersionedProperty, 1);
}

} // namespace

bool separateUsualPaths(Function &F) {
  constexpr unsigned MostVersions = 8;
  if (none_of(F, forkAt))
    return false;
  markRareLoops(F);
  for (unsigned Count = 0; Count < MostVersions && versionOneLoop(F); ++Count)
    removeUnreachableBlocks(F);
  return true;
}

} // namespace polly_jit
