//===- Callees.h - Seeing through calls -------------------------*- C++ -*-===//

#ifndef POLLY_EXTRACT_PREPARE_CALLEES_H
#define POLLY_EXTRACT_PREPARE_CALLEES_H

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class CallBase;
class Loop;
class LoopInfo;
class TargetLibraryInfo;
} // namespace llvm

namespace polly {

/// The calls of \p L, if only those keep it from being modelled, their
/// functions may be inlined, and it has enough work to gain on. Otherwise none.
llvm::SmallVector<llvm::CallBase *>
callsToInline(const llvm::Loop &L, const llvm::TargetLibraryInfo &TLI);

/// Inlines those of the outermost such loops, and marks the loops that had one.
/// All of them together get no more instructions than one region may have.
/// Returns whether there were any.
bool inlineCallees(const llvm::LoopInfo &LI,
                   const llvm::TargetLibraryInfo &TLI);

} // namespace polly

#endif
