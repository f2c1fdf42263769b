//===- Search.h - Loop orders, distributions and register tiles -*- C++ -*-===//
//
// From the outside in, the search either distributes a group of statements or
// picks the next loop around all of it: plain, tiled, jammed or in vectors. It
// reasons on the signs of dependences, so a candidate costs no isl operation.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_SCHEDULE_SEARCH_H
#define POLLY_SCHEDULE_SEARCH_H

#include "polly/schedule/Problem.h"

namespace polly {

/// The cheapest schedule that a bounded search finds.
Proposal search(Planning &P, const Problem &Task);

/// The cycles of the code as written, after LLVM's own loop passes.
double originalCycles(Planning &P, const Problem &Task);

} // namespace polly

#endif
