//===- Statements.h - Loops, branches and calls -----------------*- C++ -*-===//

#ifndef POLLY_EMIT_STATEMENTS_H
#define POLLY_EMIT_STATEMENTS_H

#include "polly/emit/Buffers.h"
#include "polly/emit/Emitter.h"
#include "polly/runtime/Threads.h"

namespace polly {

/// Emits the body of \p P, which must be lowered and whose parameters must have
/// values. \p Scratch is the memory that it asks for, or null.
void emitStatements(Emitter &E, ThreadPool &Threads, const loopir::Program &P,
                    llvm::Value *Scratch);

/// Emits a statement in a way of its own, or returns false.
using Override = llvm::function_ref<bool(const loopir::Stmt &)>;

/// Emits \p Body, which has no threads, and offers \p Own each statement first.
void emitBlock(Emitter &E, Buffers &Memory, const loopir::Program &P,
               const loopir::Block &Body, Override Own);

} // namespace polly

#endif
