//===- LocalBuffers.h - Heap memory that only a run of nests uses ---------===//

#ifndef POLLY_EXTRACT_PREPARE_LOCALBUFFERS_H
#define POLLY_EXTRACT_PREPARE_LOCALBUFFERS_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"

namespace polly {

/// Whether \p L accesses memory that its function gets from `malloc`, in the
/// same run of the loop around it.
bool usesLocalBuffer(const llvm::Loop &L, const llvm::TargetLibraryInfo &TLI);

/// The calls that allocate and free the buffers which only \p Run uses.
llvm::SmallVector<llvm::Instruction *>
lifetimesIn(llvm::ArrayRef<llvm::Loop *> Run, const llvm::LoopInfo &LI,
            const llvm::TargetLibraryInfo &TLI);

} // namespace polly

#endif
