//===- Versions.h - Plans under assumptions ---------------------*- C++ -*-===//
//
// The search takes sizes to be large, but the rows of an interleaved array are
// often short. An assumption is a set of values of the parameters, which gets a
// schedule of its own.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_SCHEDULE_VERSIONS_H
#define POLLY_SCHEDULE_VERSIONS_H

#include "polly/schedule/Problem.h"

namespace polly {

/// Whether its two inner loops seem to go through whole rows in order, or read
/// the same row each time; and whether any access does the latter.
bool walksWholeRows(const Scop &S, const PieceProfile &Profile);
bool repeatsRow(const PieceProfile &Profile);

/// \p General, with a version for each assumption that allows a better plan.
/// They are also made if there is no plan for large sizes. Nothing if there is
/// none.
std::optional<Plan> withVersions(Planning &P, const Problem &Task,
                                 const Plan *General);

} // namespace polly

#endif
