//===- Splitting.h - Cuts domains into pieces -------------------*- C++ -*-===//
//
// A domain is cut where a condition such as `i != k` leaves a hole in it, and
// where a dependence turns round: at the one iteration that writes what all the
// others read, as in shortest paths. Each piece then gets loops of its own.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_SCHEDULE_SPLITTING_H
#define POLLY_SCHEDULE_SPLITTING_H

#include "polly/schedule/Problem.h"

namespace polly {

/// \p Task is one cycle of dependences. Nothing if there is no cut.
std::optional<Proposal> splitIndexSet(Planning &P, const Problem &Task);

} // namespace polly

#endif
