#include "polly/extract/Screen.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include <cerrno>

using namespace llvm;

namespace polly {

Reason reasonAt(const Instruction *Cause, ReasonKind Kind,
                std::string Message) {
  unsigned Line =
      Cause && Cause->getDebugLoc() ? Cause->getDebugLoc().getLine() : 0;
  return {Kind, std::move(Message), Line, Cause};
}

bool isScalarType(const Type *T) {
  if (T->isIntegerTy())
    return T->getIntegerBitWidth() <= 64;
  if (T->isPointerTy())
    return T->getPointerAddressSpace() == 0;
  return T->isHalfTy() || T->isBFloatTy() || T->isFloatTy() || T->isDoubleTy();
}

static LibFunc libraryFunction(const CallBase &Call,
                               const TargetLibraryInfo &TLI) {
  LibFunc Known = NotLibFunc;
  return TLI.getLibFunc(Call, Known) && TLI.has(Known) ? Known : NotLibFunc;
}

bool isLibraryRoot(const Instruction &I, const TargetLibraryInfo &TLI) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && is_contained({LibFunc_sqrt, LibFunc_sqrtf},
                              libraryFunction(*Call, TLI));
}

int onlyErrnoValue(const Instruction &I, const TargetLibraryInfo &TLI) {
  switch (libraryFunction(cast<CallBase>(I), TLI)) {
  case LibFunc_sqrt:
  case LibFunc_sqrtf:
  case LibFunc_sin:
  case LibFunc_sinf:
  case LibFunc_cos:
  case LibFunc_cosf:
    return EDOM;
  case LibFunc_exp:
  case LibFunc_expf:
  case LibFunc_exp2:
  case LibFunc_exp2f:
  case LibFunc_tanh:
  case LibFunc_tanhf:
    return ERANGE;
  default:
    return 0;
  }
}

static Role roleOfCall(const CallInst &Call, const TargetLibraryInfo &TLI) {
  if (isa<AssumeInst, NoAliasScopeDeclInst, LifetimeIntrinsic>(Call))
    return Role::Ignored;
  if (const auto *Sweep = dyn_cast<MemIntrinsic>(&Call))
    return Sweep->isVolatile() || !isa<MemSetInst, MemTransferInst>(Sweep)
               ? Role::Forbidden
               : Role::Sweep;
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || Call.isConvergent() || Call.isStrictFP() ||
      Call.hasOperandBundles() || Call.isMustTailCall() ||
      Call.cannotDuplicate())
    return Role::Forbidden;
  LibFunc Known = libraryFunction(Call, TLI);
  if (Known == LibFunc_malloc || Known == LibFunc_free)
    return Role::Allocation;
  // XLA declares its math functions without attributes, and defines them later.
  if (Callee->isDeclaration() && Callee->getName().starts_with("xla.") &&
      Call.getType()->isFloatingPointTy() &&
      all_of(Call.args(),
             [](const Use &U) { return U->getType()->isFloatingPointTy(); }))
    return Role::Pure;
  // These are known even before LLVM has given their declarations attributes.
  if (onlyErrnoValue(Call, TLI) != 0)
    return Call.doesNotAccessMemory() ? Role::Pure : Role::SetsErrno;
  if (!Call.doesNotThrow() || !Call.willReturn() || Call.getType()->isVoidTy())
    return Role::Forbidden;
  if (Call.doesNotAccessMemory())
    return Role::Pure;
  MemoryEffects Effects = Call.getMemoryEffects();
  bool IsMath = Known != NotLibFunc && Call.getType()->isFloatingPointTy() &&
                none_of(Call.args(), [](const Use &U) {
                  return U->getType()->isPointerTy();
                });
  return Effects.onlyWritesMemory() &&
                 (IsMath || Effects.onlyAccessesErrnoMem())
             ? Role::SetsErrno
             : Role::Forbidden;
}

Role roleOf(const Instruction &I, const TargetLibraryInfo &TLI) {
  if (const auto *Call = dyn_cast<CallInst>(&I))
    return roleOfCall(*Call, TLI);
  if (isa<LoadInst, StoreInst>(I))
    return I.isAtomic() || I.isVolatile() ? Role::Forbidden : Role::Access;
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
             GetElementPtrInst, FreezeInst, PHINode, BranchInst>(I)
             ? Role::Pure
             : Role::Forbidden;
}

static Reason forbid(const Instruction &I) {
  if (I.isAtomic() || I.isVolatile())
    return reasonAt(&I, ReasonKind::OrderedMemoryAccess,
                    "it has a volatile or atomic access");
  if (const auto *Call = dyn_cast<CallBase>(&I)) {
    const Function *Callee = Call->getCalledFunction();
    return reasonAt(&I, ReasonKind::OpaqueCall,
                    Callee ? "it calls '" + Callee->getName().str() +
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
      !isa<AllocaInst>(getUnderlyingObject(Store->getPointerOperand())))
    return forbidType(I);
  bool IsLasting =
      I.isAtomic() || I.isVolatile() ||
      (isa<CallBase>(I) &&
       (!isa<IntrinsicInst>(I) ||
        cast<IntrinsicInst>(I).getIntrinsicID() == Intrinsic::prefetch));
  if (IsLasting && roleOf(I, TLI) == Role::Forbidden)
    return forbid(I);
  return std::nullopt;
}

std::optional<Reason> screenBlock(const BasicBlock &Block,
                                  const TargetLibraryInfo &TLI) {
  for (const Instruction &I : Block) {
    Role R = roleOf(I, TLI);
    if (R == Role::Forbidden)
      return forbid(I);
    auto IsScalar = [](const Value *V) {
      return isScalarType(V->getType()) || V->getType()->isVoidTy() ||
             V->getType()->isLabelTy();
    };
    if (R != Role::Ignored &&
        (!IsScalar(&I) || !all_of(I.operand_values(), IsScalar)))
      return forbidType(I);
  }
  return std::nullopt;
}

} // namespace polly
