//===- Threads.h - Teams from an OpenMP runtime -----------------*- C++ -*-===//
//
// The runtime only starts the team. The generated code shares out the work
// itself, so both runtimes behave the same.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_CODEGEN_THREADS_H
#define POLLY_CODEGEN_THREADS_H

#include "polly/codegen/Emitter.h"

namespace polly {

/// Whether \p M leaves the runtime's functions their names.
bool canStartThreads(const llvm::Module &M, const Options &Opts);

/// The most threads that a team will have.
llvm::Value *emitThreadLimit(Emitter &E);

/// Emits \p Body, which takes a thread's number and the size of its team. It
/// runs on the calling thread alone unless \p Work is at least \p LeastWork.
void emitTeam(Emitter &E, const Expr &Work, int64_t LeastWork,
              llvm::function_ref<void(llvm::Value *, llvm::Value *)> Body);

/// Emits a team that shares \p Count items. \p Body takes the first and the
/// last of a chunk of them. \p IsUneven says that their costs differ.
void emitSharedLoop(
    Emitter &E, const Expr &Work, llvm::Value *Count, bool IsUneven,
    llvm::function_ref<void(llvm::Value *, llvm::Value *)> Body);

} // namespace polly

#endif
