//===- Exactness.h - Whether all versions give the same bits ----*- C++ -*-===//

#ifndef POLLY_EXTRACT_EXACTNESS_H
#define POLLY_EXTRACT_EXACTNESS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Analysis/TargetLibraryInfo.h"

namespace polly {

/// Whether every way to compile \p Blocks, and the functions that they call,
/// gives the same bits. Fast-math flags and vector libraries let two differ.
bool hasOneResult(llvm::ArrayRef<llvm::BasicBlock *> Blocks,
                  const llvm::TargetLibraryInfo &TLI);

} // namespace polly

#endif
