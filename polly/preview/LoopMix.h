//===- LoopMix.h - The instructions of an optimized loop --------*- C++ -*-===//

#ifndef POLLY_PREVIEW_LOOPMIX_H
#define POLLY_PREVIEW_LOOPMIX_H

#include "polly/cost/InstructionMix.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PassManager.h"

namespace polly {

/// The loop properties for the iterations that one trip stands for, and for a
/// loop whose vectors need a stride to be 1.
constexpr const char *IterationsProperty = "polly.loop.iterations",
                     *UnitStrideProperty = "polly.loop.unit_stride";

/// Gives each branch of \p F that has no weights the likely ones.
void guessBranchWeights(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                        Hopes Allowed);

/// Nothing if it never runs, or has scalable vectors.
std::optional<CompiledLoop> describeLoop(llvm::Loop &L,
                                         llvm::FunctionAnalysisManager &FAM,
                                         const Target &Machine);

} // namespace polly

#endif
