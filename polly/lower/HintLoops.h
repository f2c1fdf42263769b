//===- HintLoops.h - What LLVM's loop passes may still do -------*- C++ -*-===//
//
//   for i = 0 to n - 1             for i = 0 to n - 1
//     for j = 0 to 3         =>      for j = 0 to 3 hint unroll
//     for k = 0 to n - 1             for k = 0 to n - 1 hint vectorize
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_HINTLOOPS_H
#define POLLY_LOWER_HINTLOOPS_H

#include "polly/loopir/IR.h"
#include "polly/model/Permissions.h"

namespace polly {

/// Leaves innermost loops to LLVM where it can still gain.
void hintLoops(loopir::Program &P, const Permissions &Allowed,
               bool HasSlowGathers);

} // namespace polly

#endif
