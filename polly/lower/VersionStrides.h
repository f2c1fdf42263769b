//===- VersionStrides.h - Vector loops for the likely strides ---*- C++ -*-===//
//
// A run-time stride gathers each element of a vector. Where the stride has a
// likely value, the loop gets a version that loads whole vectors:
//
//   for x = 0 to n - 8 step 8               if s == 1 { ... a[x] by 4 ... }
//     ... load <8 x float> a[x] by 4*s  =>  else { ... a[x] by 4*s ... }
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_VERSIONSTRIDES_H
#define POLLY_LOWER_VERSIONSTRIDES_H

#include "polly/loopir/IR.h"

namespace polly {

void versionStrides(loopir::Program &P);

} // namespace polly

#endif
