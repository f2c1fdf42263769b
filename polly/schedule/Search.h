//===- Search.h - Loop orders, distributions and register tiles -*- C++ -*-===//
//
// From the outside in, the search asks each strategy how to run a group of
// statements, and keeps the cheapest answer. Most strategies reason on the
// signs of dependences, so their candidates cost no isl operation.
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
