#include "polly/extract/prepare/LocalBuffers.h"

#include "polly/extract/prepare/Bypasses.h"
#include "polly/extract/prepare/Screen.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace polly {

static bool allocatesOrFrees(const Value *V, const TargetLibraryInfo &TLI) {
  return isa<CallInst>(V) &&
         roleOf(*cast<CallInst>(V), TLI) == Role::Allocation;
}

static void findBuffers(const Loop &L, const TargetLibraryInfo &TLI,
                        SetVector<Instruction *> &Found) {
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (Value *Pointer = getLoadStorePointerOperand(&I))
        if (Value *Object = getUnderlyingObject(Pointer);
            allocatesOrFrees(Object, TLI) && L.isLoopInvariant(Object) &&
            (L.isOutermost() || !L.getParentLoop()->isLoopInvariant(Object)))
          Found.insert(cast<Instruction>(Object));
}

bool usesLocalBuffer(const Loop &L, const TargetLibraryInfo &TLI) {
  SetVector<Instruction *> Found;
  findBuffers(L, TLI, Found);
  return !Found.empty();
}

/// The one call that frees \p Buffer, if no loop but those of \p Run uses it.
static Instruction *endOf(Instruction &Buffer, ArrayRef<Loop *> Run,
                          const LoopInfo &LI, const TargetLibraryInfo &TLI) {
  Instruction *Free = nullptr;
  for (SmallVector<User *> Pending(Buffer.users()); !Pending.empty();) {
    auto *I = cast<Instruction>(Pending.pop_back_val());
    const Loop *Nest = LI.getLoopFor(I->getParent()),
               *Level = Run.front()->getParentLoop();
    while (Nest && Nest != Level && Nest->getParentLoop() != Level)
      Nest = Nest->getParentLoop();
    if (isa<GetElementPtrInst>(I))
      append_range(Pending, I->users());
    else if (Nest == Level
                 ? allocatesOrFrees(I, TLI) && std::exchange(Free, I)
                 : !Nest || !(is_contained(Run, Nest) || isBypass(*Nest)))
      return nullptr;
  }
  return Free;
}

SmallVector<Instruction *> lifetimesIn(ArrayRef<Loop *> Run, const LoopInfo &LI,
                                       const TargetLibraryInfo &TLI) {
  SetVector<Instruction *> Buffers;
  for (const Loop *L : Run)
    findBuffers(*L, TLI, Buffers);
  SmallVector<Instruction *> Calls;
  for (Instruction *Buffer : Buffers)
    if (Instruction *Free = endOf(*Buffer, Run, LI, TLI))
      Calls.append({Buffer, Free});

  return Calls;
}

} // namespace polly
