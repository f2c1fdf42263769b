//===- Stages.h - One region, from IR to its fast version -------*- C++ -*-===//

#ifndef POLLY_PASSES_STAGES_H
#define POLLY_PASSES_STAGES_H

#include "polly/Options.h"
#include "polly/extract/Extract.h"
#include "polly/model/Target.h"
#include "llvm/IR/PassManager.h"

namespace polly {

struct Optimized {
  /// What was done, in one clause.
  std::string Summary;
  /// Callees first.
  std::vector<llvm::Function *> Functions;
};

/// On success, the analyses of the region's function are stale.
Result<Optimized> optimizeRegion(const Region &R, const FunctionFacts &Facts,
                                 const Options &Opts, const Target &Machine,
                                 llvm::FunctionAnalysisManager &FAM);

} // namespace polly

#endif
