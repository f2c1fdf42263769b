//===- Exceptions.h - The paths that raise, as dead ends --------*- C++ -*-===//

#ifndef PYTHON_NATIVE_EXCEPTIONS_H
#define PYTHON_NATIVE_EXCEPTIONS_H

#include "llvm/IR/Function.h"

namespace polly_jit {

/// Numba raises an exception by returning a status. Polly lets the guard rule
/// out a way out between two nests only if that is a dead end.
void cutOffExceptions(llvm::Function &F);
void restoreExceptions(llvm::Function &F);

} // namespace polly_jit

#endif
