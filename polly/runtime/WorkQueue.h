//===- WorkQueue.h - Chunks that workers claim as they go -------*- C++ -*-===//

#ifndef POLLY_RUNTIME_WORKQUEUE_H
#define POLLY_RUNTIME_WORKQUEUE_H

#include "polly/Options.h"
#include "polly/builder/Builder.h"

namespace polly {

/// Serves the dynamic, guided and runtime schedules with one atomic counter.
class WorkQueue {
public:
  /// Emits what must come before the team starts.
  WorkQueue(Builder &B, const Options &Opts);

  /// Emits one worker's loop. \p Body takes the first and the last of a chunk
  /// of the items below \p Count.
  void drain(llvm::Value *Count, llvm::Value *Workers,
             llvm::function_ref<void(llvm::Value *, llvm::Value *)> Body) const;

private:
  Builder &B;
  llvm::Value *Schedule, *Chunk, *Claimed;
};

} // namespace polly

#endif
