//===- Planner.h - The schedule for a region --------------------*- C++ -*-===//

#ifndef POLLY_SCHEDULE_PLANNER_H
#define POLLY_SCHEDULE_PLANNER_H

#include "polly/Options.h"
#include "polly/Reason.h"
#include "polly/analysis/Dependences.h"
#include "polly/machine/Target.h"
#include "polly/model/Schedule.h"

namespace polly {

/// A plan that the cost model expects to clearly beat the source order. It has
/// not been checked for legality. \p Dependences are those of the whole
/// statements. \p Trace gets what -polly-debug-only asks for.
Result<Plan> planSchedule(const Scop &S, std::vector<Dependence> Dependences,
                          const Options &Opts, const Target &Machine,
                          std::string *Trace = nullptr);

/// What the cost model expects of the original, on average and at large sizes.
double cyclesPerInstance(const Scop &S, std::vector<Dependence> Dependences,
                         const Options &Opts, const Target &Machine);

} // namespace polly

#endif
