//===- ReferenceCounts.h - Loops without counting references ----*- C++ -*-===//
//
// Each view of an array, such as `row = a[i]`, takes a reference and drops it.
// A loop that only drops references which it took itself frees nothing, so it
// can do without both calls. They would keep it from being modelled.
//
//===----------------------------------------------------------------------===//

#ifndef PYTHON_NATIVE_REFERENCECOUNTS_H
#define PYTHON_NATIVE_REFERENCECOUNTS_H

#include "llvm/Analysis/TargetLibraryInfo.h"

namespace polly_jit {

/// Returns whether \p F changed.
bool pruneReferenceCounts(llvm::Function &F,
                          const llvm::TargetLibraryInfo &TLI);

/// Between nests, puts the calls off until something may depend on them.
void deferReferenceCounts(llvm::Function &F,
                          const llvm::TargetLibraryInfo &TLI);

} // namespace polly_jit

#endif
