//===- Prepare.h - A loop in a function of its own --------------*- C++ -*-===//

#ifndef POLLY_LOCKSTEP_PREPARE_H
#define POLLY_LOCKSTEP_PREPARE_H

#include "polly/builder/Builder.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class Loop;
} // namespace llvm

namespace polly {

/// A function that runs a copy of \p L and returns true. No value of \p L may
/// be used after it.
/// It also takes \p Extra, unless that is null.
Closure outlineLoop(Builder &B, const llvm::Loop &L, llvm::Value *Extra);

/// Inlines the calls of \p F, and makes its tiny loops, short sweeps and cheap
/// branches straight code. Returns the number of calls.
unsigned straighten(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

} // namespace polly

#endif
