//===- Lines.h - Python's lines, for verdicts and counters ------*- C++ -*-===//

#ifndef PYTHON_NATIVE_LINES_H
#define PYTHON_NATIVE_LINES_H

#include "llvm/IR/Module.h"

namespace polly_jit {

/// Gives debug locations to each function that has `!polly.lines`: a file, and
/// pairs of a line and a count of instructions.
void addLocations(llvm::Module &M);

} // namespace polly_jit

#endif
