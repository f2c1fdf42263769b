#include "python/native/ReferenceCounts.h"

#include "python/native/Runtime.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace polly_jit {

namespace {

/// The references that the loop holds: an object once for each.
using Held = SmallVector<Value *, 4>;

class Pruner {
public:
  Pruner(Loop &L, LoopInfo &LI, const TargetLibraryInfo &TLI)
      : L(L), LI(LI), TLI(TLI) {}

  bool run() {
    LoopBlocksRPO Blocks(&L);
    Blocks.perform(&LI);
    OnEntry[L.getHeader()] = {};
    if (!all_of(Blocks, [&](BasicBlock *Block) { return follow(*Block); }) ||
        Calls.empty())
      return false;
    // What is held on the way out is taken then.
    for (const auto &[Edge, Objects] : Exits) {
      IRBuilder<> B(SplitBlockPredecessors(Edge.second, Edge.first, ".held")
                        ->getTerminator());
      for (Value *Object : Objects)
        B.CreateCall(Taking, Object);
    }
    for (CallInst *Call : Calls)
      Call->eraseFromParent();
    return true;
  }

private:
  /// False if \p Call may free something.
  bool count(CallInst &Call, Held &Objects) {
    if (referencesTakenBy(Call) == 0)
      return !isOpaque(Call, TLI);
    Calls.push_back(&Call);
    Value *Object = Call.getArgOperand(0);
    if (isa<ConstantPointerNull>(Object))
      return true;
    if (calls(Call, Take)) {
      Taking = Call.getCalledFunction();
      Objects.push_back(Object);
      return true;
    }
    auto *Found = find(Objects, Object);
    if (Found == Objects.end())
      return false;
    Objects.erase(Found);
    return true;
  }

  /// False unless all paths to a block hold the same.
  bool follow(BasicBlock &Block) {
    Held Objects = OnEntry.lookup(&Block);
    for (Instruction &I : Block)
      if (isa<CallBase>(I) &&
          !(isa<CallInst>(I) && count(cast<CallInst>(I), Objects)))
        return false;
    for (BasicBlock *Next : successors(&Block)) {
      if (L.contains(Next)) {
        const Held &Known = OnEntry.try_emplace(Next, Objects).first->second;
        if (!std::is_permutation(Known.begin(), Known.end(), Objects.begin(),
                                 Objects.end()))
          return false;
      } else if (!Objects.empty() &&
                 !Exits.try_emplace({&Block, Next}, Objects).second) {
        return false;
      }
    }
    return true;
  }

  Loop &L;
  LoopInfo &LI;
  const TargetLibraryInfo &TLI;
  DenseMap<BasicBlock *, Held> OnEntry;
  MapVector<std::pair<BasicBlock *, BasicBlock *>, Held> Exits;
  SmallVector<CallInst *> Calls;
  Function *Taking = nullptr;
};

bool pruneOneLoop(Function &F, const TargetLibraryInfo &TLI) {
  DominatorTree DT(F);
  LoopInfo LI(DT);
  return any_of(LI.getLoopsInPreorder(),
                [&](Loop *L) { return Pruner(*L, LI, TLI).run(); });
}

/// By object: the references that have yet to be taken, or to be dropped.
using Debts = SmallMapVector<Value *, int, 4>;

void settle(Debts &Open, Instruction *Before) {
  // After an exception, Numba would only leak a reference that nothing stores.
  if (calls(*Before, Raise))
    Open.remove_if([](const auto &Debt) {
      return Debt.second > 0 && isa<Argument>(Debt.first) &&
             all_of(Debt.first->users(), [](const User *U) {
               return referencesTakenBy(*cast<Instruction>(U)) != 0;
             });
    });
  IRBuilder<> B(Before);
  for (int Sign : {1, -1})
    for (auto [Object, Count] : Open)
      for (int Done = 0; Done < Sign * Count; ++Done)
        B.CreateCall(Before->getModule()->getOrInsertFunction(
                         Sign > 0 ? Take : Drop, B.getVoidTy(), B.getPtrTy()),
                     Object);
  Open.clear();
}

} // namespace

void deferReferenceCounts(Function &F, const TargetLibraryInfo &TLI) {
  DominatorTree DT(F);
  LoopInfo LI(DT);
  DenseMap<BasicBlock *, Debts> OnExit;
  SmallSetVector<std::pair<BasicBlock *, BasicBlock *>, 16> Settling;
  auto Counts = [&](const BasicBlock *Block) {
    return any_of(*Block, [&](const Instruction &I) {
      return referencesTakenBy(I) != 0 || isOpaque(I, TLI);
    });
  };
  // Before any call moves.
  SmallPtrSet<const BasicBlock *, 8> Barriers;
  for (Loop *L : LI.getLoopsInPreorder())
    if (any_of(L->blocks(), Counts))
      Barriers.insert(L->getHeader());
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
    std::optional<Debts> Common;
    bool Agree = !Barriers.contains(Block);
    for (BasicBlock *From : predecessors(Block)) {
      if (DT.dominates(Block, From))
        continue;
      auto Own = OnExit.find(From);
      Agree &= Own != OnExit.end() && (!Common || equal(*Common, Own->second));
      if (Agree)
        Common = Own->second;
    }
    for (BasicBlock *From : predecessors(Block))
      if (!Agree)
        Settling.insert({From, Block});
    Debts Open = Agree ? Common.value_or(Debts()) : Debts();
    for (Instruction &I : make_early_inc_range(*Block)) {
      if (int Change = referencesTakenBy(I)) {
        Open[I.getOperand(0)] += Change;
        if (Open[I.getOperand(0)] == 0 ||
            isa<ConstantPointerNull>(I.getOperand(0)))
          Open.erase(I.getOperand(0));
        I.eraseFromParent();
      } else if (isOpaque(I, TLI) || (I.isTerminator() && succ_empty(Block))) {
        settle(Open, &I);
      }
    }
    OnExit[Block] = std::move(Open);
  }
  for (auto [From, To] : Settling)
    if (Debts Open = OnExit.lookup(From); !Open.empty())
      settle(Open, (From->getSingleSuccessor()
                        ? From
                        : SplitBlockPredecessors(To, From, ".settle"))
                       ->getTerminator());
}

bool pruneReferenceCounts(Function &F, const TargetLibraryInfo &TLI) {
  constexpr unsigned MostLoops = 64;
  unsigned Count = 0;
  while (Count < MostLoops && pruneOneLoop(F, TLI))
    ++Count;
  return Count > 0;
}

} // namespace polly_jit
