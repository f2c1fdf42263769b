#include "polly/runtime/gpu/Driver.h"
#include "polly/runtime/gpu/GPURuntime.h"
#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cfenv>
#include <cinttypes>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <iterator>
#include <pthread.h>

using namespace polly::gpu;

namespace {

using Text = char[256];

struct Module {
  uint64_t Hash;
  /// The run that last used it, or 0.
  int64_t LastUse;
  /// Null if it could not be loaded.
  void *Handle;
  int LoadAttempts;
  void *Kernels[PollyGpuMostKernels];
};

/// What is kept of a driver from one run to the next.
struct Platform {
  bool HasTried, IsOpen;
  Text WhyClosed;
  Device Found;
  /// The savings that were passed up, since opening it takes longer.
  int64_t Missed;
  int64_t DeviceBytes, MirrorBytes;
  char *Mirror;
  Module Modules[128];
};

constexpr const Driver *Drivers[] = {&CUDADriver, &OpenCLDriver};
constexpr int64_t Insist = INT64_MAX, StatusBytes = 4;
/// A block above the first size is never kept for the next run, and one below
/// the second always is.
constexpr int64_t MostKeptBytes = int64_t(1) << 30, FewBytes = 16 << 20;

} // namespace

struct PollyGpuRun {
  const Driver *Calls;
  Platform *Own;
  Module *Code;
  const char *Title;
  int Errno;
  bool HasFailed;
  Text WhyFailed;
  int64_t Launches, Uploaded, Downloaded;
  /// Only for a trace.
  double KernelStart, KernelSeconds;
};

namespace {

/// Held from the start of a run to its end. It guards all below.
pthread_mutex_t Lock = PTHREAD_MUTEX_INITIALIZER;
Platform Platforms[2];
PollyGpuRun Current;
int64_t Attempts;
std::atomic<int64_t> Successes;
/// Neither driver works in the child of a fork.
std::atomic<bool> IsForked;
/// Until when the device's memory counts as scarce. Only a run can ask the
/// device, and scarce memory makes runs rarer, so the answer must expire.
std::atomic<double> ScarceUntil;

bool isTraced() {
  const char *Value = std::getenv("POLLY_GPU_TRACE");
  return Value && *Value && std::strcmp(Value, "0") != 0;
}

void traceRefusal(const char *Title, const char *Why) {
  if (isTraced())
    std::fprintf(stderr, "polly: %s: ran on the CPU: %s\n", Title, Why);
}

double now() {
  timespec Time{};
  clock_gettime(CLOCK_MONOTONIC, &Time);
  return double(Time.tv_sec) + 1e-9 * double(Time.tv_nsec);
}

int64_t keptBytesLimit() {
  return now() < ScarceUntil ? FewBytes : MostKeptBytes;
}

/// A driver's compiler needs more stack than the caller's thread may have.
template <typename Work> bool onLargeStack(Work Task) {
  constexpr size_t StackBytes = size_t(16) << 20;
  pthread_attr_t Settings;
  pthread_attr_init(&Settings);
  pthread_attr_setstacksize(&Settings, StackBytes);
  pthread_t Thread;
  int Status = pthread_create(
      &Thread, &Settings,
      [](void *Own) { return (*static_cast<Work *>(Own))() ? Own : nullptr; },
      &Task);
  pthread_attr_destroy(&Settings);
  void *Outcome = nullptr;
  if (Status != 0)
    return fail("no thread could be started for the driver");
  return pthread_join(Thread, &Outcome) == 0 && Outcome;
}

bool open(Platform &Own, int64_t Saving) {
  // A guess at what it takes to start a driver and to compile the kernels.
  constexpr int64_t OpeningNanoseconds = 500000000;
  const char *Given = std::getenv("POLLY_GPU_DEVICE");
  bool IsChosen = Given && *Given;
  if (!Own.HasTried) {
    if (Saving < OpeningNanoseconds - Own.Missed) {
      Own.Missed += Saving;
      return fail("the calls so far would not repay opening the GPU");
    }
    Own.HasTried = true;
    char *End = nullptr;
    long Number = IsChosen ? std::strtol(Given, &End, 10) : -1;
    if (IsChosen && (*End || Number < 0 || Number > INT32_MAX))
      fail("POLLY_GPU_DEVICE is '%s', and not the number of a device", Given);
    else
      Own.IsOpen = onLargeStack([&] {
        return Current.Calls->Open(static_cast<int>(Number), Own.Found);
      });
    std::memcpy(Own.WhyClosed, Current.WhyFailed, sizeof(Text));
  }
  if (!Own.IsOpen)
    return fail("%s", Own.WhyClosed);
  return Saving == Insist || !Own.Found.IsCPU || IsChosen ||
         fail("the device is the CPU itself");
}

bool hasFeatures(const Device &Own, int32_t Needed) {
  int32_t Missing = Own.Lacks & Needed;
  if (Missing & PollyGpuDoubles)
    return fail("%s has no doubles", Own.Name);
  if (Missing & PollyGpuExactFloatDivision)
    return fail("%s does not divide floats exactly", Own.Name);
  return !Missing || fail("%s flushes denormals", Own.Name);
}

bool resume(Platform &Own, const Driver &Calls) {
  bool AreLost = false, HasResumed = Calls.Resume(AreLost);
  if (AreLost) {
    Own.DeviceBytes = Own.MirrorBytes = 0;
    Own.Mirror = nullptr;
    std::fill(std::begin(Own.Modules), std::end(Own.Modules), Module());
  }
  return HasResumed;
}

bool load(const void *Image, int64_t Bytes, uint64_t Hash) {
  // The cause of a failure may pass, but each attempt is a compile.
  constexpr int MostLoadAttempts = 3;
  const Driver &Calls = *Current.Calls;
  Module *Slot = Current.Own->Modules;
  int Failures = 0;
  for (Module &Known : Current.Own->Modules) {
    if (Known.LastUse && Known.Hash == Hash) {
      Known.LastUse = Attempts;
      Current.Code = Slot = &Known;
      Failures = Known.LoadAttempts;
      if (Known.Handle || Failures == MostLoadAttempts)
        return Known.Handle || fail("the driver has refused its kernels");
      break;
    }
    Slot = Known.LastUse < Slot->LastUse ? &Known : Slot;
  }
  return onLargeStack([&] {
    if (!Calls.Enter())
      return false;
    for (void *Kernel : Slot->Kernels)
      if (Kernel)
        Calls.DropKernel(Kernel);
    if (Slot->Handle)
      Calls.Unload(Slot->Handle);
    *Slot = {Hash, Attempts, Calls.Load(Image, Bytes), Failures + 1, {}};
    Current.Code = Slot;
    Calls.Leave();
    return Slot->Handle != nullptr;
  });
}

bool reserve(Platform &Own, int64_t DeviceBytes, int64_t MirrorBytes) {
  if (DeviceBytes > Own.DeviceBytes)
    Own.DeviceBytes = Current.Calls->Allocate(DeviceBytes) ? DeviceBytes : 0;
  if (!Current.HasFailed && MirrorBytes > Own.MirrorBytes)
    Own.MirrorBytes = Current.Calls->AllocateMirror(MirrorBytes, Own.Mirror)
                          ? MirrorBytes
                          : 0;
  return !Current.HasFailed;
}

void freeBlocks(Platform &Own, const Driver &Calls) {
  Calls.Allocate(Own.DeviceBytes = 0);
  Calls.AllocateMirror(Own.MirrorBytes = 0, Own.Mirror);
}

/// Times the kernels apart from the transfers.
void stopKernelClock(PollyGpuRun &Run) {
  if (Run.KernelStart != 0 && Run.KernelSeconds == 0 && Run.Calls->Finish())
    Run.KernelSeconds = now() - Run.KernelStart;
}

bool finishRun(PollyGpuRun &Run) {
  if (Run.HasFailed)
    traceRefusal(Run.Title, Run.WhyFailed);
  else if (isTraced())
    std::fprintf(stderr,
                 "polly: %s: ran on %s: %" PRId64
                 " launches in %.3f ms, %" PRId64 " bytes in, %" PRId64
                 " bytes out\n",
                 Run.Title, Run.Own->Found.Name, Run.Launches,
                 Run.KernelSeconds * 1e3, Run.Uploaded, Run.Downloaded);
  bool HasSucceeded = !Run.HasFailed;
  Successes += HasSucceeded && Run.Launches > 0;
  int Errno = Run.Errno;
  pthread_mutex_unlock(&Lock);
  errno = Errno;
  return HasSucceeded;
}

/// Kernels round to nearest and keep denormals, whatever this thread does.
const char *whyBitsWouldDiffer(int32_t Needed) {
#if defined(__x86_64__)
  constexpr uint64_t Direction = 0x6000, Flushing = 0x8040;
  uint64_t Mode = __builtin_ia32_stmxcsr();
#elif defined(__aarch64__)
  constexpr uint64_t Direction = 0xc00000, Flushing = 0x1000001;
  uint64_t Mode = 0;
  asm volatile("mrs %0, fpcr" : "=r"(Mode));
#else
  constexpr uint64_t Direction = 1, Flushing = 0;
  uint64_t Mode = std::fegetround() != FE_TONEAREST;
#endif
  if (Mode & Direction)
    return "the thread does not round to nearest";
  if ((Mode & Flushing) &&
      (Needed & (PollyGpuFloatDenormals | PollyGpuDoubleDenormals)))
    return "the thread flushes denormals, which a GPU keeps";
  return nullptr;
}

/// Takes the lock, or says why not.
const char *acquire(int32_t Needed, int64_t DeviceBytes, int64_t MirrorBytes,
                    int64_t Saving) {
  static pthread_once_t Once = PTHREAD_ONCE_INIT;
  pthread_once(
      &Once, [] { pthread_atfork(nullptr, nullptr, [] { IsForked = true; }); });
  if (IsForked)
    return "the process was forked after it first offloaded";
  if (DeviceBytes < StatusBytes || MirrorBytes < StatusBytes)
    return "its size overflows 64 bits";
  // To lock a new mirror's pages takes up to a nanosecond for each byte.
  bool IsKept = std::max(DeviceBytes, MirrorBytes) <= keptBytesLimit();
  if (Saving <= (IsKept ? 0 : MirrorBytes))
    return "that is expected to be faster, transfers counted";
  if (const char *Why = whyBitsWouldDiffer(Needed))
    return Why;
  if ((Saving == Insist ? pthread_mutex_lock(&Lock)
                        : pthread_mutex_trylock(&Lock)))
    return "another thread has the GPU";
  return nullptr;
}

} // namespace

// NOLINTNEXTLINE(modernize-avoid-variadic-functions)
bool polly::gpu::fail(const char *Format, ...) {
  if (!Current.HasFailed) {
    va_list Arguments;
    va_start(Arguments, Format);
    std::vsnprintf(Current.WhyFailed, sizeof(Text), Format, Arguments);
    va_end(Arguments);
  }
  Current.HasFailed = true;
  return false;
}

PollyGpuRun *pollyGpuBegin(int32_t Kind, const void *Image, int64_t ImageBytes,
                           uint64_t Hash, const char *Title,
                           int64_t DeviceBytes, int64_t MirrorBytes,
                           int64_t Saving) {
  int Errno = errno;
  int32_t Needed = ~Kind & PollyGpuAllFeatures;
  Kind &= ~PollyGpuAllFeatures;
  if (const char *Why = acquire(Needed, DeviceBytes, MirrorBytes, Saving)) {
    traceRefusal(Title, Why);
    errno = Errno;
    return nullptr;
  }
  ++Attempts;
  Current = {};
  Current.Calls = Drivers[Kind];
  Platform &Own = *(Current.Own = &Platforms[Kind]);
  Current.Title = Title;
  Current.Errno = Errno;
  if (open(Own, Saving) && hasFeatures(Own.Found, Needed) &&
      resume(Own, *Current.Calls) && load(Image, ImageBytes, Hash) &&
      Current.Calls->Enter()) {
    if (reserve(Own, DeviceBytes, MirrorBytes)) {
      std::memset(Own.Mirror, 0, StatusBytes);
      Current.Calls->Upload(Own.Mirror, 0, StatusBytes);
      return &Current;
    }
    freeBlocks(Own, *Current.Calls);
    Current.Calls->Leave();
  }
  finishRun(Current);
  return nullptr;
}

char *pollyGpuMirror(PollyGpuRun *Run) { return Run->Own->Mirror; }

void pollyGpuUpload(PollyGpuRun *Run, int64_t Offset, int64_t Bytes) {
  if (!Run->HasFailed && Bytes > 0 &&
      Run->Calls->Upload(Run->Own->Mirror, Offset, Bytes))
    Run->Uploaded += Bytes;
}

void pollyGpuLaunch(PollyGpuRun *Run, int32_t Kernel, int64_t Blocks,
                    int32_t Threads, int32_t Count, const int64_t *Arguments) {
  if (Blocks > INT32_MAX)
    fail("a kernel needs more than 2^31 blocks");
  if (Run->HasFailed || Blocks <= 0)
    return;
  void *&Handle = Run->Code->Kernels[Kernel];
  if (!Handle) {
    char Name[32];
    std::snprintf(Name, sizeof Name, POLLY_GPU_KERNEL_PREFIX "%d", Kernel);
    Handle = Run->Calls->FindKernel(Run->Code->Handle, Name);
  }
  if (Run->Launches == 0 && isTraced() && Run->Calls->Finish())
    Run->KernelStart = now();
  if (Handle && Run->Calls->Launch(Handle, Blocks, Threads, Count, Arguments))
    ++Run->Launches;
}

void pollyGpuDownload(PollyGpuRun *Run, int64_t Offset, int64_t Bytes) {
  stopKernelClock(*Run);
  if (!Run->HasFailed && Bytes > 0 &&
      Run->Calls->Download(Run->Own->Mirror, Offset, Bytes))
    Run->Downloaded += Bytes;
}

int32_t pollyGpuWait(PollyGpuRun *Run) {
  const char Clear[StatusBytes] = {};
  stopKernelClock(*Run);
  if (!Run->HasFailed)
    Run->Calls->Download(Run->Own->Mirror, 0, StatusBytes);
  // Even after a failure, since the mirror must be idle for the next run.
  if (Run->Calls->Finish() && !Run->HasFailed &&
      std::memcmp(Run->Own->Mirror, Clear, StatusBytes) != 0)
    fail("a math function needs the C library");
  return !Run->HasFailed;
}

int32_t pollyGpuEnd(PollyGpuRun *Run) {
  int64_t Kept = std::max(Run->Own->DeviceBytes, Run->Own->MirrorBytes);
  constexpr double ScarceSeconds = 10;
  if (Kept > FewBytes)
    ScarceUntil = Run->Calls->IsMemoryScarce() ? now() + ScarceSeconds : 0;
  // OpenCL may allocate late, and so report scarce memory as a failed step.
  if (Kept > (Run->HasFailed ? FewBytes : keptBytesLimit()))
    freeBlocks(*Run->Own, *Run->Calls);
  Run->Calls->Leave();
  return finishRun(*Run);
}

int64_t pollyGpuRuns() { return Successes; }

void pollyGpuFreeMemory() {
  if (IsForked)
    return;
  int Errno = errno;
  pthread_mutex_lock(&Lock);
  for (Platform &Own : Platforms) {
    const Driver &Calls = *Drivers[&Own - Platforms];
    if (Own.DeviceBytes == 0 || !resume(Own, Calls) || !Calls.Enter())
      continue;
    freeBlocks(Own, Calls);
    Calls.Leave();
  }
  pthread_mutex_unlock(&Lock);
  errno = Errno;
}
