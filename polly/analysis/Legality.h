//===- Legality.h - The last word on a schedule -----------------*- C++ -*-===//
//
// This check shares nothing with the planner but the model. It derives exact
// dependences from the accesses again, and follows them down the schedule.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_ANALYSIS_LEGALITY_H
#define POLLY_ANALYSIS_LEGALITY_H

#include "polly/Reason.h"
#include "polly/model/Schedule.h"
#include <set>

namespace polly {

/// The variables of the loops that carry no dependence.
using IndependentLoops = std::set<unsigned>;

/// Two instances, by statement, whose order a schedule does not keep.
struct Violation {
  unsigned Source = NoIndex, Target = NoIndex, Array = NoIndex;
  std::vector<int64_t> SourceInstance, TargetInstance;
  /// By variable.
  std::map<unsigned, int64_t> Parameters;
};

/// Succeeds if \p Root runs each instance once and keeps every dependence. With
/// \p FindIndependent, the result lists the loops that threads could share.
Result<IndependentLoops> checkLegality(const Scop &S, const ScheduleNode &Root,
                                       bool FindIndependent = false,
                                       Violation *Broken = nullptr);

} // namespace polly

#endif
