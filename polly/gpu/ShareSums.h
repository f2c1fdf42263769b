//===- ShareSums.h - A block for each sum -----------------------*- C++ -*-===//
//
//   kernel {                         kernel block i, thread {
//     for i parallel                   for k = thread to n - 1 step 256
//       for k                 =>         part += a[i][k]
//         y[i] += a[i][k] }            the parts are added up in shared memory
//                                      if thread == 0: y[i] += their sum }
//
// Only for a sum, a minimum or a maximum that the IR allows to be reordered.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_GPU_SHARESUMS_H
#define POLLY_GPU_SHARESUMS_H

#include "polly/loopir/IR.h"

namespace polly::gpu {

/// Whether \p S is loops around nothing but one such sum.
bool isSharedSum(const loopir::Stmt &S);

void shareSums(loopir::Program &P);

} // namespace polly::gpu

#endif
