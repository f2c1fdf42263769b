//===- Candidates.h - A quick look at a loop --------------------*- C++ -*-===//

#ifndef POLLY_LOCKSTEP_CANDIDATES_H
#define POLLY_LOCKSTEP_CANDIDATES_H

#include "polly/Options.h"

namespace llvm {
class Function;
class Instruction;
class Loop;
class TargetLibraryInfo;
} // namespace llvm

namespace polly {

/// Whether \p L is worth copying for a closer look. Needs no analysis.
bool mayRunInLockstep(const llvm::Loop &L, const llvm::TargetLibraryInfo &TLI,
                      const Options &Opts);

/// The function that \p I calls, if it could be inlined there; or null.
llvm::Function *inlinableCallee(const llvm::Instruction &I);

} // namespace polly

#endif
