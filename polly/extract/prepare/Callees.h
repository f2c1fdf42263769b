//===- Callees.h - Seeing through calls -------------------------*- C++ -*-===//

#ifndef POLLY_EXTRACT_PREPARE_CALLEES_H
#define POLLY_EXTRACT_PREPARE_CALLEES_H

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class CallBase;
class Instruction;
class Loop;
class LoopInfo;
class TargetLibraryInfo;
class Value;
} // namespace llvm

namespace polly {

/// Whether \p V is the call that stands in for an original.
bool callsFastVersion(const llvm::Value *V);
/// Has the original run in place of such a call.
void dropFastVersion(llvm::Instruction &Call);

/// The calls of \p L, if only those keep it from being modelled, their
/// functions may be inlined, and it has enough work to gain on. Otherwise none.
llvm::SmallVector<llvm::CallBase *>
callsToInline(const llvm::Loop &L, const llvm::TargetLibraryInfo &TLI);

/// Inlines those of the outermost such loops, and marks the loops that had one
/// that is no small loop. All of them together get no more instructions than
/// one region may have. Returns whether there were any.
bool inlineCallees(const llvm::LoopInfo &LI,
                   const llvm::TargetLibraryInfo &TLI);

} // namespace polly

#endif
