// Compiles random nests with and without Polly, and compares them bit for bit.
// POLLY_FIRST_BATCH and POLLY_BATCHES choose other and more of them.

#include "polly/Flags.h"
#include "polly/jit/Jit.h"
#include "polly/runtime/gpu/GPURuntime.h"
#include "tests/differential/Hosting.h"
#include "tests/differential/Program.h"
#include "tests/differential/Schedules.h"
#include "tests/differential/Surroundings.h"
#include "tests/differential/Trials.h"
#include "tests/differential/Writer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"
#include "gtest/gtest.h"
#include <csignal>
#include <fstream>
#include <set>
#include <unistd.h>

namespace differential {
namespace {

constexpr uint64_t KernelsPerBatch = 12;

uint64_t setting(const char *Name, uint64_t Default) {
  const char *Value = std::getenv(Name);
  return Value ? std::strtoull(Value, nullptr, 10) : Default;
}

/// The IR that clang hands to the optimizer, or that it has already optimized.
std::string compileToIR(const std::string &Source, Dice &Random,
                        const std::vector<const char *> &Flags,
                        bool &IsOptimized) {
  std::string Input = testing::TempDir() + "nests.c",
              Output = testing::TempDir() + "nests.bc";
  std::ofstream(Input) << Source;
  std::vector<llvm::StringRef> Command{
      std::getenv("CLANG"), "-O2",   "-w",  "-c", "-emit-llvm",
      "-ffp-contract=off",  "-fPIC", Input, "-o", Output};
#ifdef __x86_64__
  Command.emplace_back(Random.pick<const char *>(
      {"-march=x86-64", "-march=x86-64-v2", "-march=native"}));
#endif
  if (Random.chance(20))
    Command.emplace_back("-fwrapv");
  if (Random.chance(20))
    Command.emplace_back("-fno-strict-aliasing");
  llvm::append_range(Command, Flags);
  // Sanitizers come after Polly.
  IsOptimized = Random.chance(20) && sanitizerFlags().empty();
  if (IsOptimized)
    Command.insert(Command.end(), {"-fno-vectorize", "-fno-slp-vectorize",
                                   "-mllvm", "-unroll-max-count=1", "-mllvm",
                                   "-unroll-full-max-count=1"});
  else
    Command.insert(Command.end(), {"-Xclang", "-disable-llvm-passes"});
  EXPECT_EQ(llvm::sys::ExecuteAndWait(Command[0], Command), 0) << Source;
  auto File = llvm::MemoryBuffer::getFile(Output);
  return File ? (*File)->getBuffer().str() : "";
}

/// Small caches and tiles let small arrays cross their edges.
std::vector<std::string> randomFlags(Dice &Random) {
  std::vector<std::string> Flags{"-polly", "-polly-count-fast-runs",
                                 "-polly-notices=false",
                                 "-polly-codegen-verify"};
  auto Sometimes = [&](long Percent, const std::vector<std::string> &More) {
    if (Random.chance(Percent))
      Flags.insert(Flags.end(), More.begin(), More.end());
  };
  Sometimes(85, {"-polly-process-unprofitable"});
  Sometimes(50, {"-polly-target-1st-cache-level-size=1024",
                 "-polly-target-2nd-cache-level-size=1024"});
  Sometimes(50,
            {Random.word({"-polly-tile-sizes=3:5:7", "-polly-tile-sizes=8:2",
                          "-polly-default-tile-size=9"})});
  Sometimes(50, {"-polly-target-vector-register-bitwidth=" +
                 Random.word({"64", "256", "512"})});
  Sometimes(20, {"-polly-target-vector-registers=32"});
  Sometimes(10, {"-polly-pattern-matching-based-opts=false"});
  for (const char *Flag : {"-polly-2nd-level-tiling", "-polly-register-tiling",
                           "-polly-loopfusion-greedy", "-polly-opt-fusion=min",
                           "-polly-prevect-width=3", "-polly-merge-nests=false",
                           "-polly-parallel-force", "-polly-run-inliner",
                           "-polly-opt-optimize-only=all"})
    Sometimes(8, {Flag});
  for (const char *Flag :
       {"-polly-vectorizer=none", "-polly-postopts=false",
        "-polly-reschedule=false", "-polly-opt-simplify-deps=no",
        "-polly-opt-outer-coincidence=yes",
        "-polly-dependences-analysis-type=memory-based",
        "-polly-detect-reductions=false"})
    Sometimes(3, {Flag});
  Sometimes(20, {"-polly-run-dce"});
  Sometimes(30, {"-polly-allow-nonaffine-loops"});
  Sometimes(5, {"-polly-context=[n0, ld] -> { : n0 > 3 and ld > n0 }"});
  Sometimes(15,
            {"-polly-position=" + Random.word({"early", "before-vectorizer"})});
  Sometimes(25,
            {"-polly-parallel", "-polly-num-threads=" + Random.word({"2", "3"}),
             "-polly-scheduling=" +
                 Random.word({"static", "dynamic", "guided", "runtime"})});
  return Flags;
}

/// More for clang, and for Polly.
void addWideFlags(Dice &Random, std::vector<const char *> &ForClang,
                  std::vector<std::string> &ForPolly) {
  for (const char *Flag :
       {"-g", "-fstack-protector-strong", "-fno-strict-float-cast-overflow"})
    if (Random.chance(15))
      ForClang.push_back(Flag);
  if (Random.chance(15))
    ForPolly.push_back("-polly-scratch=" + Random.word({"stack", "none"}));
  if (Random.chance(20) || isUnderThreadSanitizer())
    ForPolly.insert(ForPolly.end(),
                    {"-polly-parallel", "-polly-parallel-force"});
  if (Random.chance(30) || isUnderThreadSanitizer())
    ForPolly.emplace_back("-polly-omp-backend=GNU");
}

struct Tally {
  uint64_t Nests = 0, Kernels = 0, RanFast = 0, RanOnDevice = 0;
  std::map<std::string, uint64_t> Verdicts;
  std::vector<std::string> Faults;
};

void count(const polly::NestReport &Nest, const std::string &Context,
           Tally &Total) {
  std::string Verdict =
      Nest.isOptimized() ? "Optimized" : polly::nameOf(Nest.Obstacles[0].Kind);
  ++Total.Verdicts[Verdict];
  for (const std::string &Text : Nest.isOptimized()
                                     ? Nest.Transformations
                                     : std::vector{Nest.Obstacles[0].Message})
    if (llvm::Regex("no GPU.*(bug|cannot compile|breaks|not order|once)")
            .match(Text))
      Total.Faults.push_back(
          llvm::join_items(": ", Context, Nest.Function, Text));
  // The later stages would have caught a fault of the earlier ones.
  if (Verdict == "InvalidCode" || Verdict == "IllegalSchedule")
    Total.Faults.push_back(Context + ", " + Nest.Function + ": " +
                           Nest.Obstacles[0].Message);
}

std::unique_ptr<llvm::Module> parse(const std::string &IR,
                                    llvm::LLVMContext &Context) {
  llvm::SMDiagnostic Problem;
  return llvm::parseIR(llvm::MemoryBufferRef(IR, "nests"), Problem, Context);
}

/// \p Flag, which may be none or several, comes after the random ones.
void runBatch(uint64_t Batch, Tally &Total, bool IsWide,
              const std::string &Flag = "", Family Only = nullptr) {
  Dice Random(Batch), Extra(~Batch);
  std::vector<Kernel> Kernels;
  std::string Source = prelude() + (IsWide ? nameClashes(Extra) : "");
  for (uint64_t Number = 0; Number < KernelsPerBatch; ++Number) {
    Kernels.push_back(
        generateKernel(Batch * KernelsPerBatch + Number, IsWide, Only));
    Source += Kernels.back().Source;
  }
  std::vector<const char *> ForClang = sanitizerFlags();
  std::vector<std::string> ForPolly;
  if (IsWide)
    addWideFlags(Extra, ForClang, ForPolly);
  bool IsOptimized = false;
  std::string IR = compileToIR(Source, Random, ForClang, IsOptimized);
  polly::JitConfig Config;
  Config.ClOpts = randomFlags(Random);
  // Advice edits copies of the nests that are left alone.
  if (Batch % 4 == 3)
    Config.ClOpts.emplace_back("-polly-report-json=/dev/null");
  llvm::append_range(Config.ClOpts, ForPolly);
  for (llvm::StringRef Word : llvm::split(Flag, ' '))
    Config.ClOpts.push_back(Word.str());
  bool HasOwnSchedules = Random.chance(15) || Flag == "-disable-polly-legality";
  // LLVM can hide a fault as well as show one, and takes most of the time.
  bool IsAlone = Random.chance(88) || !sanitizerFlags().empty();
  std::string Context =
      "batch " + std::to_string(Batch) + (IsAlone ? " without -O3," : "") +
      (HasOwnSchedules ? " with its own schedules and " : " with ") +
      llvm::join(Config.ClOpts, " ");
  // Written at once, since wrong code may well crash.
  std::ofstream(testing::TempDir() + "batch") << Context << "\n";
  // The functions whose first nest was optimized as a whole.
  std::set<std::string> IsWhole, Reported;
  Config.OnReport = [&](const polly::Report &Seen) {
    for (const polly::NestReport &Nest : Seen.Nests) {
      count(Nest, Context, Total);
      if (Reported.insert(Nest.Function).second && Nest.isOptimized())
        IsWhole.insert(Nest.Function);
    }
    llvm::append_range(Total.Faults, Seen.Errors);
  };
  polly::Options Opts = llvm::cantFail(polly::parseFlags(Config.ClOpts));
  Opts.OnReport = Config.OnReport;
  llvm::LLVMContext Owner;
  std::unique_ptr<llvm::Module> M = parse(IR, Owner);
  makeReference(*M);
  auto Reference = std::make_unique<Program>(*M);
  M = parse(IR, Owner);
  addFastMathFlags(*M, Kernels);
  if (HasOwnSchedules)
    scheduleAtRandom(*M, Opts, Random, Total.Verdicts);
  else if (IsAlone)
    runPollyAlone(*M, Opts);
  EXPECT_EQ(findLostAttribute(*M), "") << Context;
  instrument(*M);
  auto Fast = IsAlone ? std::make_unique<Program>(*M)
                      : std::make_unique<Program>(*M, Config);

  for (uint64_t Number = 0; Number < KernelsPerBatch; ++Number) {
    const Kernel &K = Kernels[Number];
    std::ofstream(testing::TempDir() + "kernel.c") << prelude() << K.Source;
    // A loop that runs through a gap between far bounds would never end.
    alarm(30);
    uint64_t Before = Fast->fastRuns(), Seen = Before;
    int64_t Offloaded = pollyGpuRuns();
    // LLVM may speculate a guarded call in the original, or in what it has
    // already optimized.
    auto IsErrnoExact = [&] {
      bool RanOnce =
          std::exchange(Seen, Fast->fastRuns()) + 1 == Fast->fastRuns();
      return !K.GuardsLibraryCall ||
             (RanOnce && !IsOptimized && IsWhole.count(K.Name));
    };
    std::string Fault = compareRuns(K, Batch * KernelsPerBatch + Number,
                                    Reference->lookup(K.Name),
                                    Fast->lookup(K.Name), IsErrnoExact);
    if (!Fault.empty())
      Total.Faults.push_back(llvm::join_items("\n", Context, Fault, K.Source));
    alarm(0);
    ++Total.Kernels;
    Total.Nests += K.Nests;
    Total.RanFast += Fast->fastRuns() > Before;
    Total.RanOnDevice += pollyGpuRuns() > Offloaded;
  }
}

constexpr uint64_t UsualBatches = 50;

TEST(Differential, RandomNestsComputeTheSameBits) {
  Tally Total;
  uint64_t First = setting("POLLY_FIRST_BATCH", 0);
  for (uint64_t Batch = First;
       Batch < First + setting("POLLY_BATCHES", UsualBatches); ++Batch) {
    runBatch(Batch, Total, /*IsWide=*/true);
    for (const std::string &Fault : std::exchange(Total.Faults, {}))
      ADD_FAILURE() << Fault;
  }
  std::cout << Total.Nests << " nests; the fast version ran in "
            << Total.RanFast << " of " << Total.Kernels << " kernels\n";
  for (const auto &[Name, Count] : Total.Verdicts)
    std::cout << "  " << Name << ": " << Count << "\n";
  EXPECT_GE(2 * Total.RanFast, Total.Kernels);
}

Tally runFamily(Family Only, uint64_t Batches) {
  Tally Total;
  uint64_t First = setting("POLLY_FIRST_BATCH", 0);
  for (uint64_t Batch = First;
       Batch < First + setting("POLLY_BATCHES", Batches); ++Batch)
    runBatch(Batch, Total, /*IsWide=*/false, "", Only);
  EXPECT_EQ(llvm::join(Total.Faults, "\n"), "");
  return Total;
}

TEST(Constructs, RandomSpellingsComputeTheSameBits) {
  Tally Total = runFamily(writeConstruct, 15);
  EXPECT_GE(2 * Total.RanFast, Total.Kernels);
}

TEST(Shapes, RandomSpellingsComputeTheSameBits) {
  Tally Total = runFamily(writeShape, 15);
  EXPECT_GE(2 * Total.RanFast, Total.Kernels);
}

TEST(LargeBodies, RandomLineSolversComputeTheSameBits) {
  Tally Total = runFamily(writeLineSolver, 12);
  EXPECT_GE(4 * Total.RanFast, Total.Kernels);
}

// tests/gpu/on_pocl.sh provides the device, unless POLLY_CUDA=1 takes a GPU.
TEST(DISABLED_Offload, RandomNestsComputeTheSameBits) {
  std::string Flags = "-polly-target=gpu -polly-gpu-runtime=";
  Flags += setting("POLLY_CUDA", 0) ? "libcudart" : "libopencl";
  const Family Families[] = {nullptr, nullptr, writeShape, nullptr,
                             writeConstruct};
  Tally Total;
  uint64_t First = setting("POLLY_FIRST_BATCH", 0);
  for (uint64_t Batch = First; Batch < First + setting("POLLY_BATCHES", 5);
       ++Batch) {
    Family Only = Families[Batch % std::size(Families)];
    runBatch(Batch, Total, /*IsWide=*/!Only && Batch % 2 == 1, Flags, Only);
    for (const std::string &Fault : std::exchange(Total.Faults, {}))
      ADD_FAILURE() << Fault;
  }
  std::cout << Total.Nests << " nests; a GPU ran in " << Total.RanOnDevice
            << " of " << Total.Kernels << " kernels\n";
  EXPECT_GE(5 * Total.RanOnDevice, Total.Kernels);
}

TEST(RareNests, NoLoopIdlesBetweenFarBounds) {
  // Inner loops that never run, and a bound that is cut to 16 bits.
  for (uint64_t Batch : {10086, 10766, 10803, 13381}) {
    Tally Total;
    runBatch(Batch, Total, /*IsWide=*/false);
    EXPECT_EQ(llvm::join(Total.Faults, "\n"), "");
    EXPECT_GT(Total.RanFast, 0U) << Batch;
  }
}

TEST(RareNests, AnIndirectOperandIsPacked) {
  Tally Total;
  runBatch(368, Total, /*IsWide=*/false);
  EXPECT_EQ(llvm::join(Total.Faults, "\n"), "");
  EXPECT_GT(Total.RanFast, 0U);
}

/// Ends the process at the first wrong result.
void runUntilWrong(const std::string &Sabotage) {
  std::signal(SIGSEGV, [](int) {
    constexpr std::string_view Message = "it touched a guard page";
    _exit(
        static_cast<int>(write(STDERR_FILENO, Message.data(), Message.size())));
  });
  Tally Total;
  for (uint64_t Batch = 0; Batch < UsualBatches && Total.Faults.empty();
       ++Batch)
    runBatch(Batch, Total, /*IsWide=*/false, Sabotage);
  if (!Total.Faults.empty()) {
    std::cerr << Total.Faults[0];
    std::abort();
  }
}

class WithoutACheckDeathTest : public testing::TestWithParam<const char *> {};

TEST_P(WithoutACheckDeathTest, TheSameNestsGoWrong) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(runUntilWrong(GetParam()), "differs|guard page");
}

INSTANTIATE_TEST_SUITE_P(Teeth, WithoutACheckDeathTest,
                         testing::Values("-polly-ignore-aliasing",
                                         "-polly-ignore-inbounds",
                                         "-polly-ignore-integer-wrapping",
                                         "-disable-polly-legality"));

} // namespace
} // namespace differential
