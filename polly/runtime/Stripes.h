//===- Stripes.h - Memory that a thread mostly has to itself ----*- C++ -*-===//
//
// A JIT may have no thread-local variables, so the stack's address tells
// threads apart.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_RUNTIME_STRIPES_H
#define POLLY_RUNTIME_STRIPES_H

#include "polly/builder/Builder.h"

namespace polly {

constexpr int64_t StripeBits = 6, Stripes = 1 << StripeBits;

/// The upper \p Bits of a hash of \p Number.
llvm::Value *hashTo(Builder &B, llvm::Value *Number, unsigned Bits);

/// The number of the stripe of the current stack.
llvm::Value *ownStripe(Builder &B);

/// A cache line of the module's variable \p Name. \p Number wraps around.
llvm::Value *stripeAt(Builder &B, llvm::StringRef Name, llvm::Value *Number);

} // namespace polly

#endif
