#include "python/native/ReferenceCounts.h"

#include "llvm/ADT/MapVector.h"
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
        B.CreateCall(Take, Object);
    }
    for (CallInst *Call : Calls)
      Call->eraseFromParent();
    return true;
  }

private:
  /// False if \p Call may free something.
  bool count(CallInst &Call, Held &Objects) {
    Function *Callee = Call.getCalledFunction();
    StringRef Name = Callee ? Callee->getName() : "";
    LibFunc Known{};
    if (Name != "NRT_incref" && Name != "NRT_decref")
      return isa<IntrinsicInst>(Call) || Call.onlyReadsMemory() ||
             (TLI.getLibFunc(Call, Known) &&
              Call.getType()->isFloatingPointTy());
    Calls.push_back(&Call);
    Value *Object = Call.getArgOperand(0);
    if (isa<ConstantPointerNull>(Object))
      return true;
    if (Name == "NRT_incref") {
      Take = Callee;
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
  Function *Take = nullptr;
};

bool pruneOneLoop(Function &F, const TargetLibraryInfo &TLI) {
  DominatorTree DT(F);
  LoopInfo LI(DT);
  return any_of(LI.getLoopsInPreorder(),
                [&](Loop *L) { return Pruner(*L, LI, TLI).run(); });
}

} // namespace

bool pruneReferenceCounts(Function &F, const TargetLibraryInfo &TLI) {
  constexpr unsigned MostLoops = 64;
  unsigned Count = 0;
  while (Count < MostLoops && pruneOneLoop(F, TLI))
    ++Count;
  return Count > 0;
}

} // namespace polly_jit
