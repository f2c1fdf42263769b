// The threads of -polly-parallel. Numba's own pools will not do: the one that
// every installation has ends the process if two loops use it at once.

#include "llvm/Support/ThreadPool.h"
#include <unistd.h>

using namespace llvm;

/// Threads do not survive a fork, so each process makes a pool. None is ever
/// destroyed, since that would wait for threads that may be gone.
static ThreadPoolInterface &pool() {
  static std::atomic<std::pair<pid_t, DefaultThreadPool> *> Current;
  auto *Own = Current.load();
  if (!Own || Own->first != getpid()) {
    Own = new std::pair<pid_t, DefaultThreadPool>(
        std::piecewise_construct, std::tuple(getpid()), std::tuple());
    Current = Own;
  }
  return Own->second;
}

// NOLINTBEGIN(readability-identifier-naming)

extern "C" int64_t PollyJitWorkerCount() { return pool().getMaxConcurrency(); }

extern "C" void PollyJitParallelFor(int64_t Count,
                                    void (*Task)(int64_t, void *),
                                    void *Context) {
  ThreadPoolTaskGroup Others(pool());
  for (int64_t Index = 1; Index < Count; ++Index)
    Others.async([=] { Task(Index, Context); });
  Task(0, Context);
}

// NOLINTEND(readability-identifier-naming)
