//===- GlobalAliases.h - Keeping what LLVM knows of globals -----*- C++ -*-===//
//
// LLVM knows that `static double *a, *b` never overlap if each only ever holds
// its own malloc, and is only loaded and indexed. A fast version also passes
// such a pointer on and compares it. That alone would cost every loop of the
// module its alias information.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_PASSES_GLOBALALIASES_H
#define POLLY_PASSES_GLOBALALIASES_H

#include "llvm/IR/PassManager.h"

namespace polly {

/// Has GlobalsAA look at \p M again, without what fast versions do with
/// pointers that come from globals. They store none, so its answers stay true.
void restoreGlobalAliases(llvm::Module &M, llvm::ModuleAnalysisManager &AM);

} // namespace polly

#endif
