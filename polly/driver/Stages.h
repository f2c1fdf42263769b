//===- Stages.h - One region, from IR to its fast version -------*- C++ -*-===//

#ifndef POLLY_DRIVER_STAGES_H
#define POLLY_DRIVER_STAGES_H

#include "polly/driver/Journal.h"
#include "polly/extract/Extract.h"
#include "polly/loopir/IR.h"
#include "polly/machine/Target.h"
#include "polly/schedule/Directions.h"
#include "llvm/IR/PassManager.h"

namespace polly {

/// One region, and where to say what becomes of it.
struct Job {
  /// The function as its callers see it. The region may be in a copy of that.
  const llvm::Function &Host;
  const Region &R;
  const FunctionFacts &Facts;
  const Target &Machine;
  llvm::FunctionAnalysisManager &FAM;
  Journal &Log;
  /// Comes with the names of the function and the region.
  NestReport &Account;
  /// Whether to spell out the guard and the new loops in Account.
  bool WantsDetails = false;
  /// Why the planner need not look at it, if so.
  std::optional<Reason> KnownUnprofitable;
  /// Whether to stop short of emitting the fast version, and count as a
  /// success.
  bool IsTrial = false;
  /// See isLarge in Nests.h.
  bool IsLarge = false;
  /// That of the fast version which an inlined callee has given up.
  double GainToBeat = 0;
};

/// `REGION in FUNCTION`.
std::string titleOf(const Job &J);
/// Prints \p P if -polly-print-after names \p Pass.
void printAfter(const Job &J, llvm::StringRef Pass, const loopir::Program &P);

/// The verdict when the options end the work with \p What.
Reason stoppedAfter(const char *What);

/// A user's own schedule gets this many times the budgets.
constexpr uint64_t DirectedAllowance = 4;

/// Callees first.
using NewFunctions = std::vector<llvm::Function *>;

/// On success, the analyses of the region's function are stale.
Result<NewFunctions> optimizeRegion(const Job &J);

/// What limits the speed of the region as it is written.
Result<std::string> findBottleneck(const Job &J);

/// The stages after the model. Without directions, the planner chooses.
Result<NewFunctions> transformRegion(const Job &J, BoundScop &Modelled,
                                     const Directions &Given);

} // namespace polly

#endif
