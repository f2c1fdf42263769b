//===- SmallExtents.h - Versions for a few channels -------------*- C++ -*-===//
//
// In `for p: for c < channels: sums[c] += a[p*channels + c]`, the inner loop
// often has 1 to 4 iterations. With that number known, it is unrolled and its
// sums stay in registers.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_SCHEDULE_SMALLEXTENTS_H
#define POLLY_SCHEDULE_SMALLEXTENTS_H

#include "polly/schedule/Problem.h"

namespace polly {

/// \p General with such versions, which are also made if there is no plan for
/// large sizes. Nothing if the region is not of that kind.
std::optional<Plan> withSmallVersions(Planning &P, const Problem &Task,
                                      const Plan *General);

} // namespace polly

#endif
