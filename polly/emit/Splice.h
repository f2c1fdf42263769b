//===- Splice.h - Calling a fast version before the original ----*- C++ -*-===//

#ifndef POLLY_EMIT_SPLICE_H
#define POLLY_EMIT_SPLICE_H

#include "polly/emit/Emitter.h"
#include "polly/extract/prepare/Region.h"
#include "polly/runtime/Trials.h"

namespace polly {

/// The line of the region's first loop, or else of its function.
const llvm::DILocation *startOf(const Region &R, const llvm::LoopInfo &LI);

/// \p Captured are the values that the host is to pass in.
std::optional<Reason>
verifyNewCode(llvm::ArrayRef<llvm::Function *> Functions,
              llvm::ArrayRef<llvm::Value *> Captured = {});

/// Has LLVM's vectorizers skip \p F if its loops are final. Pairing its scalars
/// takes long, and turns interleaved sums into gathers.
void keepFromVectorizers(llvm::Function &F);

/// Tries \p Fast before the region, and marks its loops as versioned. If \p
/// Worthwhile is false, which folds away for small constant sizes, there is not
/// even a call. \p Timing may be null.
void splice(Emitter &E, const Region &R, const llvm::LoopInfo &LI,
            const Closure &Fast, const Expr &Worthwhile, Trials *Timing);

} // namespace polly

#endif
