//===- Parser.h - The loop IR from text -------------------------*- C++ -*-===//

#ifndef POLLY_LOOPIR_PARSER_H
#define POLLY_LOOPIR_PARSER_H

#include "polly/loopir/IR.h"
#include "llvm/Support/Error.h"

namespace polly::loopir {

/// Reads what print() writes. `//` starts a comment. An error names its line.
llvm::Expected<Program> parse(llvm::StringRef Text);

} // namespace polly::loopir

#endif
