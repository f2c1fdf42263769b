//===- Ranges.h - Numba's ranges, with plain trip counts --------*- C++ -*-===//

#ifndef PYTHON_NATIVE_RANGES_H
#define PYTHON_NATIVE_RANGES_H

#include "llvm/Analysis/LoopInfo.h"

namespace polly_jit {

/// A range counts down while `left > 0`. LLVM unrolls and vectorizes it only as
/// long as it remembers why `left` starts above 0, which other changes to the
/// function make it forget. This tests `left != 0`, and returns whether it did.
bool countRangesToZero(llvm::Function &F, const llvm::LoopInfo &LI);

} // namespace polly_jit

#endif
