// The threads of -polly-parallel. Numba's own pools will not do: the one that
// every installation has ends the process if two loops use it at once. LLVM's
// ends it if a thread cannot start.

#include "llvm/ADT/simple_ilist.h"
#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <pthread.h>
#include <unistd.h>

namespace {

/// Tasks that the calling thread and its helpers claim one by one.
struct Batch : llvm::ilist_node<Batch> {
  Batch(int64_t Count, void (*Task)(int64_t, void *), void *Context)
      : Count(Count), Task(Task), Context(Context) {}

  int64_t Count;
  void (*Task)(int64_t, void *);
  void *Context;
  std::atomic<int64_t> Next = 0;
  /// The helpers that may still join, and those at work.
  int64_t Wanted = 0, Working = 0;

  void drain() {
    for (int64_t Index = Next++; Index < Count; Index = Next++)
      Task(Index, Context);
  }
};

class Pool {
public:
  /// Threads do not survive a fork, so each process makes a pool. None is ever
  /// destroyed, since that would wait for threads that may be gone.
  static Pool &get() {
    static std::atomic<Pool *> Current;
    Pool *Own = Current;
    if (!Own || Own->Process != getpid()) {
      auto *Fresh = new Pool;
      if (Current.compare_exchange_strong(Own, Fresh))
        return *Fresh;
      delete Fresh;
    }
    return *Own;
  }

  /// Runs \p B with up to \p Helpers other threads, of those that can start.
  void run(Batch &B, int64_t Helpers) {
    std::unique_lock Held(Lock);
    while (Threads < Helpers && startThread())
      ++Threads;
    B.Wanted = Helpers = std::min(Helpers, Threads);
    if (B.Wanted)
      Open.push_back(B);
    Held.unlock();
    while (Helpers--)
      HasWork.notify_one();
    B.drain();
    Held.lock();
    if (B.Wanted)
      Open.remove(B);
    HasFinished.wait(Held, [&] { return B.Working == 0; });
  }

private:
  bool startThread() {
    auto Main = [](void *Own) -> void * { static_cast<Pool *>(Own)->help(); };
    pthread_t Thread{};
    return pthread_create(&Thread, nullptr, Main, this) == 0;
  }

  [[noreturn]] void help() {
    std::unique_lock Held(Lock);
    while (true) {
      HasWork.wait(Held, [&] { return !Open.empty(); });
      Batch &B = Open.front();
      ++B.Working;
      if (--B.Wanted == 0)
        Open.pop_front();
      Held.unlock();
      B.drain();
      Held.lock();
      if (--B.Working == 0)
        HasFinished.notify_all();
    }
  }

  const pid_t Process = getpid();
  std::mutex Lock;
  std::condition_variable HasWork, HasFinished;
  /// The batches that want helpers.
  llvm::simple_ilist<Batch> Open;
  int64_t Threads = 0;
};

std::atomic<int> MostWorkers = 1;
std::atomic<int (*)()> AskHost;

} // namespace

// NOLINTBEGIN(readability-identifier-naming)

/// A nest gets \p Most threads, or what \p Ask returns on the thread that runs
/// it, if that is not null.
extern "C" void PollyJitLimitWorkers(int Most, int (*Ask)()) {
  MostWorkers = Most;
  AskHost = Ask;
}

extern "C" int64_t PollyJitWorkerCount() {
  auto *Ask = AskHost.load();
  return std::max(Ask ? Ask() : MostWorkers.load(), 1);
}

extern "C" void PollyJitParallelFor(int64_t Count,
                                    void (*Task)(int64_t, void *),
                                    void *Context) {
  Batch B(Count, Task, Context);
  if (int64_t Workers = std::min(Count, PollyJitWorkerCount()); Workers > 1)
    Pool::get().run(B, Workers - 1);
  else
    B.drain();
}

// NOLINTEND(readability-identifier-naming)
