//===- Verdicts.h - What happened to each nest ------------------*- C++ -*-===//

#ifndef POLLY_PASSES_VERDICTS_H
#define POLLY_PASSES_VERDICTS_H

#include "polly/support/Reason.h"
#include "llvm/IR/DebugLoc.h"
#include <optional>

namespace llvm {
class Function;
} // namespace llvm

namespace polly {

struct Verdict {
  llvm::DebugLoc Location;
  /// Why the nest was left alone; nothing if it was optimized.
  std::optional<Reason> Refusal;
  /// What was done to it.
  std::string Summary;
};

/// Sends \p V out as an optimization remark about \p F: from the pass `polly`,
/// or `polly-detect` if the nest could not be modelled.
void emitRemark(const llvm::Function &F, const Verdict &V);

} // namespace polly

#endif
