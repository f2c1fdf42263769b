#include "polly/driver/LockstepStage.h"

#include "polly/driver/Restrictions.h"
#include "polly/exchange/Phrases.h"
#include "polly/lockstep/Lockstep.h"
#include "polly/support/Verify.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace polly {

Result<NewFunctions> runInLockstep(const Job &J, const Loop &L) {
  Permissions Allowed;
  withholdPermissions(J, Allowed);
  if (!Allowed.Vectors || any_of(L.getLoopsInPreorder(), [&](const Loop *Own) {
        return forbidsUnrolling(*Own) ||
               ((Own == &L || Own->isInnermost()) && forbidsVectors(*Own));
      }))
    return Reason{ReasonKind::Excluded,
                  "it may use no vectors, or no unrolling"};
  Result<LockstepVersion> Made =
      addLockstepVersion({J.R, L, J.Facts, J.Machine, J.Log.Opts, J.FAM,
                          Allowed, placeOf(J.Account)});
  if (!Made) {
    checkForBug(Made.reason(), J.Log.Opts);
    return Made.reason();
  }
  J.Log.Happened.note(Event::Code);
  std::vector<std::string> &Done = J.Account.Transformations;
  Done = {formatv("{0} iterations in lockstep", Made->Lanes)};
  if (Made->InlinedCalls > 0)
    Done.emplace_back("calls inlined");
  if (Made->PrivateArrays > 0) {
    Done.emplace_back("scratch arrays for each lane");
    J.Account.ScratchBytes = formatv("up to {0}", Made->MostScratchBytes);
  }
  J.Account.Guard = Made->Guard;
  J.Account.IsModelled = false;
  return Made->Added;
}

} // namespace polly
