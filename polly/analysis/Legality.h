//===- Legality.h - The last word on a schedule -----------------*- C++ -*-===//
//
// This check shares nothing with the planner but the model. It derives exact
// dependences from the accesses again, and follows them down the schedule.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_ANALYSIS_LEGALITY_H
#define POLLY_ANALYSIS_LEGALITY_H

#include "polly/model/Schedule.h"
#include "polly/support/Reason.h"
#include <set>

namespace polly {

/// The variables of the loops that carry no dependence.
using IndependentLoops = std::set<unsigned>;

/// Succeeds if \p Root runs each instance once and keeps every dependence. With
/// \p FindIndependent, the result lists the loops that threads could share.
Result<IndependentLoops> checkLegality(const Scop &S, const ScheduleNode &Root,
                                       bool FindIndependent = false);

} // namespace polly

#endif
