//===- Compiler.h - clang -cc1, with Polly linked in ------------*- C++ -*-===//

#ifndef TOOLS_CLANG_COMPILER_H
#define TOOLS_CLANG_COMPILER_H

#include "llvm/ADT/ArrayRef.h"

namespace polly {

/// \p Arguments are those after `-cc1`. Returns the exit status.
int runCompiler(const char *Program, llvm::ArrayRef<const char *> Arguments);

} // namespace polly

#endif
