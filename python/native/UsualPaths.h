//===- UsualPaths.h - Loops without their rare branches ---------*- C++ -*-===//
//
// An array statement has a plain loop and, behind a test, Numba's own code,
// which allocates. Where the test cannot change in a loop, the loop gets two
// versions:
//
//   for t:                           if (usual) for t: plain loop
//     if (usual) plain loop    =>    else       for t: as before
//     else Numba's code
//
//===----------------------------------------------------------------------===//

#ifndef PYTHON_NATIVE_USUALPATHS_H
#define PYTHON_NATIVE_USUALPATHS_H

#include "llvm/IR/Function.h"

namespace polly_jit {

/// Returns whether \p F changed.
bool separateUsualPaths(llvm::Function &F);

} // namespace polly_jit

#endif
