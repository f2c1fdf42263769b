//===- Pipeline.h - Polly's places in LLVM's pipelines ----------*- C++ -*-===//

#ifndef POLLY_PASSES_PIPELINE_H
#define POLLY_PASSES_PIPELINE_H

#include "polly/Options.h"
#include "polly/extract/LLVMVersions.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class Module;
class PassBuilder;
class PipelineTuningOptions;
class TargetMachine;
} // namespace llvm

namespace polly {

/// \p GetOptions is called once for each pipeline that is built.
void addToPipelines(llvm::PassBuilder &PB,
                    const std::function<Options()> &GetOptions);

/// Runs the pipeline that \p Build makes with Polly in it. \p Register adds
/// hooks that precede Polly's.
void runPipeline(
    llvm::Module &M, llvm::TargetMachine *Machine,
    const llvm::PipelineTuningOptions &Tuning, const Options &Opts,
    llvm::function_ref<llvm::ModulePassManager(llvm::PassBuilder &)> Build,
    llvm::function_ref<void(llvm::PassBuilder &)> Register = nullptr);

/// Builds the default pipeline with Polly in it, and runs it.
void runDefaultPipeline(llvm::Module &M, llvm::TargetMachine *Machine,
                        const llvm::OptimizationLevel &Level,
                        const llvm::PipelineTuningOptions &Tuning,
                        const Options &Opts);

/// Says, once in the process, that a flag has no effect.
void printNotice(const std::string &Message, const Options &Opts);

} // namespace polly

#endif
