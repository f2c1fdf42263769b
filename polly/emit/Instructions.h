//===- Instructions.h - The straight-line code of an instance ---*- C++ -*-===//

#ifndef POLLY_EMIT_INSTRUCTIONS_H
#define POLLY_EMIT_INSTRUCTIONS_H

#include "polly/emit/Buffers.h"

namespace polly {

/// Returns the value of the last instruction, or null.
llvm::Value *emitInstance(Emitter &E, Buffers &Memory,
                          const loopir::Instance &Own);

} // namespace polly

#endif
