//===- Fusion.h - Nests that stream the same data ---------------*- C++ -*-===//

#ifndef POLLY_SCHEDULE_FUSION_H
#define POLLY_SCHEDULE_FUSION_H

#include "polly/schedule/Problem.h"

namespace polly {

/// Runs the sibling nests of \p Plan that walk the same large array a few
/// rows at a time, so that the later ones find it in the cache. Their inner
/// loops stay apart. The pieces of \p Task are the whole statements.
Proposal fuseNests(Planning &P, const Problem &Task, Proposal Plan);

} // namespace polly

#endif
