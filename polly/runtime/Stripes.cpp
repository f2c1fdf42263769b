#include "polly/runtime/Stripes.h"

using namespace llvm;

namespace polly {

Value *hashTo(Builder &B, Value *Number, unsigned Bits) {
  constexpr uint64_t GoldenRatio = 0x9e3779b97f4a7c15;
  return B.CreateLShr(B.CreateMul(Number, B.getInt64(GoldenRatio)), 64 - Bits);
}

Value *ownStripe(Builder &B) {
  constexpr unsigned StackBits = 20;
  Value *Stack = B.CreatePtrToInt(B.CreateStackSave(), B.getInt64Ty());
  return hashTo(B, B.CreateLShr(Stack, StackBits), StripeBits);
}

Value *stripeAt(Builder &B, StringRef Name, Value *Number) {
  constexpr int64_t LineBytes = 64;
  Value *All =
      B.zeroedGlobal(Name, ArrayType::get(B.getInt8Ty(), Stripes * LineBytes),
                     Align(LineBytes));
  return B.CreatePtrAdd(
      All, B.CreateMul(B.CreateAnd(Number, Stripes - 1), B.integer(LineBytes)));
}

} // namespace polly
