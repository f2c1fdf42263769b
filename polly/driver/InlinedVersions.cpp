#include "polly/driver/InlinedVersions.h"

#include "polly/driver/Nests.h"
#include "polly/extract/Markers.h"
#include "polly/extract/prepare/Callees.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace polly {

constexpr const char *RevertedProperty = "polly.loop.reverted";

static SmallVector<const CallInst *, 2> fastCallsIn(const Loop &L) {
  SmallVector<const CallInst *, 2> Calls;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (callsFastVersion(&I))
        Calls.push_back(cast<CallInst>(&I));
  return Calls;
}

/// A deeper nest has its reuse within itself.
static bool hasDeepOriginal(const Loop &L) {
  return any_of(L.getLoopsInPreorder(), [](const Loop *Inner) {
    const Loop *Parent = Inner->getParentLoop();
    return Parent && Parent->getParentLoop() &&
           isVersioned(Parent->getParentLoop());
  });
}

SmallVector<const Loop *, 2>
loopsAroundFastVersions(const LoopInfo &LI, const TargetLibraryInfo &TLI) {
  SmallVector<const Loop *, 2> Found;
  for (const Loop *L : LI.getLoopsInPreorder()) {
    if (L->isInnermost() || isVersioned(L))
      continue;
    // Around the function's own, the loop has been tried.
    std::string Own =
        (L->getHeader()->getParent()->getName() + ".polly.").str();
    if (any_of(fastCallsIn(*L),
               [&](const CallInst *Call) {
                 return !Call->getCalledFunction()->getName().starts_with(Own);
               }) &&
        !hasDeepOriginal(*L) && !obstacleIn(*L, TLI, /*SeesOriginals=*/true))
      Found.push_back(L);
  }
  return Found;
}

void revertFastVersions(const Loop &L, ValueToValueMapTy &Copies) {
  for (const CallInst *Call : fastCallsIn(L))
    dropFastVersion(*cast<Instruction>(Copies[Call]));
  auto *Header = cast<BasicBlock>(Copies[L.getHeader()]);
  DominatorTree DT(*Header->getParent());
  addStringMetadataToLoop(LoopInfo(DT).getLoopFor(Header), RevertedProperty, 1);
}

Loop *revertedLoop(const LoopInfo &LI) {
  for (Loop *L : LI.getLoopsInPreorder())
    if (getBooleanLoopAttribute(L, RevertedProperty) && !isVersioned(L))
      return L;
  return nullptr;
}

void noteGain(Loop &L, double Gain) {
  constexpr double Most = 100;
  addStringMetadataToLoop(&L, GainProperty,
                          static_cast<unsigned>(100 * std::min(Most, Gain)));
}

double gainOfCallees(ArrayRef<Loop *> Run) {
  // The deepest loops take the time.
  std::pair<unsigned, int> Deepest;
  for (const Loop *Outer : Run)
    for (const Loop *L : Outer->getLoopsInPreorder())
      Deepest = std::max(
          Deepest, {L->getLoopDepth(), getIntLoopAttribute(L, GainProperty)});
  return Deepest.second / 100.0;
}

} // namespace polly
