//===- FreshArrays.h - New arrays as local buffers --------------*- C++ -*-===//

#ifndef PYTHON_NATIVE_FRESHARRAYS_H
#define PYTHON_NATIVE_FRESHARRAYS_H

#include "llvm/Analysis/TargetLibraryInfo.h"

namespace polly_jit {

/// An array that \p F makes, and that nothing else gets to see, needs no count
/// of references. This gives it `malloc` and `free`, which Polly can fuse away.
/// Returns whether there was any.
bool localizeArrays(llvm::Function &F);

/// Moves each other allocation in front of the nests that always lead to it, so
/// that they can share a region with the nest that fills it.
void hoistAllocations(llvm::Function &F, const llvm::TargetLibraryInfo &TLI);

/// The allocation of the array at \p Data, if its function makes it.
llvm::Instruction *ownerOf(const llvm::Value *Data);
/// Whether nothing can read that array after an exception.
bool diesWithException(const llvm::Value *Data);

} // namespace polly_jit

#endif
