//===- Replacement.h - A call of the user's own function --------*- C++ -*-===//

#ifndef POLLY_EMIT_REPLACEMENT_H
#define POLLY_EMIT_REPLACEMENT_H

#include "polly/emit/Emitter.h"

namespace polly {

/// Passes the model's parameters, arrays, strides and inputs to \p Callee.
void emitReplacement(Emitter &E, const std::string &Callee);

/// What is wrong with \p Callee as such a function in \p M, or nothing.
std::string problemWithCallee(const llvm::Module &M, llvm::StringRef Callee);

} // namespace polly

#endif
