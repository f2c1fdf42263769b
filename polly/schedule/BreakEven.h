//===- BreakEven.h - The sizes at which a plan does not pay -----*- C++ -*-===//
//
// A plan is chosen for large sizes, and a call may have thin or small ones. For
// each extent, each pair of them and all of them together, this finds the
// largest size at which the plan loses while the other extents are large. So
// the guard needs only a few comparisons, such as `m >= 24 && max(n, k) >= 64`.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_SCHEDULE_BREAKEVEN_H
#define POLLY_SCHEDULE_BREAKEVEN_H

#include "polly/schedule/Problem.h"

namespace polly {

/// A condition on the parameters, which is false where \p Root, which takes \p
/// Fast, and its guard are not expected to beat \p Original.
Expr breaksEven(const Planning &P, const Problem &Task,
                const ScheduleNode &Root, const Estimate &Original,
                const Estimate &Fast);

} // namespace polly

#endif
