//===- FloatMode.h - A thread's rounding, flushing and traps ----*- C++ -*-===//

#ifndef POLLY_RUNTIME_FLOATMODE_H
#define POLLY_RUNTIME_FLOATMODE_H

#include "polly/builder/Builder.h"

namespace polly {

/// Null on targets other than x86 and AArch64. LLVM's own intrinsic for it
/// would need libm.
llvm::Value *floatMode(Builder &B);
void setFloatMode(Builder &B, llvm::Value *Mode);

/// Whether no floating-point exception traps. A fast version computes values
/// that the source does not, in padding and on both sides of a branch.
llvm::Value *areFloatTrapsOff(Builder &B);
constexpr const char *FloatTrapsOff = "floating-point traps are off";

/// Only for x86.
llvm::Value *roundsToNearest(Builder &B);

} // namespace polly

#endif
