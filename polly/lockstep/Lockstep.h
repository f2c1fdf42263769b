//===- Lockstep.h - Outer-loop vectorization without a model ----*- C++ -*-===//
//
// A solver along the lines of a grid has a recurrence in each line, scratch
// arrays that all lines reuse, and a body that is far too large for isl. Its
// lines can still run side by side, one in each lane of a vector:
//
//   for j                             for j, four at a time
//     for i: w[i] = f(w[i-1], a[j][i])    for i: w4[i] = f(w4[i-1],
//     a[j:j+4][i]) for i: a[j][i] = g(w[i])     ->     for i: a[j:j+4][i] =
//     g(w4[i])
//
// This needs no dependence analysis, and takes time linear in the body. All
// iterations take the same branches, so the guard can run one without its
// arithmetic and see what each of them touches.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOCKSTEP_LOCKSTEP_H
#define POLLY_LOCKSTEP_LOCKSTEP_H

#include "polly/Options.h"
#include "polly/Report.h"
#include "polly/extract/Extract.h"
#include "polly/machine/Target.h"
#include "polly/model/Permissions.h"
#include "llvm/IR/PassManager.h"

namespace polly {

struct LockstepJob {
  /// Holds one loop, which mayRunInLockstep.
  const Region &R;
  const llvm::Loop &L;
  const FunctionFacts &Facts;
  const Target &Machine;
  const Options &Opts;
  llvm::FunctionAnalysisManager &FAM;
  Permissions Allowed;
  /// The region, as counters and traces name it.
  std::string Title;
};

struct LockstepVersion {
  std::vector<llvm::Function *> Added;
  unsigned Lanes = 0, InlinedCalls = 0, PrivateArrays = 0;
  int64_t MostScratchBytes = 0;
  /// What the guard checks, in words.
  std::vector<GuardCondition> Guard;
};

/// Turns the region into `if (!fast(...)) original`. On failure, nothing
/// changes.
Result<LockstepVersion> addLockstepVersion(const LockstepJob &J);

} // namespace polly

#endif
