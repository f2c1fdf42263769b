//===- PromoteSums.h - Keeping a loop's sums in registers -------*- C++ -*-===//
//
// LLVM cannot tell that two rows of one array are apart, so it would keep these
// sums in memory:
//
//   for k                            s0 = c[i, j]; s1 = c[i + 1, j]
//     c[i, j] += ...         =>      for k: s0 += ...; s1 += ...
//     c[i + 1, j] += ...             c[i, j] = s0; c[i + 1, j] = s1
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_PROMOTESUMS_H
#define POLLY_LOWER_PROMOTESUMS_H

#include "polly/loopir/IR.h"

namespace polly {

/// Takes each buffer that an innermost loop updates only at fixed places.
void promoteSums(loopir::Program &P);

} // namespace polly

#endif
