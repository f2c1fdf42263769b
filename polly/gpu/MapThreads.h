//===- MapThreads.h - A thread for each point of a grid ---------*- C++ -*-===//
//
//   kernel {                         kernel block, thread {
//     for i parallel                   let j = j_tile + thread % 64
//       for j parallel        =>       let i = i_tile + 4 * (thread / 64)
//         do Stmt0(i, j) }             do Stmt0(i, j) ... do Stmt0(i + 3, j) }
//
// A thread takes several rows, so that a stencil finds its neighbours in
// registers and more loads are in flight.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_GPU_MAPTHREADS_H
#define POLLY_GPU_MAPTHREADS_H

#include "polly/loopir/IR.h"

namespace polly::gpu {

void mapThreads(loopir::Program &P, bool UsesRegisterTiles);

} // namespace polly::gpu

#endif
