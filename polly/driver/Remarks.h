//===- Remarks.h - Verdicts as LLVM's remarks -------------------*- C++ -*-===//

#ifndef POLLY_DRIVER_REMARKS_H
#define POLLY_DRIVER_REMARKS_H

#include "polly/Report.h"

namespace llvm {
class DebugLoc;
class Function;
} // namespace llvm

namespace polly {

bool wantsRemarks(const llvm::Function &F);
/// Whether those about nests that are left alone are among them.
bool wantsRefusals(const llvm::Function &F);

/// From the pass `polly`, or `polly-detect` if the nest was not modelled. What
/// a model assumes comes from `polly-scops`.
void emitRemarks(const llvm::Function &F, const llvm::DebugLoc &Location,
                 const NestReport &Nest);

} // namespace polly

#endif
