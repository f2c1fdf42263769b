//===- NeededGain.h - How clearly a plan must win ---------------*- C++ -*-===//

#ifndef POLLY_SCHEDULE_NEEDEDGAIN_H
#define POLLY_SCHEDULE_NEEDEDGAIN_H

#include "polly/schedule/Problem.h"

namespace polly {

/// The cost model is rough, so a smaller gain may well be a loss.
constexpr double ClearGain = 1.2;

/// The further a plan is from the source, the less the errors of their
/// estimates cancel.
double neededGain(const Planning &P, const ScheduleNode &Root);

} // namespace polly

#endif
