#include "polly/extract/prepare/Accumulators.h"

#include "polly/extract/LLVMVersions.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/MemoryLocation.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace polly {

static LoadInst *loadBack(StoreInst &Store, BasicBlock::iterator Place) {
  return new LoadInst(Store.getValueOperand()->getType(),
                      Store.getPointerOperand(), "", /*isVolatile=*/false,
                      Store.getAlign(), Place);
}

/// InstCombine merges the last store of a loop with one before the loop, which
/// turns a sum in memory into a phi. This undoes that.
static void unmergeStore(const Loop &L) {
  BasicBlock *Header = L.getHeader();
  auto First = find_if(*Header, [](const Instruction &I) {
    return I.mayReadOrWriteMemory() || I.mayHaveSideEffects();
  });
  auto *Store = First == Header->end() ? nullptr : dyn_cast<StoreInst>(&*First);
  auto *Phi = Store ? dyn_cast<PHINode>(Store->getValueOperand()) : nullptr;
  if (!Phi || Phi->getParent() != Header || !Store->isSimple() ||
      !L.isLoopSimplifyForm() || !L.getLoopLatch()->getSingleSuccessor() ||
      !L.isLoopInvariant(Store->getPointerOperand()))
    return;
  auto StillHolds = [&](const Instruction *User) {
    auto IsUntouched = [](auto Instructions) {
      return none_of(Instructions,
                     [](const Instruction &I) { return I.mayWriteToMemory(); });
    };
    return !isa<PHINode>(User) &&
           User->getParent()->getSinglePredecessor() == Header &&
           IsUntouched(make_range(std::next(First), Header->end())) &&
           IsUntouched(
               make_range(User->getParent()->begin(), User->getIterator()));
  };
  if (!all_of(Phi->users(), [&](const User *U) {
        return U == Store || StillHolds(cast<Instruction>(U));
      }))
    return;
  for (BasicBlock *From : Phi->blocks()) {
    Instruction *Own = Store->clone();
    Own->setOperand(0, Phi->getIncomingValueForBlock(From));
    Own->insertBefore(From->getTerminator()->getIterator());
  }
  for (Use &U : make_early_inc_range(Phi->uses())) {
    if (U.getUser() == Store)
      continue;
    LoadInst *Load =
        loadBack(*Store, cast<Instruction>(U.getUser())->getIterator());
    Load->setAAMetadata(Store->getAAMetadata());
    U.set(Load);
  }
  Store->eraseFromParent();
  Phi->eraseFromParent();
}

/// What \p Store would overwrite at the end of \p Block, if that is known.
static Value *contentAfter(BasicBlock *Block, const StoreInst &Store) {
  constexpr unsigned MostBlocks = 3;
  for (unsigned Count = 0; Block && Count < MostBlocks; ++Count) {
    BasicBlock::iterator Place = Block->end();
    if (Value *Found = findAvailablePtrLoadStore(
            MemoryLocation::get(&Store), Store.getValueOperand()->getType(),
            accessKindOf(Store), Block, Place, /*MaxInstsToScan=*/0,
            /*AA=*/nullptr, /*IsLoadCSE=*/nullptr, /*NumScanedInst=*/nullptr))
      return Found;
    Block = Place == Block->begin() ? Block->getSinglePredecessor() : nullptr;
  }
  return nullptr;
}

/// LICM, which inlined loops have met, makes a phi of the element that a loop
/// keeps storing. This undoes that, except for integers, which may be counters.
static void reloadElement(const Loop &L, const DominatorTree &DT) {
  SmallVector<Instruction *, 2> Writes;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (I.mayWriteToMemory())
        Writes.push_back(&I);
  auto *Store = Writes.size() == 1 ? dyn_cast<StoreInst>(Writes[0]) : nullptr;
  if (!Store || !Store->isSimple() || !L.isLoopSimplifyForm() ||
      !L.isLoopInvariant(Store->getPointerOperand()) ||
      !Store->getValueOperand()->getType()->isFloatingPointTy() ||
      L.getExitingBlock() != L.getLoopLatch() ||
      !DT.dominates(Store->getParent(), L.getLoopLatch()))
    return;
  Value *First = contentAfter(L.getLoopPreheader(), *Store);
  for (PHINode &Phi : L.getHeader()->phis()) {
    if (Phi.getIncomingValueForBlock(L.getLoopPreheader()) != First ||
        Phi.getIncomingValueForBlock(L.getLoopLatch()) !=
            Store->getValueOperand())
      continue;
    // No alias tags: the first value may have been stored under others.
    Phi.replaceAllUsesWith(
        loadBack(*Store, L.getHeader()->getFirstInsertionPt()));
    Phi.eraseFromParent();
    RecursivelyDeleteTriviallyDeadInstructions(First);
    return;
  }
}

void demoteAccumulators(const Loop &L, const DominatorTree &DT) {
  unmergeStore(L);
  if (L.isInnermost())
    reloadElement(L, DT);
}

} // namespace polly
