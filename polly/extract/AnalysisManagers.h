//===- AnalysisManagers.h - The analyses of a pipeline ----------*- C++ -*-===//

#ifndef POLLY_EXTRACT_ANALYSISMANAGERS_H
#define POLLY_EXTRACT_ANALYSISMANAGERS_H

#include "llvm/Passes/PassBuilder.h"

namespace polly {

struct AnalysisManagers {
  llvm::LoopAnalysisManager Loops;
  llvm::FunctionAnalysisManager Functions;
  llvm::CGSCCAnalysisManager Components;
  llvm::ModuleAnalysisManager Modules;

  /// Adds the analyses of \p PB that are not yet there.
  void complete(llvm::PassBuilder &PB) {
    PB.registerModuleAnalyses(Modules);
    PB.registerCGSCCAnalyses(Components);
    PB.registerFunctionAnalyses(Functions);
    PB.registerLoopAnalyses(Loops);
    PB.crossRegisterProxies(Loops, Functions, Components, Modules);
  }
};

} // namespace polly

#endif
