//===- FormKernels.h - Which loops run on the GPU ---------------*- C++ -*-===//
//
//   for t                            for t
//     do Stmt0                         kernel { do Stmt0 }
//     for i parallel          =>       kernel { for i parallel
//       do Stmt1                                  do Stmt1 }
//
// The host keeps only the loops and branches that have parallel work inside.
// Each kernel has one thread, until a later pass gives it more.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_GPU_FORMKERNELS_H
#define POLLY_GPU_FORMKERNELS_H

#include "polly/loopir/IR.h"

namespace polly::gpu {

void formKernels(loopir::Program &P);

} // namespace polly::gpu

#endif
