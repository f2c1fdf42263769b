//===- Instructions.h - The straight-line code of an instance ---*- C++ -*-===//

#ifndef POLLY_EMIT_INSTRUCTIONS_H
#define POLLY_EMIT_INSTRUCTIONS_H

#include "polly/emit/Buffers.h"

namespace polly {

void emitInstance(Emitter &E, Buffers &Memory, const loopir::Instance &Own);

} // namespace polly

#endif
