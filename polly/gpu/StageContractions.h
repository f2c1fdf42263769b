//===- StageContractions.h - Matrix products on a GPU -----------*- C++ -*-===//
//
// A block of 16 x 16 threads computes a tile of C, of which each thread keeps
// 8 x 8 or 4 x 4 elements in registers. The operands pass through shared
// memory, a few steps at a time, in two halves:
//
//   for each group of steps
//     fetch the next group from global memory into registers
//     update the sums from one half
//     put what was fetched into the other half
//     barrier
//
// Sums start from C and take their steps in order, and no padding is added to
// them, so results are bit-identical.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_GPU_STAGECONTRACTIONS_H
#define POLLY_GPU_STAGECONTRACTIONS_H

#include "polly/loopir/IR.h"

namespace polly::gpu {

void stageContractions(loopir::Program &P);

} // namespace polly::gpu

#endif
