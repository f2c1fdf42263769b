#include "polly/extract/Invariants.h"

#include "polly/extract/Screen.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace polly {

Invariants::Invariants(Extraction &X) : X(X) {
  for (BasicBlock *Block : X.R.Blocks)
    for (Instruction &I : *Block)
      if (isa<StoreInst, MemIntrinsic>(I))
        Writes.push_back(&I);
}

bool Invariants::looksUnchanged(const LoadInst &Load) const {
  const Value *Object = getUnderlyingObject(Load.getPointerOperand());
  return none_of(Writes, [&](const Instruction *Write) {
    MemoryLocation Target =
        isa<StoreInst>(Write)
            ? MemoryLocation::get(Write)
            : MemoryLocation::getForDest(cast<MemIntrinsic>(Write));
    return getUnderlyingObject(Target.Ptr) == Object &&
           !X.AA.isNoAlias(Target, MemoryLocation::get(&Load));
  });
}

bool Invariants::isHarmless(const Instruction &I) const {
  if (const auto *Load = dyn_cast<LoadInst>(&I)) {
    // What is known of a pointer that the region loads holds only there.
    const Value *Pointer = Load->getPointerOperand();
    return !X.R.defines(Pointer->stripInBoundsConstantOffsets()) &&
           isDereferenceablePointer(Pointer, Load->getType(), X.DL,
                                    X.R.Before->getTerminator());
  }
  return isSafeToSpeculativelyExecuteWithVariableReplaced(&I);
}

Value *Invariants::classify(Instruction &I) {
  if (auto *Phi = dyn_cast<PHINode>(&I))
    return Phi->getNumIncomingValues() == 1
               ? representative(Phi->getIncomingValue(0))
               : nullptr;
  const auto *Load = dyn_cast<LoadInst>(&I);
  if (!Load && roleOf(I, X.TLI) != Role::Pure)
    return nullptr;
  std::vector<uintptr_t> Structure{I.getOpcode(),
                                   reinterpret_cast<uintptr_t>(I.getType())};
  if (const auto *Compare = dyn_cast<CmpInst>(&I))
    Structure.push_back(Compare->getPredicate());
  if (const auto *Address = dyn_cast<GetElementPtrInst>(&I))
    Structure.push_back(
        reinterpret_cast<uintptr_t>(Address->getSourceElementType()));
  for (Value *Operand : I.operands()) {
    Value *Same = representative(Operand);
    if (!Same)
      return nullptr;
    Structure.push_back(reinterpret_cast<uintptr_t>(Same));
  }
  if (Load && !looksUnchanged(*Load))
    return nullptr;
  return ByStructure.try_emplace(std::move(Structure), &I).first->second;
}

Value *Invariants::representative(Value *V) {
  if (!X.R.defines(V))
    return V;
  if (auto Found = Representatives.find(V); Found != Representatives.end())
    return Found->second;
  Value *Same = classify(*cast<Instruction>(V));
  return Representatives[V] = Same;
}

} // namespace polly
