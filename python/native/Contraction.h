//===- Contraction.h - The roundings of code that XLA has made --*- C++ -*-===//

#ifndef PYTHON_NATIVE_CONTRACTION_H
#define PYTHON_NATIVE_CONTRACTION_H

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"
#include "llvm/Target/TargetMachine.h"

namespace polly_jit {

bool isSum(const llvm::Instruction &I);
llvm::Error unclearBits();

/// For each sum that takes in a product, which of its operands that is.
using Fusions = llvm::MapVector<llvm::Instruction *, unsigned>;

/// \p M is as XLA's code generator gets it, and \p Object what it made. Fails
/// where a fusion cannot be traced, or where floats may be reordered.
llvm::Expected<Fusions> traceFusions(llvm::Module &M,
                                     llvm::MemoryBufferRef Object,
                                     llvm::TargetMachine &Machine);
void fuse(const Fusions &Sums);

/// Makes the fusions that it traces, and hides the values of floats from the
/// passes. So no later pass changes a rounding.
llvm::Error pinContraction(llvm::Module &M, llvm::MemoryBufferRef Object,
                           llvm::TargetMachine &Machine);

/// Shows those floats again. No pass that simplifies may follow.
struct RevealFloatsPass : llvm::PassInfoMixin<RevealFloatsPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &);
};

} // namespace polly_jit

#endif
