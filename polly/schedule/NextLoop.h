//===- NextLoop.h - The strategy of one more loop around all ----*- C++ -*-===//

#ifndef POLLY_SCHEDULE_NEXTLOOP_H
#define POLLY_SCHEDULE_NEXTLOOP_H

#include "polly/schedule/Strategies.h"

namespace polly {

/// The best of tiles, and of each loop that may come next in each of its forms.
Candidates nextLoop(const Situation &In);

} // namespace polly

#endif
