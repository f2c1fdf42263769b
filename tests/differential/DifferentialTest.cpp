// Compiles random nests with and without Polly, and compares them bit for bit.
// POLLY_FIRST_BATCH and POLLY_BATCHES choose other and more of them.

#include "polly/jit/Jit.h"
#include "tests/differential/Generator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "gtest/gtest.h"
#include <cmath>
#include <cstring>
#include <fstream>

namespace differential {
namespace {

constexpr uint64_t KernelsPerBatch = 12;
constexpr int Trials = 8;

uint64_t setting(const char *Name, uint64_t Default) {
  const char *Value = std::getenv(Name);
  return Value ? std::strtoull(Value, nullptr, 10) : Default;
}

/// The IR that clang hands to the optimizer, or that it has already optimized.
std::string compileToIR(const std::string &Source, Dice &Random) {
  std::string Input = testing::TempDir() + "nests.c",
              Output = testing::TempDir() + "nests.bc";
  std::ofstream(Input) << Source;
  std::vector<llvm::StringRef> Command{
      std::getenv("CLANG"), "-O2",   "-w",  "-c", "-emit-llvm",
      "-ffp-contract=off",  "-fPIC", Input, "-o", Output};
  if (Random.chance(20))
    Command.emplace_back("-fwrapv");
  if (Random.chance(20))
    Command.emplace_back("-fno-strict-aliasing");
  if (Random.chance(20))
    Command.insert(Command.end(), {"-fno-vectorize", "-fno-slp-vectorize",
                                   "-fno-unroll-loops"});
  else
    Command.insert(Command.end(), {"-Xclang", "-disable-llvm-passes"});
  EXPECT_EQ(llvm::sys::ExecuteAndWait(Command[0], Command), 0) << Source;
  auto File = llvm::MemoryBuffer::getFile(Output);
  return File ? (*File)->getBuffer().str() : "";
}

/// Small caches and tiles let small arrays cross their edges.
std::vector<std::string> randomFlags(Dice &Random) {
  std::vector<std::string> Flags{"-polly", "-polly-count-fast-runs"};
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
  Sometimes(15,
            {"-polly-position=" + Random.word({"early", "before-vectorizer"})});
  Sometimes(25,
            {"-polly-parallel", "-polly-num-threads=" + Random.word({"2", "3"}),
             "-polly-scheduling=" +
                 Random.word({"static", "dynamic", "guided", "runtime"})});
  return Flags;
}

/// The memory that one call sees, and what it leaves there.
template <typename T> struct Machine {
  static constexpr long Stretch = 2 * Reach;

  Machine(const Kernel &K, uint64_t Seed, int Trial)
      : Memory(5 * Stretch + 16) {
    Dice Random(Seed);
    std::minstd_rand Noise(Seed);
    for (T &Value : Memory)
      Value =
          std::is_floating_point_v<T>
              ? static_cast<T>(static_cast<double>(Noise() % 997 + 500) / 997)
              : static_cast<T>(Noise() % 100);
    // The first trials are ordinary, so that the guard passes.
    bool IsHostile = Trial >= 3;
    for (long &Size : Given.Sizes)
      Size = IsHostile && Random.chance(25)
                 ? Random.between(K.TakesNegativeSizes ? -2 : 0, 3)
                 : Random.between(Trial == 0 ? 30 : 2, LargestSize);
    Given.Pitch = IsHostile && Random.chance(30)
                      ? Random.between(-3, LargestSize)
                      : LargestPitch - Trial % 2;
    Given.Length =
        IsHostile && Random.chance(30) ? Random.between(0, 1800) : Reach;
    for (long Number = 0; Number < 4; ++Number)
      Arrays[Number] = &Memory[Number * Stretch + Reach];
    if (IsHostile && K.TakesOverlap && Random.chance(50))
      Arrays[Random.between(1, 3)] =
          Arrays[0] + Random.pick<long>({0, 1, -1, LargestPitch, 900, -1500});
    if constexpr (std::is_floating_point_v<T>)
      for (int Count = 0; Trial == 2 && Count < 12; ++Count)
        Arrays[Random.between(0, 3)][Random.between(0, 1500)] =
            Random.pick<T>({NAN, INFINITY, -INFINITY, -0.0, -1});

    for (long Row = -TableReach; Row < TableReach; ++Row) {
      Rows.push_back(
          &Memory[4 * Stretch + Reach + (Row ^ (Trial % 2 * 5L)) * 80]);
      RowLengths.push_back(
          IsHostile && Random.chance(1) ? 9 : Random.between(70, 79));
    }
    if (IsHostile && Random.chance(40))
      Rows[TableReach + Random.between(0, 9)] =
          K.TakesOverlap && Random.chance(50) ? Arrays[0] + 3
                                              : Rows[TableReach + 4];
    Given.Rows = &Rows[TableReach];
    Given.RowLengths = &RowLengths[TableReach];
    Given.Results = &Memory[5 * Stretch];
  }

  void run(void *Function) {
    Status = reinterpret_cast<KernelFunction>(Function)(
        Arrays[0], Arrays[1], Arrays[2], Arrays[3], &Given, Given.Sizes[0],
        Given.Sizes[1], Given.Sizes[2], Given.Pitch);
  }

  std::vector<T> Memory;
  std::vector<void *> Rows;
  std::vector<long> RowLengths;
  T *Arrays[4];
  Arguments Given;
  int Status = 0;
};

/// LLVM does not promise which NaN an operation gives.
template <typename T> bool areSame(T A, T B) {
  if constexpr (std::is_floating_point_v<T>)
    return (std::isnan(A) && std::isnan(B)) ||
           (A == B && std::signbit(A) == std::signbit(B));
  return A == B;
}

template <typename T>
testing::AssertionResult compare(const Kernel &K, uint64_t Seed, void *Plain,
                                 void *Fast) {
  for (int Trial = 0; Trial < Trials; ++Trial) {
    Machine<T> Expected(K, Seed * Trials + Trial, Trial),
        Actual(K, Seed * Trials + Trial, Trial);
    Expected.run(Plain);
    Actual.run(Fast);
    auto Differs = std::mismatch(Expected.Memory.begin(), Expected.Memory.end(),
                                 Actual.Memory.begin(), areSame<T>)
                       .first;
    if (Differs == Expected.Memory.end() && Expected.Status == Actual.Status)
      continue;
    long Place = Differs - Expected.Memory.begin();
    const Arguments &Given = Expected.Given;
    return testing::AssertionFailure()
           << "trial " << Trial << ", sizes " << Given.Sizes[0] << " "
           << Given.Sizes[1] << " " << Given.Sizes[2] << ", ld " << Given.Pitch
           << ": status " << Actual.Status << " for " << Expected.Status
           << ", array " << Place / Machine<T>::Stretch << " differs at "
           << Place % Machine<T>::Stretch - Reach;
  }
  return testing::AssertionSuccess();
}

struct Tally {
  uint64_t Kernels = 0, RanFast = 0;
  std::map<std::string, uint64_t> Verdicts;
};

void runBatch(uint64_t Batch, Tally &Total) {
  Dice Random(Batch);
  std::vector<Kernel> Kernels;
  std::string Source = prelude();
  for (uint64_t Number = 0; Number < KernelsPerBatch; ++Number) {
    Kernels.push_back(generateKernel(Batch * KernelsPerBatch + Number));
    Source += Kernels.back().Source;
  }
  std::string IR = compileToIR(Source, Random);
  polly::JitConfig Config;
  Config.ClOpts = randomFlags(Random);
  std::string Context = "batch " + std::to_string(Batch) + " with " +
                        llvm::join(Config.ClOpts, " ");
  // Written at once, since wrong code may well crash.
  std::ofstream(testing::TempDir() + "batch") << Context << "\n";
  SCOPED_TRACE(Context);
  Config.OnRemark = [&](const polly::JitRemark &Remark) {
    ++Total.Verdicts[Remark.Name];
    // The later stages would have caught a fault of the earlier ones.
    EXPECT_TRUE(Remark.Name != "InvalidCode" &&
                Remark.Name != "IllegalSchedule")
        << Remark.Function << ": " << Remark.Message;
  };
  auto Plain = polly::Jit::create({}), Fast = polly::Jit::create(Config);
  ASSERT_TRUE(Plain.ok() && Fast.ok()) << Fast.status();
  ASSERT_EQ((*Plain)->addIR(IR), absl::OkStatus());
  ASSERT_EQ((*Fast)->addIR(IR), absl::OkStatus());

  for (uint64_t Number = 0; Number < KernelsPerBatch; ++Number) {
    const Kernel &K = Kernels[Number];
    absl::StatusOr<void *> Expected = (*Plain)->lookup(K.Name),
                           Actual = (*Fast)->lookup(K.Name);
    ASSERT_TRUE(Expected.ok() && Actual.ok()) << Actual.status();
    constexpr decltype(&compare<double>) ByType[] = {
        compare<double>, compare<float>, compare<uint32_t>, compare<uint8_t>,
        compare<uint64_t>};
    uint64_t Before = (*Fast)->fastRuns();
    EXPECT_TRUE(ByType[static_cast<int>(K.Type)](
        K, Batch * KernelsPerBatch + Number, *Expected, *Actual))
        << K.Source;
    ++Total.Kernels;
    Total.RanFast += (*Fast)->fastRuns() > Before;
  }
}

TEST(Differential, RandomNestsComputeTheSameBits) {
  Tally Total;
  uint64_t First = setting("POLLY_FIRST_BATCH", 0);
  for (uint64_t Batch = First; Batch < First + setting("POLLY_BATCHES", 50);
       ++Batch)
    runBatch(Batch, Total);
  std::cout << "the fast version ran in " << Total.RanFast << " of "
            << Total.Kernels << " kernels\n";
  for (const auto &[Name, Count] : Total.Verdicts)
    std::cout << "  " << Name << ": " << Count << "\n";
  EXPECT_GE(2 * Total.RanFast, Total.Kernels);
}

} // namespace
} // namespace differential
