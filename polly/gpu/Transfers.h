//===- Transfers.h - Arrays on the GPU, and their copies --------*- C++ -*-===//
//
//   kernel { b[i] = f(a[i]) }   =>   copy a_mirror from a, and on to the GPU
//                                    kernel { b_device[i] = f(a_device[i]) }
//                                    copy b_mirror from the GPU
//                                    commit { copy b from b_mirror }
//
// On the GPU an array is the dense box around its footprint, whatever its
// strides on the host. The mirror is the same in the host's memory.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_GPU_TRANSFERS_H
#define POLLY_GPU_TRANSFERS_H

#include "polly/gpu/Footprints.h"
#include "polly/loopir/IR.h"

namespace polly::gpu {

/// Also gives the temporaries that no thread can hold a place on the GPU.
std::optional<Reason> addTransfers(loopir::Program &P, const Scop &S,
                                   const Footprints &Arrays);

} // namespace polly::gpu

#endif
