//===- Threads.h - Teams from an OpenMP runtime -----------------*- C++ -*-===//
//
// The runtime only starts the team. The generated code shares out the work
// itself, so OpenMP and a host's pool behave the same.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_RUNTIME_THREADS_H
#define POLLY_RUNTIME_THREADS_H

#include "polly/Options.h"
#include "polly/builder/Builder.h"

namespace polly {

/// Why code in \p M cannot start threads, or null.
const char *whyNoThreads(const llvm::Module &M, const Options &Opts);

class ThreadPool {
public:
  ThreadPool(Builder &B, const Options &Opts, bool HasClock)
      : B(B), Opts(Opts), HasClock(HasClock) {}

  /// The most threads that a team will have.
  llvm::Value *maxWorkers();

  /// Calls `Task(w, n)` for each w below some n of at most \p Workers, each on
  /// a thread of its own, and waits for all. Unless the work \p IsLarge, and
  /// teams have lately paid at this place, n is 1.
  void parallelFor(llvm::Value *Workers, llvm::Value *IsLarge,
                   const Closure &Task);

private:
  /// If \p IsTimed, returns the cycles of all tasks together.
  llvm::Value *runTeam(llvm::Value *Workers, const Closure &Task, bool IsTimed);
  llvm::Function *forkFunction();

  Builder &B;
  const Options &Opts;
  bool HasClock;
  llvm::Function *Fork = nullptr;
};

} // namespace polly

#endif
