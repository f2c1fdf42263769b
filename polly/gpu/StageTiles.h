//===- StageTiles.h - Coalescing through shared memory ----------*- C++ -*-===//
//
//   kernel thread i {                kernel thread i {
//     for k                            for k_tile step 32
//       y[i] += a[i][k]       =>         all threads: tile = a[i...][k_tile...]
//   }                                    barrier
//                                        for k: y[i] += tile[i][k]
//                                        barrier }
//
// Where each thread walks along a row of its own, the block loads the rows
// together. A transposition is the same, with an axis of the grid for k. Each
// thread keeps the order of its loop.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_GPU_STAGETILES_H
#define POLLY_GPU_STAGETILES_H

#include "polly/loopir/IR.h"

namespace polly::gpu {

void stageTiles(loopir::Program &P);

} // namespace polly::gpu

#endif
