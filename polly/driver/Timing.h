//===- Timing.h - The time and the budget of a stage ------------*- C++ -*-===//

#ifndef POLLY_DRIVER_TIMING_H
#define POLLY_DRIVER_TIMING_H

#include "polly/model/Scop.h"
#include "llvm/IR/PassTimingInfo.h"
#include "llvm/Pass.h"
#include "llvm/Support/Timer.h"

namespace polly {

/// Shows \p Name in the table of -time-passes.
template <typename Stage> auto timed(llvm::StringRef Name, Stage Run) {
  llvm::NamedRegionTimer Clock(Name, Name, "polly", "Polly's stages",
                               llvm::TimePassesIsEnabled);
  return Run();
}

template <typename Stage>
auto withBudget(llvm::StringRef Name, const Scop &S, uint64_t Operations,
                Stage Run) {
  isl::Budget Limit(S.Ctx, Operations);
  return timed(Name, Run);
}

} // namespace polly

#endif
