//===- InlinedVersions.h - Fast versions that came with a callee *- C++ -*-===//
//
// Once an optimized function is inlined into a loop, the call of its fast
// version would hide the whole nest. The original beside it does the same, so
// the nest can be modelled from that.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_DRIVER_INLINEDVERSIONS_H
#define POLLY_DRIVER_INLINEDVERSIONS_H

#include "llvm/Transforms/Utils/ValueMapper.h"

namespace llvm {
class Loop;
class LoopInfo;
class TargetLibraryInfo;
} // namespace llvm

namespace polly {

/// The loops around one in which nothing else is in the way, outermost first.
llvm::SmallVector<const llvm::Loop *, 2>
loopsAroundFastVersions(const llvm::LoopInfo &LI,
                        const llvm::TargetLibraryInfo &TLI);

/// Has the copy of \p L always run the originals, and marks it.
void revertFastVersions(const llvm::Loop &L, llvm::ValueToValueMapTy &Copies);
/// The marked loop, or null if canonicalization has lost it.
llvm::Loop *revertedLoop(const llvm::LoopInfo &LI);

/// A caller that inlines \p L drops its fast version, and must do better.
void noteGain(llvm::Loop &L, double Gain);
/// The most that was noted for one of the deepest loops in \p Run, or 0.
double gainOfCallees(llvm::ArrayRef<llvm::Loop *> Run);

} // namespace polly

#endif
