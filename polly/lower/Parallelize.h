//===- Parallelize.h - Sharing loops among workers --------------*- C++ -*-===//
//
//   for i = 0 to n - 1 parallel        launch worker of workers when n >= 65536
//                                 =>     let share = ceil(n / workers)
//                                        for chunk = share*worker to n - 1 step
//                                        ...
//                                          for i = chunk to min(chunk + share,
//                                          n) - 1
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_PARALLELIZE_H
#define POLLY_LOWER_PARALLELIZE_H

#include "polly/Options.h"
#include "polly/loopir/IR.h"

namespace polly {

/// Puts each parallel loop and contraction into a Launch.
void parallelize(loopir::Program &P, const Options &Opts);

} // namespace polly

#endif
