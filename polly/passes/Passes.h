//===- Passes.h - The driver as LLVM passes ---------------------*- C++ -*-===//

#ifndef POLLY_PASSES_PASSES_H
#define POLLY_PASSES_PASSES_H

#include "polly/Options.h"
#include "llvm/Analysis/CGSCCPassManager.h"

namespace polly {

/// For use between the inliner and the simplification of each function.
struct PollySCCPass : llvm::PassInfoMixin<PollySCCPass> {
  explicit PollySCCPass(Options Opts) : Opts(std::move(Opts)) {}
  llvm::PreservedAnalyses run(llvm::LazyCallGraph::SCC &C,
                              llvm::CGSCCAnalysisManager &AM,
                              llvm::LazyCallGraph &Graph,
                              llvm::CGSCCUpdateResult &Updates) const;
  Options Opts;
};

struct PollyModulePass : llvm::PassInfoMixin<PollyModulePass> {
  explicit PollyModulePass(Options Opts) : Opts(std::move(Opts)) {}
  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &AM) const;
  Options Opts;
};

} // namespace polly

#endif
