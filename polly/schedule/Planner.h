//===- Planner.h - The schedule for a region --------------------*- C++ -*-===//

#ifndef POLLY_SCHEDULE_PLANNER_H
#define POLLY_SCHEDULE_PLANNER_H

#include "polly/Options.h"
#include "polly/Reason.h"
#include "polly/analysis/Dependences.h"
#include "polly/machine/Target.h"
#include "polly/model/Schedule.h"

namespace polly {

/// The best plan that the search finds, if that may beat the source order. It
/// has not been checked for legality, or costed as it would run. \p Dependences
/// are those of the whole statements. \p Trace gets what -polly-debug-only asks
/// for.
Result<Plan> planSchedule(const Scop &S, std::vector<Dependence> Dependences,
                          const Options &Opts, const Target &Machine,
                          std::string *Trace = nullptr);

/// The verdict on a region whose best plan is estimated at \p Gain.
Reason noFasterOrder(const Scop &S, llvm::ArrayRef<Dependence> Dependences,
                     double Gain);

/// What the cost model expects of the original, on average and at large sizes.
double cyclesPerInstance(const Scop &S, std::vector<Dependence> Dependences,
                         const Options &Opts, const Target &Machine);

} // namespace polly

#endif
