//===- Splice.h - Calling a fast version before the original ----*- C++ -*-===//

#ifndef POLLY_EMIT_SPLICE_H
#define POLLY_EMIT_SPLICE_H

#include "polly/emit/Emitter.h"
#include "polly/extract/Region.h"

namespace polly {

/// The line of the region's first loop, or else of its function.
const llvm::DILocation *startOf(const Region &R, const llvm::LoopInfo &LI);

std::optional<Reason> verifyNewCode(llvm::ArrayRef<llvm::Function *> Functions);

/// Tries \p Fast before the region, and marks its loops as versioned. If \p
/// Worthwhile is false, which folds away for small constant sizes, there is not
/// even a call.
void splice(Emitter &E, const Region &R, const llvm::LoopInfo &LI,
            const Closure &Fast, const Expr &Worthwhile);

/// Lets \p Local live as long as its function.
void dropLifetimeMarkers(llvm::Value &Local);

} // namespace polly

#endif
