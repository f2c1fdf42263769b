//===- VectorizeStep.h - Vectors in one step of XLA's loop ------*- C++ -*-===//

#ifndef PYTHON_NATIVE_VECTORIZESTEP_H
#define PYTHON_NATIVE_VECTORIZESTEP_H

#include "llvm/IR/PassManager.h"

namespace polly_jit {

/// XLA unrolls the loops over a small state, and leaves it in scalars. Vectors
/// lengthen the chain from step to step, so they pay only for much arithmetic.
struct VectorizeStepPass : llvm::PassInfoMixin<VectorizeStepPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &Analyses);
};

} // namespace polly_jit

#endif
