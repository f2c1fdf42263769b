#include "polly/extract/prepare/Screen.h"

#include "polly/extract/LLVMVersions.h"
#include "polly/extract/Library.h"
#include "polly/extract/Markers.h"
#include "polly/extract/Opcodes.h"
#include "polly/extract/SourceText.h"
#include "polly/extract/prepare/Callees.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace polly {

Reason reasonAt(const Instruction *Cause, ReasonKind Kind,
                std::string Message) {
  unsigned Line =
      Cause && Cause->getDebugLoc() ? Cause->getDebugLoc().getLine() : 0;
  return {Kind, std::move(Message), Line, Cause};
}

bool isFloatArithmetic(const Instruction &I) {
  return isa<FPMathOperator>(I) && isa<BinaryOperator, CallInst>(I);
}

bool hasInstruction(const Loop &L,
                    function_ref<bool(const Instruction &)> IsWanted) {
  return any_of(L.blocks(), [&](const BasicBlock *Block) {
    return any_of(*Block, IsWanted);
  });
}

/// Whether its counter is narrower than its bound, as in `unsigned i < size`.
static bool mayWrap(const Loop &L) {
  return hasInstruction(L, [&](const Instruction &Test) {
    return isa<ICmpInst>(Test) && L.isLoopExiting(Test.getParent()) &&
           any_of(Test.operand_values(), [&](const Value *Side) {
             const auto *Wide = dyn_cast<ZExtInst>(Side);
             return Wide && !Wide->hasNonNeg() &&
                    !L.isLoopInvariant(Wide->getOperand(0));
           });
  });
}

bool failsOverlapTest(const Loop &L) {
  // LLVM tests each row by itself if it cannot count the rows.
  if (!L.isInnermost() || L.isOutermost() || mayWrap(*L.getParentLoop()) ||
      getBooleanLoopAttribute(&L, CalleesLoopProperty))
    return false;
  SmallSetVector<const Value *, 8> Read, Written;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (const Value *Pointer = getLoadStorePointerOperand(&I);
          Pointer && !L.isLoopInvariant(Pointer))
        (isa<LoadInst>(I) ? Read : Written).insert(Pointer);
  return any_of(Written, [&](const Value *Target) {
    return Read.contains(Target) && any_of(Read, [&](const Value *Source) {
             return Source != Target &&
                    getUnderlyingObject(Source) == getUnderlyingObject(Target);
           });
  });
}

bool isScalarType(const Type *T) {
  if (T->isIntegerTy())
    return T->getIntegerBitWidth() <= 64;
  if (T->isPointerTy())
    return T->getPointerAddressSpace() == 0;
  return T->isHalfTy() || T->isBFloatTy() || T->isFloatTy() || T->isDoubleTy();
}

bool isPairOfFields(const Type *T) {
  const auto *Vector = dyn_cast<FixedVectorType>(T);
  return Vector && Vector->getNumElements() == 2 &&
         Vector->getElementType()->isFloatTy();
}

/// Of a call that is no operation.
static Role roleOfCall(const CallInst &Call, const TargetLibraryInfo &TLI) {
  if (isa<AssumeInst, NoAliasScopeDeclInst, LifetimeIntrinsic>(Call) ||
      is_contained({Intrinsic::stacksave, Intrinsic::stackrestore},
                   Call.getIntrinsicID()) ||
      isComplexProduct(Call))
    return Role::Ignored;
  if (const auto *Sweep = dyn_cast<MemIntrinsic>(&Call))
    return Sweep->isVolatile() || !isa<MemSetInst, MemTransferInst>(Sweep)
               ? Role::Forbidden
               : Role::Sweep;
  LibFunc Known = libraryFunction(Call, TLI);
  return Known == LibFunc_malloc || Known == LibFunc_free ? Role::Allocation
                                                          : Role::Forbidden;
}

Role roleOf(const Instruction &I, const TargetLibraryInfo &TLI) {
  if (isa<LoadInst, StoreInst>(I))
    return I.isAtomic() || I.isVolatile() ? Role::Forbidden : Role::Access;
  if (isa<PHINode>(I) || isBranch(&I))
    return Role::Pure;
  if (isa<AllocaInst>(I))
    return Role::Allocation;
  if (std::optional<Opcode> Code = opcodeOf(I, TLI)) {
    if (infoOf(*Code).Moves == Mobility::SameFrame)
      return Role::Forbidden;
    return setsErrno(*Code) ? Role::SetsErrno : Role::Pure;
  }
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call ? roleOfCall(*Call, TLI) : Role::Forbidden;
}

static Reason forbid(const Instruction &I, const TargetLibraryInfo &TLI) {
  if (I.isAtomic() || I.isVolatile())
    return reasonAt(&I, ReasonKind::OrderedMemoryAccess,
                    "it has a volatile or atomic access");
  if (const auto *Call = dyn_cast<CallBase>(&I)) {
    const Function *Callee = Call->getCalledFunction();
    if (Callee && Callee->isIntrinsic() && Call->doesNotAccessMemory())
      return reasonAt(&I, ReasonKind::UnsupportedInstruction,
                      "it uses '" + Callee->getName().str() +
                          (opcodeOf(I, TLI)
                               ? "', whose value depends on the stack frame"
                               : "', which Polly cannot generate"));
    if (callsFastVersion(Call))
      return reasonAt(&I, ReasonKind::OpaqueCall,
                      "it runs the fast version of a function that it calls");
    return reasonAt(&I, ReasonKind::OpaqueCall,
                    Callee ? "it calls '" + readableName(*Callee) +
                                 "', which may have side effects"
                           : "it calls a function that is not known");
  }
  return reasonAt(&I, ReasonKind::UnsupportedInstruction,
                  std::string("it has a '") + I.getOpcodeName() +
                      "' instruction");
}

static Reason forbidType(const Instruction &I) {
  return reasonAt(&I, ReasonKind::UnsupportedType,
                  "it works on vectors, aggregates or very wide numbers");
}

std::optional<Reason> screenEffects(const Instruction &I,
                                    const TargetLibraryInfo &TLI) {
  if (const auto *Store = dyn_cast<StoreInst>(&I);
      Store && Store->getValueOperand()->getType()->isVectorTy() &&
      !isPairOfFields(Store->getValueOperand()->getType()) &&
      !isa<AllocaInst>(getUnderlyingObject(Store->getPointerOperand())))
    return forbidType(I);
  bool IsLasting =
      I.isAtomic() || I.isVolatile() ||
      (isa<CallBase>(I) &&
       (!isa<IntrinsicInst>(I) ||
        cast<IntrinsicInst>(I).getIntrinsicID() == Intrinsic::prefetch));
  if (IsLasting && roleOf(I, TLI) == Role::Forbidden)
    return forbid(I, TLI);
  return std::nullopt;
}

std::optional<Reason> screenBlock(const BasicBlock &Block,
                                  const TargetLibraryInfo &TLI) {
  for (const Instruction &I : Block) {
    Role R = roleOf(I, TLI);
    if (R == Role::Forbidden)
      return forbid(I, TLI);
    auto IsScalar = [](const Value *V) {
      return isScalarType(V->getType()) || V->getType()->isVoidTy() ||
             V->getType()->isLabelTy();
    };
    if (R != Role::Ignored && !isPartOfComplexProduct(I) &&
        (!IsScalar(&I) || !all_of(I.operand_values(), IsScalar)))
      return forbidType(I);
  }
  return std::nullopt;
}

} // namespace polly
