//===- Scratch.h - Memory for the buffers of one call -----------*- C++ -*-===//

#ifndef POLLY_RUNTIME_SCRATCH_H
#define POLLY_RUNTIME_SCRATCH_H

#include "polly/Options.h"
#include "polly/builder/Builder.h"
#include "polly/model/Permissions.h"

namespace polly {

struct ScratchSpace {
  ScratchKind Source = ScratchKind::None;
  /// Aligned to BufferAlignment. Null at run time if there is no memory.
  llvm::Value *Start = nullptr;
  /// The block that Source gave, or null, and the stack pointer before.
  llvm::Value *Block = nullptr, *Stack = nullptr;
};

/// Takes a few bytes from the stack, and more from \p Source.
ScratchSpace acquireScratch(Builder &B, const Options &Opts, ScratchKind Source,
                            llvm::Value *Bytes);
void releaseScratch(Builder &B, const Options &Opts, const ScratchSpace &Space);

} // namespace polly

#endif
