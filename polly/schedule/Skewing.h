//===- Skewing.h - Time tiles and wavefronts --------------------*- C++ -*-===//
//
// Both start from a band of loops that no dependence runs against, which isl's
// scheduler finds by skewing and shifting.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_SCHEDULE_SKEWING_H
#define POLLY_SCHEDULE_SKEWING_H

#include "polly/schedule/Problem.h"

namespace polly {

/// Runs several steps of a stencil on one tile while that is in the cache.
/// \p Task is one cycle of dependences.
std::optional<Proposal> tileTime(Planning &P, const Problem &Task);

/// How many rows a wavefront spans: enough to hide the latency of a recurrence.
constexpr unsigned WavefrontRows = 8;

/// Interleaves rows of two loops that both carry dependences. The result has no
/// cost.
std::optional<Proposal> skewIntoWavefront(Planning &P, const Problem &Task);

} // namespace polly

#endif
