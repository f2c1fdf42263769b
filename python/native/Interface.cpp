// What polly_jit/_native.py calls.

#include "polly/Flags.h"
#include "polly/Report.h"
#include "polly/flags/FlagTable.h"
#include "polly/runtime/gpu/ForJit.h"
#include "python/native/Pipelines.h"

using namespace llvm;

namespace {

struct Bytes {
  const char *Data;
  size_t Size;
};

struct Result {
  Bytes Code, Report, Error;
  uint64_t ArenaBytes;
  bool IsAdaptive;
};

Expected<std::string> run(StringRef Host, ArrayRef<Bytes> Modules,
                          polly_jit::Job &J, const char *Flags,
                          std::string &Report) {
  std::vector<std::string> Words = polly::splitFlags(Flags);
  Words.insert(Words.begin(), "-polly");
  if (Error Problem = polly::parseFlags(Words).moveInto(J.Opts))
    return Problem;
  if (J.Opts.Parallel && Host == "xla")
    return createStringError("-polly-parallel cannot be used with JAX, whose "
                             "runtime shares kernels among its own threads");
  if (J.Opts.offloads() && Host == "xla")
    return createStringError("-polly-target cannot be used with JAX, whose "
                             "loader knows no GPU library");
  if (J.Opts.offloads())
    polly::initializeGPUTargets();
  if (J.Opts.HostParallelFor.empty()) {
    J.Opts.HostParallelFor = "PollyJitParallelFor";
    J.Opts.HostWorkerCount = "PollyJitWorkerCount";
  }
  // XLA's loader knows no other way to get memory.
  if (Host == "xla" && J.Opts.HostAllocate.empty()) {
    J.Opts.HostAllocate = "malloc";
    J.Opts.HostFree = "free";
  }
  // Every compile has a report, but few reports have a reader.
  J.Opts.Advise &= J.Opts.GivenFlags.count("polly-report-advice") != 0;
  // The package turns them into warnings and exceptions.
  J.Opts.PrintNotices = false;
  J.Opts.OnError = [](const std::string &) {};
  J.Opts.OnReport = [&](const polly::Report &Seen) { Report = toJSON(Seen); };
  for (const Bytes &Own : Modules)
    J.Modules.emplace_back(StringRef(Own.Data, Own.Size), "module");
  if (Modules.empty())
    return "";
  if (Host == "numba")
    return simplifyForNumba(J);
  J.HostObject = J.Modules.back();
  J.Modules.pop_back();
  return Host == "xla" ? compileForXla(J) : prepareForMerging(J);
}

} // namespace

/// \p Host is "numba", "xla" or "xla-part". XLA's modules are followed by its
/// object file. Without modules, it checks the flags. \p Out is valid until the
/// thread's next call. A callback would not do: Python drops what is raised in
/// one, and that is where it would raise a pending KeyboardInterrupt.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" void PollyJitRun(const char *Host, const Bytes *Modules,
                            size_t Count, const char *Processor,
                            const char *Features, const char *Flags,
                            Result *Out) {
  thread_local std::string Code, Report, Problem;
  Code = Report = Problem = "";
  polly_jit::Job J{{}, {}, Processor, Features, {}};
  if (Error Failure =
          run(Host, {Modules, Count}, J, Flags, Report).moveInto(Code))
    Problem = toString(std::move(Failure));
  *Out = {{Code.data(), Code.size()},
          {Report.data(), Report.size()},
          {Problem.data(), Problem.size()},
          J.ArenaBytes,
          J.Opts.Adaptive};
}
