//===- LiftBarriers.h - Barriers under no condition -------------*- C++ -*-===//
//
//   if c {                           if c { A }
//     A                              for k = 0 to (c && n >= 0 ? n : 0) {
//     for k = 0 to n {        =>       if c && n >= 0 { B }
//       B                              barrier }
//       barrier } }
//
// OpenCL allows a barrier under a condition on which all threads agree, but
// PoCL miscompiles it. Afterwards each loop with a barrier runs at least once.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_GPU_LIFTBARRIERS_H
#define POLLY_GPU_LIFTBARRIERS_H

#include "polly/loopir/IR.h"

namespace polly::gpu {

void liftBarriers(loopir::Program &P);

} // namespace polly::gpu

#endif
