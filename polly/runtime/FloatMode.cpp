#include "polly/runtime/FloatMode.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polly {

/// Code for a kernel may not touch the floating-point unit.
static bool lacksFloatUnit(const Function &F) {
  StringRef Features = F.getFnAttribute("target-features").getValueAsString();
  return F.getFnAttribute("use-soft-float").getValueAsBool() ||
         any_of(split(Features, ','), [](StringRef Feature) {
           return is_contained({"-sse", "-fp-armv8", "+soft-float"}, Feature);
         });
}

Value *floatMode(Builder &B) {
  const Triple &Machine = B.module().getTargetTriple();
  if (lacksFloatUnit(*B.GetInsertBlock()->getParent()))
    return nullptr;
  if (Machine.isAArch64())
    return B.CreateIntrinsic(Intrinsic::aarch64_get_fpcr, {});
  if (!Machine.isX86())
    return nullptr;
  Value *Mode = B.local(B.getInt32Ty());
  B.CreateIntrinsic(Intrinsic::x86_sse_stmxcsr, {Mode});
  return B.CreateLoad(B.getInt32Ty(), Mode);
}

void setFloatMode(Builder &B, Value *Mode) {
  if (B.module().getTargetTriple().isAArch64()) {
    B.CreateIntrinsic(Intrinsic::aarch64_set_fpcr, {Mode});
    return;
  }
  Value *Place = B.local(Mode->getType());
  B.CreateStore(Mode, Place);
  B.CreateIntrinsic(Intrinsic::x86_sse_ldmxcsr, {Place});
}

Value *areFloatTrapsOff(Builder &B) {
  // MXCSR has a bit for each exception that is masked, and FPCR for each that
  // is not.
  constexpr uint64_t X86Masks = 0x1f80, AArch64Enables = 0x9f00;
  Value *Mode = floatMode(B);
  if (!Mode)
    return B.getTrue();
  return B.CreateIsNull(B.module().getTargetTriple().isAArch64()
                            ? B.CreateAnd(Mode, AArch64Enables)
                            : B.CreateAnd(B.CreateNot(Mode), X86Masks));
}

Value *roundsToNearest(Builder &B) {
  constexpr uint64_t Direction = 0x6000;
  Value *Mode = floatMode(B);
  return Mode ? B.CreateIsNull(B.CreateAnd(Mode, Direction)) : B.getFalse();
}

} // namespace polly
