//===- TrialCompile.h - Intrinsics that a target may lack -------*- C++ -*-===//

#ifndef POLLY_JIT_TRIALCOMPILE_H
#define POLLY_JIT_TRIALCOMPILE_H

#include "llvm/Support/Error.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace polly {

/// LLVM's back end ends the process if it meets an intrinsic that the processor
/// lacks, and has no way to ask first. So if \p M has one that may be such,
/// this compiles it in a child process, and returns what went wrong there.
llvm::Error checkIntrinsics(llvm::Module &M, llvm::TargetMachine &Machine);

} // namespace polly

#endif
