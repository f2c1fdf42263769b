//===- Passes.h - The driver as LLVM passes ---------------------*- C++ -*-===//

#ifndef POLLY_PASSES_PASSES_H
#define POLLY_PASSES_PASSES_H

#include "polly/driver/Journal.h"
#include "polly/extract/LLVMVersions.h"
#include "llvm/Analysis/CGSCCPassManager.h"

namespace polly {

/// What the passes of one pipeline share.
using SharedJournal = std::shared_ptr<Journal>;

/// Before the first function is optimized: reads the annotations, and checks
/// the filters. Returns whether \p M changed.
bool beginModule(llvm::Module &M, Journal &Log);
void dumpBefore(const llvm::Module &M, Journal &Log);
bool optimizeModule(llvm::Module &M, Journal &Log,
                    llvm::ModuleAnalysisManager &AM);
/// From a function pass.
bool optimizeAlone(llvm::Function &F, Journal &Log,
                   llvm::FunctionAnalysisManager &FAM);
/// After the last: points out idle flags, and sends the report.
bool endModule(llvm::Module &M, Journal &Log);

/// A pass that runs even on code that is not to be optimized, since it has a
/// verdict for that too. Run returns whether the module changed.
struct PollyModulePass : PassBase<PollyModulePass> {
  using Action =
      std::function<bool(llvm::Module &, llvm::ModuleAnalysisManager &)>;
  /// What GlobalsAA has found, after a change.
  enum class GlobalFacts : uint8_t { Stale, StillTrue };
  explicit PollyModulePass(Action Run, GlobalFacts Facts = GlobalFacts::Stale)
      : Run(std::move(Run)), Facts(Facts) {}
  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &AM) const;
  static bool isRequired() { return true; }
  Action Run;
  GlobalFacts Facts;
};

/// For use between the inliner and the simplification of each function.
struct PollySCCPass : PassBase<PollySCCPass> {
  explicit PollySCCPass(SharedJournal Log) : Log(std::move(Log)) {}
  llvm::PreservedAnalyses run(llvm::LazyCallGraph::SCC &C,
                              llvm::CGSCCAnalysisManager &AM,
                              llvm::LazyCallGraph &Graph,
                              llvm::CGSCCUpdateResult &Updates) const;
  SharedJournal Log;
};

/// The same, for pipelines of function passes.
struct PollyFunctionPass : PassBase<PollyFunctionPass> {
  using Action =
      std::function<bool(llvm::Function &, llvm::FunctionAnalysisManager &)>;
  explicit PollyFunctionPass(Action Run) : Run(std::move(Run)) {}
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &FAM) const;
  static bool isRequired() { return true; }
  Action Run;
};

} // namespace polly

#endif
