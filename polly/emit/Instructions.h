//===- Instructions.h - One instruction of the loop IR ----------*- C++ -*-===//

#ifndef POLLY_EMIT_INSTRUCTIONS_H
#define POLLY_EMIT_INSTRUCTIONS_H

#include "polly/emit/Buffers.h"

namespace polly {

/// \p Earlier has the values of the instance so far. Returns its value, or
/// null.
llvm::Value *emitInstruction(Emitter &E, Buffers &Memory,
                             const loopir::Instr &I,
                             llvm::ArrayRef<llvm::Value *> Earlier);

/// For a call that may set errno, and whose operands never change. LLVM would
/// repeat it, but that matters only if it fails and has a rank.
llvm::Value *emitOnce(Emitter &E, Buffers &Memory, const loopir::Instr &I,
                      llvm::ArrayRef<llvm::Value *> Earlier);

} // namespace polly

#endif
