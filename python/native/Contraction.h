//===- Contraction.h - The roundings of code that XLA has made --*- C++ -*-===//

#ifndef PYTHON_NATIVE_CONTRACTION_H
#define PYTHON_NATIVE_CONTRACTION_H

#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"
#include "llvm/Target/TargetMachine.h"

namespace polly_jit {

/// \p M is as XLA's code generator gets it, and \p Object what it made. Fuses
/// each product with its sum where that generator does, and has \p Machine fuse
/// no other. It also hides the values of floats from the passes. So no later
/// pass changes a rounding. Fails where a fusion cannot be traced.
llvm::Error pinContraction(llvm::Module &M, llvm::MemoryBufferRef Object,
                           llvm::TargetMachine &Machine);

/// Shows those floats again. No pass that simplifies may follow.
struct RevealFloatsPass : llvm::PassInfoMixin<RevealFloatsPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &);
};

} // namespace polly_jit

#endif
