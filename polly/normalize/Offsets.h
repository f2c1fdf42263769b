//===- Offsets.h - Dependences that need a negative offset ------*- C++ -*-===//

#ifndef POLLY_NORMALIZE_OFFSETS_H
#define POLLY_NORMALIZE_OFFSETS_H

#include "polly/analysis/Dependences.h"

namespace polly {

/// In `for (w = n; w >= k; w--) a[w] = f(a[w - k])`, only a negative `k` makes
/// a recurrence. Has the guard rule such values out, and returns whether it
/// did.
bool assumeOffsetsNotNegative(Scop &S, llvm::ArrayRef<Dependence> Dependences);

} // namespace polly

#endif
