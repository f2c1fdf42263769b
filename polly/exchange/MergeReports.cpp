#include "polly/exchange/MergeReports.h"

#include "polly/exchange/Phrases.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace polly {

std::vector<NestReport> joinSiblings(ArrayRef<NestReport> Nests) {
  std::vector<NestReport> Joined;
  for (const NestReport &Nest : Nests) {
    NestReport *Last = Joined.empty() ? nullptr : &Joined.back();
    if (!Last || !Last->isOptimized() || !Nest.isOptimized() ||
        std::tie(Last->Function, Last->Region, Last->File, Last->NewLoops) !=
            std::tie(Nest.Function, Nest.Region, Nest.File, Nest.NewLoops))
      Joined.push_back(Nest);
    else
      Last->LastLine = std::max(Last->LastLine, Nest.LastLine);
  }
  return Joined;
}

/// What the copies of one nest have in common.
static std::string keyOf(const NestReport &Nest) {
  if (Nest.File.empty())
    return placeOf(Nest);
  SmallString<128> Path(fullPathOf(Nest.Directory, Nest.File));
  sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
  return formatv("{0}:{1}:{2}", Path, Nest.Line, Nest.Column);
}

Report mergeReports(ArrayRef<Report> Parts, CountersByPlace Counters) {
  Report All;
  std::map<std::string, std::vector<NestReport>> Copies;
  std::map<std::string, size_t> Notices;
  for (const Report &Part : Parts) {
    for (const std::string &Message : Part.Errors)
      All.Errors.push_back(Part.Module + ": " + Message);
    for (const std::string &Message : Part.Notices)
      ++Notices[Message];
    for (NestReport &Nest : joinSiblings(Part.Nests)) {
      if (auto Seen = Counters.extract(placeOf(Nest)))
        Nest.Measured = std::move(Seen.mapped());
      Copies[keyOf(Nest)].push_back(std::move(Nest));
    }
  }
  // A flag that had an effect in one module was not given in vain.
  for (const auto &[Message, Modules] : Notices)
    if (Modules == Parts.size())
      All.Notices.push_back(Message);
  if (!Counters.empty())
    All.Notices.push_back(formatv(
        "the counters of {0} nests fit no report, as if from another build",
        Counters.size()));

  for (const auto &[Key, Own] : Copies) {
    auto Weight = [](const NestReport &Nest) {
      return std::tuple(millisecondsOf(Nest), Nest.isOptimized(),
                        Nest.EstimatedWork);
    };
    NestReport &Main = All.Nests.emplace_back(
        *max_element(Own, [&](const NestReport &A, const NestReport &B) {
          return Weight(A) < Weight(B);
        }));
    Main.Measured.reset();
    for (const NestReport &Nest : Own)
      if (Nest.Measured)
        addTo(Main.Measured ? *Main.Measured : Main.Measured.emplace(),
              *Nest.Measured);
  }
  return All;
}

} // namespace polly
