//===- IrEmitter.h - Tensor operations as naive loops -----------*- C++ -*-===//

#ifndef POLLY_TOOLS_BACKEND_IREMITTER_H
#define POLLY_TOOLS_BACKEND_IREMITTER_H

#include "tools/backend/Computation.h"

namespace llvm {
class Module;
} // namespace llvm

namespace backend {

/// Adds `void run(void **Buffers)` to \p M. There is a buffer for each node.
void emitComputation(const Computation &C, llvm::Module &M);

} // namespace backend

#endif
