//===- NumbaPasses.h - What runs around Polly on Numba's code ---*- C++ -*-===//

#ifndef PYTHON_NATIVE_NUMBAPASSES_H
#define PYTHON_NATIVE_NUMBAPASSES_H

#include "llvm/Passes/PassBuilder.h"

namespace polly_jit {

/// To be called before and after Polly's passes are registered.
void registerPreparation(llvm::PassBuilder &PB);
void registerCompletion(llvm::PassBuilder &PB);

} // namespace polly_jit

#endif
