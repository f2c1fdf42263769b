#include "polly/support/Verify.h"

#include "polly/Options.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/ErrorHandling.h"
#include <cstdlib>

namespace polly {

bool verifies(const Options &Opts) {
  return Opts.VerifyFunctions ||
         llvm::StringRef(std::getenv("POLLY_VERIFY")) == "1";
}

void checkForBug(const Reason &Why, const Options &Opts) {
  if ((Why.Kind == ReasonKind::IllegalSchedule ||
       Why.Kind == ReasonKind::InvalidCode) &&
      verifies(Opts))
    llvm::reportFatalInternalError("polly: " + llvm::Twine(Why.Message));
}

} // namespace polly
