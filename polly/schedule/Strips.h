//===- Strips.h - Temporaries for a strip, not for a nest -------*- C++ -*-===//

#ifndef POLLY_SCHEDULE_STRIPS_H
#define POLLY_SCHEDULE_STRIPS_H

#include "polly/schedule/Problem.h"

namespace polly {

/// Where the nests of \p Root come from one loop of the source and hand each
/// other a matrix of scalars, runs them strip by strip of that loop. The strips
/// keep the source's order, so that is always legal.
void boundTemporaries(Planning &P, ScheduleNode &Root);

} // namespace polly

#endif
