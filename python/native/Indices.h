//===- Indices.h - Indices that count from an array's end -------*- C++ -*-===//

#ifndef PYTHON_NATIVE_INDICES_H
#define PYTHON_NATIVE_INDICES_H

#include "llvm/IR/Function.h"

namespace polly_jit {

/// Numba adds the length to a negative index. Where that looks unintended, as
/// in `a[row, k + 1]` and not in `a[k - 1]`, this lets a guard rule it out.
/// Returns whether there was any such index.
bool expectPositiveIndices(llvm::Function &F);

} // namespace polly_jit

#endif
