//===- Planner.h - The schedule for a GPU -----------------------*- C++ -*-===//
//
//   for t                           for t                      on the host
//     for i                           parallel for i           a kernel
//       for j                  =>       parallel for j
//         b[i][j] = f(a)                  b[i][j] = f(a)
//
// Each cycle of dependences gets its parallel loops outermost, as the grid of a
// kernel. Its other loops run in each thread, in the order of the source.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_GPU_PLANNER_H
#define POLLY_GPU_PLANNER_H

#include "polly/Options.h"
#include "polly/analysis/Dependences.h"
#include "polly/model/Schedule.h"

namespace polly::gpu {

/// The innermost loop of each grid is the one along which accesses coalesce.
/// The plan has not been checked for legality.
Result<Plan> planForDevice(const Scop &S, std::vector<Dependence> Dependences,
                           const Options &Opts);

} // namespace polly::gpu

#endif
