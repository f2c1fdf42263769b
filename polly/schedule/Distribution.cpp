#include "polly/schedule/Distribution.h"

using namespace llvm;

namespace polly {

static SmallVector<Group, 8>
joinWhile(ArrayRef<Group> Parts, function_ref<bool(Group, Group)> Belongs) {
  SmallVector<Group, 8> Joined;
  for (Group Part : Parts) {
    if (!Joined.empty() && Belongs(Joined.back(), Part))
      Joined.back() |= Part;
    else
      Joined.push_back(Part);
  }
  return Joined;
}

Candidates separateNests(const Situation &In) {
  SmallVector<Group, 8> Nests =
      joinWhile(In.Cycles, [&](Group Last, Group Next) {
        return In.Search.commonTo(Last | Next, In.Nest.Path) != 0 ||
               In.Search.haveSameLoops(Last | Next);
      });
  if (Nests.size() == 1)
    return {};
  return {{"separate nests", In.Search.planEach(In.Nest, Nests),
           "they share no loop"}};
}

Candidates distribute(const Situation &In) {
  Searcher &Search = In.Search;
  const Options &Opts = Search.P.Opts;
  if (In.Cycles.size() == 1 ||
      Search.commonTo(In.Nest.Members, In.Nest.Path) == 0)
    return {};
  Candidate Apart{"loops for each cycle", Search.planEach(In.Nest, In.Cycles)};
  if (hasKernel(Apart.Plan))
    Apart.Settles = "shared loops would cost it its kernel";
  Apart.IsAsked = Opts.Fuse == Fusion::Min;
  if (Apart.Settles || Apart.IsAsked)
    return {Apart};
  Apart.Plan.Cycles *= ComplexityPenalty;
  Candidates All{Apart};
  SmallVector<Group, 8> Bodies =
      joinWhile(In.Cycles, [&](Group Last, Group Next) {
        return Search.haveSameLoops(Last | Next);
      });
  if (Bodies.size() > 1 && Bodies.size() < In.Cycles.size() &&
      !Search.isOverBudget())
    All.push_back({"loops for each body", Search.planEach(In.Nest, Bodies)});
  if (Opts.MaximizeBands && Opts.Fuse != Fusion::Max && Bodies.size() > 1)
    for (Candidate &Own : All)
      Own.Settles = "the options ask for deep bands";
  return All;
}

} // namespace polly
