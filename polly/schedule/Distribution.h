//===- Distribution.h - Strategies that run parts one after another -------===//

#ifndef POLLY_SCHEDULE_DISTRIBUTION_H
#define POLLY_SCHEDULE_DISTRIBUTION_H

#include "polly/schedule/Strategies.h"

namespace polly {

/// For statements that share no loop.
Candidates separateNests(const Situation &In);

/// Gives each cycle of dependences, or each body, loops of its own.
Candidates distribute(const Situation &In);

} // namespace polly

#endif
