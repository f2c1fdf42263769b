//===- BlockCache.h - Mapped memory, reused without a lock ------*- C++ -*-===//
//
// A nest that calls nothing may run in a signal handler, where malloc would
// deadlock. So each module keeps its idle blocks in a few slots. Whoever swaps
// a block out of a slot owns it.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_RUNTIME_BLOCKCACHE_H
#define POLLY_RUNTIME_BLOCKCACHE_H

#include "polly/builder/Builder.h"

namespace polly {

/// Whether the system that \p M is for has `mmap`.
bool hasMappedBlocks(const llvm::Module &M);
/// Whether \p M has another use for one of the names.
bool shadowsMmap(const llvm::Module &M);
/// Whether the running program has it. A JIT's loader may not.
llvm::Value *hasMmap(Builder &B);

/// At least \p Bytes, of which the first 8 are the cache's own; or null.
llvm::Value *takeMappedBlock(Builder &B, llvm::Value *Bytes);
void returnMappedBlock(Builder &B, llvm::Value *Block);

/// Has the module's idle blocks unmapped when it is unloaded. Returns whether
/// that changed it.
bool addBlockCacheDestructor(llvm::Module &M);

} // namespace polly

#endif
