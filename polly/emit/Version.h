//===- Version.h - Putting a fast version beside the original ---*- C++ -*-===//

#ifndef POLLY_EMIT_VERSION_H
#define POLLY_EMIT_VERSION_H

#include "polly/Options.h"
#include "polly/emit/Offload.h"
#include "polly/extract/Extract.h"
#include "polly/loopir/IR.h"
#include "polly/model/Dispatch.h"
#include "llvm/IR/PassManager.h"

namespace polly {

/// What may run in place of a region. The GPU is tried first.
struct Versions {
  const Offload *OnDevice = nullptr;
  std::vector<const loopir::Program *> OnCPU;
  /// Between those and the original.
  Dispatch Choice;
  /// See CheckGates.h.
  loopir::Program Gates = {};
};

/// Why \p P cannot have the scratch memory that it needs, if so.
std::optional<Reason> checkScratch(const Scop &S, const loopir::Program &P);

/// Builds \p Fast and its guard in new functions and verifies them. Then turns
/// \p R into `if (!fast(...)) original`, which leaves the analyses of its
/// function stale. Returns the new functions, callees first. On failure,
/// nothing changes. Counters and traces call the region \p Title.
Result<std::vector<llvm::Function *>>
addFastVersion(const Region &R, const llvm::LoopInfo &LI,
               const std::string &Title, const BoundScop &Modelled,
               const Versions &Fast, const Options &Opts,
               llvm::FunctionAnalysisManager &FAM);

/// Removes the attributes of \p F that its fast versions \p Added make untrue.
void dropStaleAttributes(llvm::Function &F,
                         llvm::ArrayRef<llvm::Function *> Added);

/// Has the counters of -polly-codegen-perf-monitoring printed when the program
/// ends. Returns whether \p M has any that were not yet.
bool addCounterPrinter(llvm::Module &M);

} // namespace polly

#endif
