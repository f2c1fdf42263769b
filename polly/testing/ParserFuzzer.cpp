// For libFuzzer. The first byte chooses the parser: J for JSCoP, F for flags,
// and any other for IDX.

#include "polly/Flags.h"
#include "polly/analysis/Legality.h"
#include "polly/exchange/JSCoP.h"
#include "polly/flags/FlagTable.h"
#include "polly/lower/Lower.h"
#include "polly/testing/TextScop.h"
#include "tools/programs/Idx.h"

using namespace polly;

static void importProduct(llvm::StringRef Text) {
  // Small, so that most of the time goes to new inputs.
  constexpr unsigned Operations = 60000;
  TextScop T;
  T.add("i,j", "0 <= i, j < p0", {"c[i,j]", "c[i,j]"});
  T.add("i,j,k", "0 <= i, j, k < p0", {"c[i,j]", "c[i,j]", "a[i,k]", "a[k,j]"});
  T.Model.Statements[0].Number = 0;
  T.Model.Statements[1].Number = 1;
  isl::Budget Limit(T.Isl.get(), Operations);
  Result<Directions> Given =
      importJSCoP(Text, T.Model, {{"n", "m", ""}, {"c", "a"}});
  Result<Plan> Directed =
      Given ? followDirections(T.Model, *Given, Options()) : Given.reason();
  if (Directed && checkLegality(T.Model, Directed->Root))
    static_cast<void>(lowerPlan(T.Model, *Directed, Options()));
}

// NOLINTNEXTLINE(readability-identifier-naming,misc-use-internal-linkage)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  llvm::StringRef Text(reinterpret_cast<const char *>(Data), Size);
  if (Text.consume_front("J"))
    importProduct(Text);
  else if (Text.consume_front("F"))
    llvm::consumeError(parseFlags(splitFlags(Text)).takeError());
  else
    programs::parseIdx(Text, "input").IgnoreError();
  return 0;
}
