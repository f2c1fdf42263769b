//===- Driver.h - All nests of a function -----------------------*- C++ -*-===//

#ifndef POLLY_PASSES_DRIVER_H
#define POLLY_PASSES_DRIVER_H

#include "polly/Options.h"
#include "llvm/IR/PassManager.h"

namespace polly {

/// Gives each nest of \p F a fast version or a reason, and a remark. Returns
/// the functions that it added. If there are none, the module is as it was;
/// otherwise the caller must invalidate the analyses of \p F.
std::vector<llvm::Function *>
optimizeFunction(llvm::Function &F, const Options &Opts,
                 llvm::FunctionAnalysisManager &FAM);

} // namespace polly

#endif
