//===- UnrollAndJam.h - Copies of each instance, side by side ---*- C++ -*-===//
//
//   jam copy below 2                  for k = 0 to n - 1
//     for k = 0 to n - 1        =>      do Stmt0(i, k)
//       do Stmt0(i + copy, k)           do Stmt0(i + 1, k)
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_UNROLLANDJAM_H
#define POLLY_LOWER_UNROLLANDJAM_H

#include "polly/loopir/IR.h"

namespace polly {

/// Replaces each Jam.
void unrollAndJam(loopir::Program &P);

} // namespace polly

#endif
