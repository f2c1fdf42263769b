//===- Canonicalize.h - The form that extraction reads best -----*- C++ -*-===//

#ifndef POLLY_EXTRACT_CANONICALIZE_H
#define POLLY_EXTRACT_CANONICALIZE_H

#include "llvm/IR/PassManager.h"

namespace polly {

/// Puts scalars in registers and loops in simplified form, and otherwise leaves
/// the loops as they were written.
void canonicalize(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

} // namespace polly

#endif
