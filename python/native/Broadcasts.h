//===- Broadcasts.h - Loops for operands of one shape -----------*- C++ -*-===//

#ifndef PYTHON_NATIVE_BROADCASTS_H
#define PYTHON_NATIVE_BROADCASTS_H

#include "llvm/IR/Function.h"

namespace polly_jit {

/// An operand that may be broadcast has the subscript `moves ? i : 0`. LLVM
/// copies a loop for each such flag, and gives up after a few. This gives each
/// loop that Polly has left a version in which all operands move.
void versionBroadcasts(llvm::Function &F);

} // namespace polly_jit

#endif
