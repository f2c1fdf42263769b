//===- SourceLines.h - Lines, seen from a nest ------------------*- C++ -*-===//

#ifndef POLLY_EXCHANGE_SOURCELINES_H
#define POLLY_EXCHANGE_SOURCELINES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/IR/BasicBlock.h"

namespace polly {

/// The line of the function that \p Start is in at which \p At runs, or 0.
unsigned lineBeside(const llvm::DILocation *Start, const llvm::DILocation *At);

/// The last such line of \p Blocks.
unsigned lastLineOf(llvm::ArrayRef<llvm::BasicBlock *> Blocks,
                    const llvm::DILocation *Start);

} // namespace polly

#endif
