//===- ZeroDivisions.h - Divisions that may raise ---------------*- C++ -*-===//
//
// A check of a computed divisor would end a nest where data decides. In the
// model it only sets a flag, and the exception is raised when the nest is left.
// Once the flag is set, nothing is stored that a caller could see.
//
// So a fast version runs iterations that Numba never would. Those are harmless:
// all loops are counted, and the model has a side exit for each access outside
// its array, which the guard must rule out.
//
//===----------------------------------------------------------------------===//

#ifndef PYTHON_NATIVE_ZERODIVISIONS_H
#define PYTHON_NATIVE_ZERODIVISIONS_H

#include "llvm/IR/PassManager.h"

namespace polly_jit {

/// Needs simplified loops, whose exceptions have been cut off. Returns whether
/// it changed \p F, whose analyses are then stale.
bool deferZeroDivisions(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

} // namespace polly_jit

#endif
