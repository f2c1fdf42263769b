#include "polly/exchange/Summary.h"

#include "polly/exchange/Phrases.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace polly {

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
