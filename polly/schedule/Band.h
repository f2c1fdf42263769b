//===- Band.h - The one use of isl's scheduler ------------------*- C++ -*-===//

#ifndef POLLY_SCHEDULE_BAND_H
#define POLLY_SCHEDULE_BAND_H

#include "polly/schedule/Problem.h"
#include "llvm/ADT/StringRef.h"

namespace polly {

/// For each loop of a band, the position of each statement in it.
using Band = std::vector<std::map<unsigned, isl::PwAff>>;

/// The outermost permutable band that isl's scheduler finds for the loops of
/// \p Task that are still free.
Band findPermutableBand(Planning &P, const Problem &Task);

/// Sets an option such as `--schedule-max-coefficient=4`. False if isl's
/// scheduler has no such option.
bool applySchedulerOption(isl_ctx *Ctx, llvm::StringRef Text);

} // namespace polly

#endif
