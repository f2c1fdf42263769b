//===- Wavefronts.h - A recurrence in two dimensions, in lanes --*- C++ -*-===//

#ifndef POLLY_SCHEDULE_WAVEFRONTS_H
#define POLLY_SCHEDULE_WAVEFRONTS_H

#include "polly/schedule/Problem.h"

namespace polly {

/// For a loop over rows around one over columns, such as an alignment. The rows
/// may have statements of their own before and after their columns.
std::optional<Proposal> planWavefront(Planning &P, const Problem &Task);

} // namespace polly

#endif
