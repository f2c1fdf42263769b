#include "polly/flags/FlagTable.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace polly {

static const char *absenceOf(Event Missing) {
  switch (Missing) {
  case Event::Nest:
    return "there is no loop";
  case Event::SelectedRegion:
    return "no region has that name";
  case Event::Model:
  case Event::Schedule:
  case Event::Plan:
    return "no nest got that far; -polly-report says why";
  case Event::NarrowedContext:
    return "no region has such a parameter; -polly-print-scops lists them";
  case Event::SchedulerRun:
    return "isl's scheduler serves only nests that are skewed, and none was";
  case Event::Code:
    return "no nest was optimized; -polly-report says why";
  case Event::Tiles:
    return "no loop was tiled, and packed kernels choose their own blocks";
  case Event::Jam:
    return "no loop could be unrolled and jammed";
  case Event::Math:
    return "no nest has a call that could run in vectors on this target";
  case Event::Vectors:
    return "no loop outside a packed kernel runs in vectors";
  case Event::Kernel:
    return "no nest got a packed kernel";
  case Event::Threads:
    return "nothing was found to run in parallel; -polly-report says why";
  case Event::Picture:
    return "no function was drawn";
  case Event::UnknownCache:
    return "the target gives its own cache sizes";
  case Event::Offload:
    return "no nest was offloaded; -polly-report says why";
  case Event::Always:
    break;
  }
  return "";
}

std::vector<std::string> idleFlags(const Options &Opts,
                                   const Events &Happened) {
  // By the end of the sentence.
  MapVector<std::string, std::vector<std::string>,
            std::map<std::string, unsigned>>
      Idle;
  std::map<std::string, bool> Given = Opts.GivenFlags;
  if (Opts.Parallel)
    Given.try_emplace("polly-parallel", true);
  // Whoever writes -polly=false knows that it is off.
  bool IsForgotten =
      !Opts.Enabled && !Given.count("polly") && !Happened.has(Event::Nest);
  for (const auto &[Name, IsOn] : Given) {
    const Flag &F = nearestFlag(Name);
    std::string Cause;
    if (F.IsInert)
      Cause = std::string(" here: ") + F.Help;
    else if (IsForgotten)
      Cause = " without -polly";
    else if (!IsOn || (!Opts.Enabled && !Happened.has(Event::Nest)))
      continue;
    else if (F.After.IsMet && !F.After.IsMet(Opts))
      Cause = std::string(" without ") + F.After.Name;
    else if (!Happened.has(F.Needs))
      Cause = std::string(": ") + absenceOf(F.Needs);
    if (!Cause.empty())
      Idle[Cause].push_back("-" + Name);
  }
  std::vector<std::string> Lines;
  for (const auto &[Cause, Names] : Idle)
    Lines.push_back(join(Names, ", ") + (Names.size() == 1 ? " has" : " have") +
                    " no effect" + Cause);
  return Lines;
}

} // namespace polly
