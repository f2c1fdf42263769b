#include "polly/extract/values/Invariants.h"

#include "polly/extract/Markers.h"
#include "polly/extract/Opcodes.h"
#include "polly/extract/prepare/Screen.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace polly {

Invariants::Invariants(Extraction &X) : X(X) {
  for (BasicBlock *Block : X.R.Blocks)
    for (Instruction &I : *Block)
      if (isa<StoreInst, MemIntrinsic>(I))
        Writes.push_back(&I);
}

Hint<bool> Invariants::looksUnchanged(LoadInst &Load) {
  const Value *Object = getUnderlyingObject(Load.getPointerOperand());
  // That `a[k]` is not `a[k - 1]` says nothing about another iteration.
  MemoryLocation Read =
      representative(Load.getPointerOperand())
          ? MemoryLocation::get(&Load)
          : MemoryLocation::getBeforeOrAfter(Object, Load.getAAMetadata());
  return none_of(Writes, [&](const Instruction *Write) {
    MemoryLocation Target =
        isa<StoreInst>(Write)
            ? MemoryLocation::get(Write)
            : MemoryLocation::getForDest(cast<MemIntrinsic>(Write));
    return getUnderlyingObject(Target.Ptr) == Object &&
           !X.AA.isNoAlias(Target, Read);
  });
}

static bool isFastVersion(const User *U) {
  const auto *Call = dyn_cast<CallBase>(U);
  return Call && Call->hasFnAttr(GeneratedAttribute);
}

/// Whether \p U may free memory of the program, or let another thread do so.
static bool mayFree(const User *U) {
  const auto *Call = dyn_cast<CallBase>(U);
  if (!Call)
    return cast<Instruction>(U)->isAtomic();
  return !isFastVersion(U) && !(Call->hasFnAttr(Attribute::NoFree) &&
                                Call->hasFnAttr(Attribute::NoSync));
}

static bool isOnlyRead(const Value *Pointer, unsigned Distance = 0) {
  constexpr unsigned MaxDistance = 3;
  return all_of(Pointer->users(), [&](const User *U) {
    return isa<LoadInst>(U) || isFastVersion(U) ||
           (isa<SelectInst, PHINode>(U) && Distance < MaxDistance &&
            isOnlyRead(U, Distance + 1));
  });
}

/// Whether \p Load is of a scalar passed by reference, as in Fortran, which the
/// function has already read, and which nothing can have freed since.
static bool wasReadBefore(const LoadInst &Load, const Extraction &X) {
  const auto *Formal = dyn_cast<Argument>(Load.getPointerOperand());
  if (!Formal || none_of(Formal->users(), [&](const User *U) {
        return isa<LoadInst>(U) && U->getType() == Load.getType() &&
               X.DT.dominates(cast<Instruction>(U)->getParent(), X.R.Before);
      }))
    return false;
  if (Formal->hasNoAliasAttr() && isOnlyRead(Formal))
    return true;
  return none_of(instructions(Formal->getParent()),
                 [](const Instruction &I) { return mayFree(&I); });
}

/// Whether the region makes \p Load before it has any effect or takes any
/// branch.
static bool comesFirst(const LoadInst &Load, const Region &R) {
  for (const BasicBlock *Block : R.Blocks) {
    for (const Instruction &I : *Block)
      if (&I == &Load || I.mayHaveSideEffects())
        return &I == &Load;
    if (!Block->getSingleSuccessor())
      break;
  }
  return false;
}

bool Invariants::isHarmless(const Instruction &I) const {
  if (const auto *Load = dyn_cast<LoadInst>(&I)) {
    if (comesFirst(*Load, X.R))
      return true;
    // What is known of a pointer that the region loads holds only there.
    const Value *Pointer = Load->getPointerOperand();
    return !X.R.defines(Pointer->stripInBoundsConstantOffsets()) &&
           (isDereferenceablePointer(Pointer, Load->getType(), X.DL,
                                     X.R.Before->getTerminator()) ||
            wasReadBefore(*Load, X));
  }
  std::optional<Opcode> Code = opcodeOf(I, X.TLI);
  return Code && infoOf(*Code).IsSpeculatable &&
         isSafeToSpeculativelyExecuteWithVariableReplaced(&I);
}

Value *Invariants::classify(Instruction &I) {
  if (auto *Phi = dyn_cast<PHINode>(&I))
    return Phi->getNumIncomingValues() == 1
               ? representative(Phi->getIncomingValue(0))
               : nullptr;
  auto *Load = dyn_cast<LoadInst>(&I);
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
  // Whoever uses the value owes the guard a read of it, which is the proof.
  if (Load && !looksUnchanged(*Load).guess())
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
