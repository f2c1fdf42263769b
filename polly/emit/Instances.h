//===- Instances.h - The code of an instance, with its branches -*- C++ -*-===//

#ifndef POLLY_EMIT_INSTANCES_H
#define POLLY_EMIT_INSTANCES_H

#include "polly/emit/Buffers.h"

namespace polly {

/// Returns the value of the last instruction, or null.
llvm::Value *emitInstance(Emitter &E, Buffers &Memory,
                          const loopir::Instance &Own);

} // namespace polly

#endif
