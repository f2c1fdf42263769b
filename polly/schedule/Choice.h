//===- Choice.h - The one place that picks among candidates -----*- C++ -*-===//

#ifndef POLLY_SCHEDULE_CHOICE_H
#define POLLY_SCHEDULE_CHOICE_H

#include "polly/schedule/Sketch.h"

namespace polly {

struct Candidate {
  /// For the user to read.
  std::string Name;
  /// Invalid if the idea turned out to break a dependence.
  Sketch Plan;
  /// If set, why nothing else needs to be tried once this has won.
  const char *Settles = nullptr;
  /// Whether the options ask for it, so that it wins at any cost.
  bool IsAsked = false;
};

using Candidates = llvm::SmallVector<Candidate, 2>;

/// Keeps the cheapest candidate, and of equal ones the first.
class Choice {
public:
  /// \p Trace, if not null, gets each candidate and why it lost.
  explicit Choice(std::string *Trace) : Trace(Trace) {}

  void offer(Candidate Next);
  const Sketch &best() const { return Best.Plan; }
  bool isSettled() const { return Best.Settles || Best.IsAsked; }
  /// The winner. \p Subject says, for the trace, what the choice was about.
  Candidate finish(llvm::function_ref<std::string()> Subject);

private:
  std::string *Trace;
  Candidate Best;
  /// Only for the trace: names and cycles.
  std::vector<std::pair<std::string, double>> Seen;
};

} // namespace polly

#endif
