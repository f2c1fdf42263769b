//===- Preview.h - What LLVM will make of the original ----------*- C++ -*-===//
//
// It runs LLVM's own passes, the vectorizers included, on a copy of the region.
// The copy has a context of its own, so the host sees no remark and no trace of
// it.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_PREVIEW_PREVIEW_H
#define POLLY_PREVIEW_PREVIEW_H

#include "polly/cost/InstructionMix.h"
#include "polly/extract/Binding.h"
#include "polly/extract/prepare/Region.h"
#include "llvm/IR/PassManager.h"

namespace polly {

/// By the number of the loop in the model, widest first. A loop that LLVM
/// unrolls or turns into a call has no entry. \p Host gives the target's costs.
std::map<unsigned, std::vector<CompiledLoop>>
previewLoops(const Region &R, const Binding &IR,
             llvm::FunctionAnalysisManager &Host, const Target &Machine,
             Hopes Allowed);

} // namespace polly

#endif
