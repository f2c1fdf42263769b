//===- Statements.h - Loops, branches and calls -----------------*- C++ -*-===//

#ifndef POLLY_EMIT_STATEMENTS_H
#define POLLY_EMIT_STATEMENTS_H

#include "polly/emit/Emitter.h"
#include "polly/runtime/Threads.h"

namespace polly {

/// Emits the body of \p P, which must be lowered and whose parameters must have
/// values. \p Scratch is the memory that it asks for, or null.
void emitStatements(Emitter &E, ThreadPool &Threads, const loopir::Program &P,
                    llvm::Value *Scratch);

} // namespace polly

#endif
