//===- ZeroDivisions.h - Divisions that may raise ---------------*- C++ -*-===//
//
// A check of a computed divisor would end a nest where data decides. So it only
// sets a flag, and the exception is raised when the nest is left. Once the flag
// is set, nothing is stored that a caller could see.
//
//===----------------------------------------------------------------------===//

#ifndef PYTHON_NATIVE_ZERODIVISIONS_H
#define PYTHON_NATIVE_ZERODIVISIONS_H

#include "llvm/IR/PassManager.h"

namespace polly_jit {

/// Needs simplified loops in LCSSA form, whose exceptions have been cut off.
/// Returns whether it changed \p F, whose analyses are then stale.
bool deferZeroDivisions(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

/// Turns the calls that it has left at the nests' ends into returns.
void raiseZeroDivisions(llvm::Function &F);

} // namespace polly_jit

#endif
