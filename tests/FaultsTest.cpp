// Many threads, exhausted budgets and long lives. These say most under
// --config=address and --config=thread.

#include "polly/Options.h"
#include "polly/support/Verify.h"
#include "tests/ColumnSums.h"
#include <cerrno>
#include <cfenv>
#include <malloc.h>
#include <thread>

namespace polly {
namespace {

unsigned setting(const char *Name, unsigned Default) {
  const char *Value = std::getenv(Name);
  return Value ? std::strtoul(Value, nullptr, 10) : Default;
}

TEST(Threads, EightCompileAndRunDifferentModulesWithDifferentOptions) {
  const std::vector<std::string> Flags = {"-polly=false",
                                          "-polly-tile-sizes=8:16",
                                          "-polly-register-tiling",
                                          "-polly-position=early",
                                          "-polly-context=[n] -> { : n > 9 }",
                                          "-polly-enable-mse",
                                          "-polly-report-json=/dev/null",
                                          "-polly-only-func=su+ms"};
  std::vector<std::thread> Threads(Flags.size());
  for (size_t Number = 0; Number < Threads.size(); ++Number)
    Threads[Number] = std::thread([&, Number] {
      std::string IR = std::string(ColumnSums) + "@own" +
                       std::to_string(Number) + " = global i32 0";
      IR.replace(IR.find("add i64 %start, %j"), 3,
                 Number % 2 ? "add nsw" : "add nuw");
      for (int Round = 0; Round < 3; ++Round)
        EXPECT_EQ(
            sumColumns({"-polly", Flags[Number]}, 301, false, IR).FastRuns,
            Number > 0)
            << Flags[Number];
    });
  for (std::thread &Thread : Threads)
    Thread.join();
}

TEST(Teams, KeepErrnoAndRoundAsTheirCallerDoes) {
  constexpr int64_t Size = 600;
  for (const char *Backend :
       {"-polly-omp-backend=LLVM", "-polly-omp-backend=GNU"}) {
    JitConfig Config;
    Config.ClOpts = {"-polly", "-polly-parallel", "-polly-num-threads=2",
                     "-polly-count-fast-runs", Backend};
    std::unique_ptr<Jit> Code = *Jit::create(Config);
    ASSERT_EQ(Code->addIR(ColumnSums), absl::OkStatus());
    auto *Sum = reinterpret_cast<void (*)(int64_t, double *, double *)>(
        *Code->lookup("sums"));
    std::vector<double> Table(Size * Size, 0.1), Nearest(Size), Upward(Size);
    errno = EDOM;
    // This starts the team, whose threads copy the mode of that moment.
    Sum(Size, Table.data(), Nearest.data());
    EXPECT_EQ(errno, EDOM) << Backend;
    std::fesetround(FE_UPWARD);
    Sum(Size, Table.data(), Upward.data());
    std::fesetround(FE_TONEAREST);
    EXPECT_EQ(Code->fastRuns(), 2U);
    EXPECT_GT(Upward[0], Nearest[0]);
    EXPECT_THAT(Upward, testing::Each(Upward[0])) << Backend;
  }
}

TEST(Budgets, EachOutcomeIsACorrectProgramAndAVerdict) {
  // Each budget is one more than the last, plus this percentage of it.
  unsigned Growth = setting("POLLY_BUDGET_GROWTH", 50);
  for (const char *Stage : {"analysis", "dependences", "schedule", "codegen"}) {
    bool EverRan = false;
    for (unsigned Budget = 1; !EverRan && Budget < 1000000;
         Budget += Budget * Growth / 100 + 1) {
      Call Seen =
          sumColumns({"-polly", std::string("-polly-") + Stage +
                                    "-computeout=" + std::to_string(Budget)},
                     101);
      EverRan = Seen.FastRuns == 1;
      EXPECT_EQ(Seen.Verdict, EverRan ? "Optimized" : "BudgetExhausted")
          << Stage << " " << Budget;
      EXPECT_FALSE(EverRan && Budget == 1) << Stage;
    }
    EXPECT_TRUE(EverRan) << Stage;
  }
}

TEST(VerdictsDeathTest, OneThatShowsABugEndsAnyTest) {
  Options Defaults;
  checkForBug({ReasonKind::Unprofitable, "no gain"}, Defaults);
  for (ReasonKind Kind : {ReasonKind::IllegalSchedule, ReasonKind::InvalidCode})
    EXPECT_DEATH(checkForBug({Kind, "a bug"}, Defaults), "polly: a bug");
}

TEST(Memory, NothingIsLeftOfAModule) {
  constexpr unsigned WarmUp = 20;
  unsigned Modules = setting("POLLY_MODULES", 100);
  size_t Settled = 0;
  for (unsigned Count = 0; Count < WarmUp + Modules; ++Count) {
    if (Count == WarmUp)
      Settled = mallinfo2().uordblks;
    ASSERT_EQ(sumColumns({"-polly"}, 70).FastRuns, 1U);
  }
  auto Growth = static_cast<int64_t>(mallinfo2().uordblks - Settled);
  std::cout << "the heap grew by " << Growth << " bytes over " << Modules
            << " modules\n";
  // malloc's own caches count as in use.
  EXPECT_LT(Growth, 64 << 10);
}

} // namespace
} // namespace polly
