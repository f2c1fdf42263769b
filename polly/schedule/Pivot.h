//===- Pivot.h - Loops that depend on one of their iterations ---*- C++ -*-===//

#ifndef POLLY_SCHEDULE_PIVOT_H
#define POLLY_SCHEDULE_PIVOT_H

#include "polly/schedule/Problem.h"

namespace polly {

/// For an innermost loop that reads one fixed element and also writes it once,
/// as in shortest paths or Gauss-Jordan elimination. The iterations before and
/// after that one are free of dependences. \p Task is one cycle of dependences.
std::optional<Proposal> splitAtPivot(Planning &P, const Problem &Task);

} // namespace polly

#endif
