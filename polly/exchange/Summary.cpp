#include "polly/exchange/Summary.h"

#include "polly/exchange/Phrases.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace polly {

static void addTo(RunCounters &Sum, const RunCounters &More) {
  Sum.FastCalls += More.FastCalls;
  Sum.OriginalCalls += More.OriginalCalls;
  Sum.FastMilliseconds += More.FastMilliseconds;
  Sum.OriginalMilliseconds += More.OriginalMilliseconds;
  for (const auto &Failure : More.Failures) {
    auto Same = find_if(Sum.Failures, [&](const auto &Known) {
      return Known.first == Failure.first;
    });
    if (Same == Sum.Failures.end())
      Sum.Failures.push_back(Failure);
    else
      Same->second += Failure.second;
  }
  append_range(Sum.Measurements, More.Measurements);
  sort(Sum.Failures, [](const auto &A, const auto &B) {
    return std::tie(B.second, A.first) < std::tie(A.second, B.first);
  });
}

bool readCounters(StringRef Log, CountersByPlace &Counters) {
  // The program's locale may have a decimal comma.
  Regex Time("^(fast version|original|left alone): ([0-9]+) calls, "
             "([0-9]+)[.,]([0-9]{3}) ms$"),
      Failure("^([0-9]+) calls failed on: (.*)$"),
      Math("^[0-9]+ calls (ran|left) '");
  auto Number = [](StringRef Digits) {
    uint64_t Value = 0;
    return to_integer(Digits, Value, 10) ? Value : 0;
  };
  bool Found = false;
  StringRef Place;
  for (StringRef Line : split(Log, '\n')) {
    SmallVector<StringRef, 5> Parts;
    RunCounters More;
    Line = Line.trim();
    if (Line.contains("polly: ")) {
      Place = Line.split("polly: ").second;
      continue;
    }
    if (Place.empty())
      continue;
    if (Time.match(Line, &Parts)) {
      bool IsFast = Parts[1] == "fast version";
      (IsFast ? More.FastCalls : More.OriginalCalls) = Number(Parts[2]);
      (IsFast ? More.FastMilliseconds : More.OriginalMilliseconds) =
          static_cast<double>(1000 * Number(Parts[3]) + Number(Parts[4])) /
          1000;
    } else if (Failure.match(Line, &Parts)) {
      More.Failures.emplace_back(Parts[2], Number(Parts[1]));
    } else if (Line.starts_with("measured at ") || Math.match(Line)) {
      More.Measurements.push_back(Line.str());
    } else {
      continue;
    }
    addTo(Counters[Place.str()], More);
    Found = true;
  }
  return Found;
}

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
  SmallString<128> Path(sys::path::is_absolute(Nest.File) ? ""
                                                          : Nest.Directory);
  sys::path::append(Path, Nest.File);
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

/// The verdict, and the facts that say what to do.
static std::string entryFor(const NestReport &Nest, double Total) {
  std::string Place = placeOf(Nest);
  // Without the parameters of a C++ function, and the folder.
  Place = Place.substr(0, Place.find('(', Place.find(": in ") + 6));
  Place.erase(0, sys::path::parent_path(Nest.File).size() +
                     sys::path::has_parent_path(Nest.File));
  std::string Text;
  if (Total > 0)
    Text = formatv("{0,3:F0}% {1,8:F1} ms  ",
                   100 * millisecondsOf(Nest) / Total, millisecondsOf(Nest));
  Text += Place + ": " + verdictOf(Nest) + "\n";
  StringRef Last;
  for (const auto &[Label, Fact] : factsOf(Nest))
    for (StringRef Wanted : {"guard failed", "advice", "limited by"})
      if (Label == Wanted && std::exchange(Last, Wanted) != Wanted)
        Text += join_items("", "     ", Label, ": ", Fact, "\n");
  return Text;
}

static size_t rowsOf(StringRef Text) {
  constexpr size_t Columns = 120;
  size_t Rows = 0;
  for (StringRef Line : split(Text, '\n'))
    Rows += divideCeil(Line.size(), Columns);
  return Rows;
}

std::string toSummary(const Report &R, unsigned Count) {
  constexpr size_t ScreenRows = 24, FewestNests = 3;
  std::vector<const NestReport *> Listed = listedNests(R);
  double Total = 0;
  for (const NestReport &Nest : R.Nests)
    Total += millisecondsOf(Nest);
  std::string Text = R.Module + ": " + tallyOf(R) + ".\n";
  for (const std::string &Message :
       concat<const std::string>(R.Errors, R.Notices))
    Text += "warning: " + Message + "\n";
  if (!Listed.empty())
    Text +=
        Total > 0
            ? formatv("By measured time, of {0:F1} ms in nests:\n", Total).str()
            : "By estimated work, as there are no counters:\n";
  size_t Shown = 0;
  double Rest = Total;
  for (; Shown < Listed.size(); ++Shown) {
    std::string Entry = entryFor(*Listed[Shown], Total);
    bool IsIdle = Total > 0 && !Listed[Shown]->Measured;
    if (Count ? Shown == Count
              : IsIdle || (Shown >= FewestNests &&
                           rowsOf(Text + Entry) >= ScreenRows - 1))
      break;
    Text += Entry;
    Rest -= millisecondsOf(*Listed[Shown]);
  }
  if (Shown == Listed.size())
    return Text;
  std::string Share = Total > 0 ? formatv(", with {0:F0}% of the time",
                                          100 * std::abs(Rest) / Total)
                                      .str()
                                : "";
  return Text + formatv("{0} more{1}. --all lists each nest in full.\n",
                        Listed.size() - Shown, Share)
                    .str();
}

} // namespace polly
