//===- Loops.h - The loops of a program -------------------------*- C++ -*-===//

#ifndef POLLY_CODEGEN_LOOPS_H
#define POLLY_CODEGEN_LOOPS_H

#include "polly/codegen/Emitter.h"

namespace polly {

/// Emits the program. Its parameters, inputs and heap buffers have values.
void emitLoops(Emitter &E);

} // namespace polly

#endif
