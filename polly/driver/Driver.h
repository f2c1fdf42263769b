//===- Driver.h - All nests of a function -----------------------*- C++ -*-===//

#ifndef POLLY_DRIVER_DRIVER_H
#define POLLY_DRIVER_DRIVER_H

#include "polly/driver/Journal.h"
#include "llvm/IR/PassManager.h"

namespace polly {

/// Gives each nest of \p F a fast version or a reason, and a verdict. Returns
/// the functions that it added. If there are none, the module is as it was;
/// otherwise the caller must invalidate the analyses of \p F.
std::vector<llvm::Function *>
optimizeFunction(llvm::Function &F, Journal &Log,
                 llvm::FunctionAnalysisManager &FAM);

/// Adds what the fast versions of \p M need only once. Returns whether there
/// was anything.
bool finishModule(llvm::Module &M);

} // namespace polly

#endif
