//===- Blocking.h - Factorizations and solvers, strip by strip --*- C++ -*-===//
//
// In LU, Cholesky or a triangular solve, an update reads what other updates
// wrote, so it is no contraction as a whole. But within a strip of its
// reduction loop, only the outputs near the strip feed back. The far ones,
// which are most, form a contraction of their own.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_SCHEDULE_BLOCKING_H
#define POLLY_SCHEDULE_BLOCKING_H

#include "polly/schedule/Problem.h"

namespace polly {

/// \p Task is one cycle of dependences.
std::optional<Proposal> blockUpdates(Planning &P, const Problem &Task);

} // namespace polly

#endif
