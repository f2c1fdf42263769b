//===- Overlap.h - The check that walks tables of rows ----------*- C++ -*-===//

#ifndef POLLY_EMIT_OVERLAP_H
#define POLLY_EMIT_OVERLAP_H

#include "polly/emit/Emitter.h"

namespace polly {

/// Whether no written row or range of \p Spans overlaps another. False as well
/// if there is no memory to find out. The arithmetic of the spans is known not
/// to overflow.
llvm::Value *emitOverlapCheck(Emitter &E, llvm::ArrayRef<Span> Spans);

} // namespace polly

#endif
