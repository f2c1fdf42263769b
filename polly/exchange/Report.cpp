#include "polly/Report.h"

#include "polly/exchange/Phrases.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace polly {

std::string toText(const Report &R) {
  std::string Text;
  std::vector<const NestReport *> Listed = listedNests(R);
  for (const NestReport *Nest : Listed) {
    Text += placeOf(*Nest) + ": " + verdictOf(*Nest) + "\n";
    for (const auto &[Label, Fact] : factsOf(*Nest))
      Text += join_items("", "  ", Label, ": ", Fact, "\n");
  }
  if (Listed.size() < R.Nests.size())
    Text += R.Module + ": " + tallyOf(R) +
            ", which -polly-report-system-headers lists\n";
  return R.Nests.empty() ? R.Module + ": no loops\n" : Text;
}

} // namespace polly
