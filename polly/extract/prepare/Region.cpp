#include "polly/extract/prepare/Region.h"

#include "polly/extract/LLVMVersions.h"
#include "polly/extract/prepare/Bypasses.h"
#include "polly/extract/prepare/Screen.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace polly {

bool Region::contains(const BasicBlock *Block) const {
  return Blocks.contains(const_cast<BasicBlock *>(Block));
}

bool Region::defines(const Value *V) const {
  const auto *I = dyn_cast<Instruction>(V);
  return I && contains(I->getParent());
}

size_t Region::size() const {
  size_t Instructions = 0;
  for (const BasicBlock *Block : Blocks)
    Instructions += Block->size();
  return Instructions;
}

bool Region::precedes(const Instruction &A, const Instruction &B) const {
  return A.getParent() == B.getParent()
             ? A.comesBefore(&B)
             : find(Blocks, A.getParent()) < find(Blocks, B.getParent());
}

bool isDeadEnd(const BasicBlock *Block) {
  constexpr unsigned MaxSteps = 8;
  for (unsigned Step = 0; Block && Step < MaxSteps; ++Step) {
    const Instruction *End = Block->getTerminator();
    if (isa<UnreachableInst, ResumeInst>(End))
      return true;
    const auto *Invoke = dyn_cast<InvokeInst>(End);
    Block = Invoke ? Invoke->getNormalDest() : Block->getSingleSuccessor();
  }
  return false;
}

static BasicBlock *exitOf(const Loop &L, BasicBlock *Exiting) {
  for (BasicBlock *Next : successors(Exiting))
    if (!L.contains(Next))
      return Next;
  return nullptr;
}

/// Whether every path from the header to the latch passes \p Block.
static bool isOnEveryIteration(const Loop &L, const BasicBlock *Block) {
  SmallPtrSet<const BasicBlock *, 16> Seen{Block};
  SmallVector<const BasicBlock *> Pending{L.getHeader()};
  while (!Pending.empty()) {
    const BasicBlock *Current = Pending.pop_back_val();
    if (!L.contains(Current) || !Seen.insert(Current).second)
      continue;
    if (Current == L.getLoopLatch())
      return false;
    append_range(Pending, successors(Current));
  }
  return true;
}

BasicBlock *regularExiting(const Loop &L, const LoopInfo &LI) {
  SmallVector<BasicBlock *> Candidates;
  L.getExitingBlocks(Candidates);
  BasicBlock *Best = nullptr;
  unsigned BestRank = 0;
  for (BasicBlock *Exiting : Candidates) {
    if (LI.getLoopFor(Exiting) != &L ||
        !isa<CondBrInst>(Exiting->getTerminator()))
      continue;
    BasicBlock *Exit = exitOf(L, Exiting);
    if (LI.getLoopFor(Exit) != L.getParentLoop())
      continue;
    unsigned Rank = 1 + (isDeadEnd(Exit) ? 0 : 4) +
                    (Exiting == L.getLoopLatch() ? 2 : 0) +
                    (Exiting == L.getHeader() ? 1 : 0);
    if (Rank > BestRank && isOnEveryIteration(L, Exiting)) {
      Best = Exiting;
      BestRank = Rank;
    }
  }
  return Best;
}

BasicBlock *regularExit(const Loop &L, const LoopInfo &LI) {
  BasicBlock *Exiting = regularExiting(L, LI);
  return Exiting ? exitOf(L, Exiting) : nullptr;
}

/// The blocks that follow \p Block in a regular run of the body of \p Parent.
/// The header of an inner loop stands for that whole loop, which is left by its
/// regular exit or, \p WithBreaks, by any that stays in \p Parent.
static SmallVector<BasicBlock *, 2> nextBlocks(BasicBlock *Block,
                                               const Loop *Parent,
                                               const LoopInfo &LI,
                                               bool WithBreaks = false) {
  SmallVector<BasicBlock *, 2> Next;
  if (const Loop *Inner = LI.getLoopFor(Block); Inner != Parent) {
    if (WithBreaks)
      Inner->getUniqueExitBlocks(Next);
    else if (BasicBlock *Exit = regularExit(*Inner, LI))
      Next.push_back(Exit);
    erase_if(Next,
             [&](BasicBlock *Exit) { return LI.getLoopFor(Exit) != Parent; });
    return Next;
  }
  for (BasicBlock *Successor : successors(Block))
    if (!Parent ||
        (Parent->contains(Successor) && Successor != Parent->getHeader()))
      Next.push_back(Successor);
  if (!all_of(Next, isDeadEnd))
    erase_if(Next, isDeadEnd);
  return Next;
}

/// The blocks from \p Start on, each after all that lead to it. Empty if they
/// have a cycle that is not a loop.
static std::vector<BasicBlock *> topologicalOrder(BasicBlock *Start,
                                                  const Loop *Parent,
                                                  const LoopInfo &LI,
                                                  bool WithBreaks = false) {
  std::vector<BasicBlock *> Order;
  DenseMap<BasicBlock *, bool> Finished{{Start, false}};
  SmallVector<std::pair<BasicBlock *, SmallVector<BasicBlock *, 2>>> Stack{
      {Start, nextBlocks(Start, Parent, LI, WithBreaks)}};
  while (!Stack.empty()) {
    auto &[Block, Next] = Stack.back();
    if (Next.empty()) {
      Finished[Block] = true;
      Order.push_back(Block);
      Stack.pop_back();
      continue;
    }
    BasicBlock *Successor = Next.pop_back_val();
    auto [State, IsNew] = Finished.try_emplace(Successor, false);
    if (IsNew)
      Stack.emplace_back(Successor,
                         nextBlocks(Successor, Parent, LI, WithBreaks));
    else if (!State->second)
      return {};
  }
  std::reverse(Order.begin(), Order.end());
  return Order;
}

/// Appends \p Block, or the whole loop that it stands for.
static bool appendBlocks(BasicBlock *Block, const Loop *Parent,
                         const LoopInfo &LI, SetVector<BasicBlock *> &Blocks) {
  const Loop *Inner = LI.getLoopFor(Block);
  if (Inner == Parent)
    return Blocks.insert(Block);
  if (!Inner->isLoopSimplifyForm())
    return false;
  std::vector<BasicBlock *> Body =
      topologicalOrder(Block, Inner, LI, /*WithBreaks=*/true);
  return !Body.empty() && Body.back() == Inner->getLoopLatch() &&
         all_of(Body, [&](BasicBlock *Member) {
           return appendBlocks(Member, Inner, LI, Blocks);
         });
}

bool canShareRegion(const Loop &First, const Loop &Second, const LoopInfo &LI,
                    const TargetLibraryInfo &TLI) {
  const Loop *Parent = First.getParentLoop();
  SmallPtrSet<BasicBlock *, 8> Seen;
  SmallVector<BasicBlock *> Pending(nextBlocks(First.getHeader(), Parent, LI));
  // Depth first along the paths that have met no obstacle.
  while (!Pending.empty()) {
    BasicBlock *Block = Pending.pop_back_val();
    if (Block == Second.getHeader())
      return true;
    if (LI.getLoopFor(Block) == Parent && Seen.insert(Block).second &&
        !screenBlock(*Block, TLI) &&
        !(Parent && Parent->getExitingBlock() == Block))
      append_range(Pending, nextBlocks(Block, Parent, LI));
  }
  return false;
}

/// The first block after \p Last and \p Calls that all regular paths from \p
/// Start reach.
static BasicBlock *findJoin(BasicBlock *Start, const Loop &Last,
                            ArrayRef<Instruction *> Calls, const LoopInfo &LI,
                            SetVector<BasicBlock *> &Blocks) {
  const Loop *Parent = Last.getParentLoop();
  SmallPtrSet<BasicBlock *, 8> Frontier{Start};
  for (BasicBlock *Block : topologicalOrder(Start, Parent, LI)) {
    if (Frontier.size() == 1 && Blocks.contains(Last.getHeader()) &&
        all_of(Calls, [&](Instruction *Call) {
          return Blocks.contains(Call->getParent());
        }))
      return Block;
    SmallVector<BasicBlock *, 2> Next = nextBlocks(Block, Parent, LI);
    if (Next.empty() || !appendBlocks(Block, Parent, LI, Blocks))
      return nullptr;
    Frontier.erase(Block);
    Frontier.insert_range(Next);
  }
  return nullptr;
}

Result<Region> isolateRegion(ArrayRef<Loop *> Run, DominatorTree &DT,
                             LoopInfo &LI, ArrayRef<Instruction *> Calls) {
  const Reason Irregular{
      ReasonKind::IrregularControlFlow,
      "a loop has several entries, or no exit that every iteration passes"};
  Region R;
  R.Parent = Run.front()->getParentLoop();
  if (!all_of(Run, [](const Loop *L) { return L->isLoopSimplifyForm(); }))
    return Irregular;
  // Each call gets a block of its own, so that the region need hold no more.
  for (Instruction *Call : Calls) {
    SplitBlock(Call->getParent(), Call, &DT, &LI);
    SplitBlock(Call->getParent(), Call->getNextNode(), &DT, &LI);
  }
  R.Before = Run.front()->getLoopPreheader();
  for (Instruction *Call : Calls)
    R.Before = DT.findNearestCommonDominator(
        R.Before, Call->getParent()->getSinglePredecessor());
  for (const Loop *L : Run)
    R.Before = DT.findNearestCommonDominator(
        R.Before, beforeBypass(L->getLoopPreheader()));
  if (LI.getLoopFor(R.Before) != R.Parent ||
      !isBranch(R.Before->getTerminator()))
    return Irregular;

  BasicBlock *Start = SplitBlock(R.Before, R.Before->getTerminator(), &DT, &LI);
  BasicBlock *Join = findJoin(Start, *Run.back(), Calls, LI, R.Blocks);
  if (!Join || Join->isEHPad())
    return Irregular;
  for (BasicBlock *Block : drop_begin(R.Blocks))
    if (!all_of(predecessors(Block),
                [&](BasicBlock *From) { return R.contains(From); }))
      return Irregular;

  SetVector<BasicBlock *> Arriving;
  for (BasicBlock *From : predecessors(Join))
    if (R.contains(From) && (LI.getLoopFor(From) == R.Parent ||
                             regularExiting(*LI.getLoopFor(From), LI) == From))
      Arriving.insert(From);
  BasicBlock *Last =
      SplitBlockPredecessors(Join, Arriving.getArrayRef(), ".region", &DT, &LI);
  if (!Last)
    return Irregular;
  R.Blocks.insert(Last);
  R.After = SplitBlock(Last, Last->getTerminator(), &DT, &LI);
  return R;
}

} // namespace polly
