//===- PlaceBuffers.h - Registers, stack and one scratch block --*- C++ -*-===//
//
//                                       scratch all bytes 64*ceil(8*n / 64) ...
//   allocate s bytes 8 in stack    =>   allocate s bytes 8 in registers
//   allocate t bytes 8*n in scratch     view t = all[0]
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_PLACEBUFFERS_H
#define POLLY_LOWER_PLACEBUFFERS_H

#include "polly/loopir/IR.h"
#include "polly/model/Permissions.h"

namespace polly {

/// Afterwards the guard makes the program's only allocation that can fail.
void placeBuffers(loopir::Program &P, ScratchKind Source);

} // namespace polly

#endif
