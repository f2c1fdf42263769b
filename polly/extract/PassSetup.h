//===- PassSetup.h - What LLVM's passes need to run -------------*- C++ -*-===//

#ifndef POLLY_EXTRACT_PASSSETUP_H
#define POLLY_EXTRACT_PASSSETUP_H

#include "polly/extract/LLVMVersions.h"
#include "llvm/Passes/PassBuilder.h"

namespace polly {

struct PassSetup {
  explicit PassSetup(llvm::LLVMContext &Context,
                     llvm::TargetMachine *Machine = nullptr,
                     const llvm::PipelineTuningOptions &Tuning = {},
                     llvm::PassInstrumentationCallbacks *Callbacks = nullptr)
      : PB(makeInContext<llvm::PassBuilder>(Context, Machine, Tuning,
                                            std::nullopt, Callbacks)) {}

  /// Adds the analyses of the builder that are not yet there.
  void complete() {
    PB.registerModuleAnalyses(Modules);
    PB.registerCGSCCAnalyses(Components);
    PB.registerFunctionAnalyses(Functions);
    PB.registerLoopAnalyses(Loops);
    PB.crossRegisterProxies(Loops, Functions, Components, Modules);
  }

  llvm::PassBuilder PB;
  llvm::LoopAnalysisManager Loops;
  llvm::FunctionAnalysisManager Functions;
  llvm::CGSCCAnalysisManager Components;
  llvm::ModuleAnalysisManager Modules;
};

} // namespace polly

#endif
