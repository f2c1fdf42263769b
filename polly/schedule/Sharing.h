//===- Sharing.h - The loops that threads share -----------------*- C++ -*-===//

#ifndef POLLY_SCHEDULE_SHARING_H
#define POLLY_SCHEDULE_SHARING_H

#include "polly/Options.h"
#include "polly/Reason.h"
#include "polly/model/Schedule.h"

namespace polly {

/// If the options ask for threads, marks the outermost loops and kernels that
/// they can share. Returns whether there is one.
Result<bool> shareAmongThreads(const Scop &S, ScheduleNode &Root,
                               const Options &Opts);

} // namespace polly

#endif
