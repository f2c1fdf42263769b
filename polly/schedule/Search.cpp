#include "polly/schedule/Search.h"

#include "polly/schedule/Searcher.h"

namespace polly {

Proposal search(Planning &P, const Problem &Task) {
  // The sketch points into the search.
  Searcher Finder(P, Task, /*AsWritten=*/false);
  Sketch Best = Finder.run();
  if (!Best.isValid())
    return {{}, HUGE_VAL};
  return {realize(P, Task, Best), Best.Cycles};
}

double originalCycles(Planning &P, const Problem &Task) {
  return Searcher(P, Task, /*AsWritten=*/true).run().Cycles;
}

} // namespace polly
