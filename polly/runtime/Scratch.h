//===- Scratch.h - Memory from the stack or the heap ------------*- C++ -*-===//

#ifndef POLLY_RUNTIME_SCRATCH_H
#define POLLY_RUNTIME_SCRATCH_H

#include "polly/Options.h"
#include "polly/builder/Builder.h"

namespace polly {

struct ScratchSpace {
  /// Aligned to BufferAlignment. Null at run time if there is no memory.
  llvm::Value *Start = nullptr;
  /// What malloc gave, or null, and the stack pointer before.
  llvm::Value *Allocation = nullptr, *Stack = nullptr;
};

/// Takes up to StackScratchBytes from the stack, and more from \p Source.
ScratchSpace acquireScratch(Builder &B, const Options &Opts,
                            ScratchSource Source, llvm::Value *Bytes);
void releaseScratch(Builder &B, const Options &Opts, const ScratchSpace &Space);

} // namespace polly

#endif
