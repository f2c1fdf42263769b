//===- Strategies.h - The ways to run a subnest -----------------*- C++ -*-===//

#ifndef POLLY_SCHEDULE_STRATEGIES_H
#define POLLY_SCHEDULE_STRATEGIES_H

#include "polly/schedule/Choice.h"
#include "polly/schedule/Searcher.h"

namespace polly {

struct Situation {
  Searcher &Search;
  const Subnest &Nest;
  /// Its cycles of dependences, in a legal order.
  llvm::ArrayRef<Group> Cycles;
  /// The best candidate of the earlier strategies, for pruning.
  const Sketch &Best;
};

/// Returns no candidate if it does not apply.
using Strategy = Candidates (*)(const Situation &);

/// In the order in which they are asked.
llvm::ArrayRef<Strategy> strategies(bool AsWritten);

} // namespace polly

#endif
