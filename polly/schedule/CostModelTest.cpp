#include "polly/schedule/Choice.h"
#include "polly/testing/TextScop.h"
#include "gmock/gmock.h"

namespace polly {
namespace {

using testing::HasSubstr;

/// The cost of one statement inside the loops i and j.
class Costs : public testing::Test {
protected:
  double cyclesOf(const std::vector<std::string> &Accesses,
                  llvm::ArrayRef<Level> Levels) {
    TextScop T;
    T.add("i,j", "0 <= i < 2000 and 0 <= j < 2000", Accesses);
    Options Opts;
    Planning P(T.Model, Opts, Machine, {});
    PieceProfile Profile = P.profile(wholeStatements(T.Model).front());
    Body B = Traits;
    B.Pieces = {&Profile};
    B.Levels.assign(Levels);
    B.SharedLevels.assign(T.Model.Arrays.size(), UINT8_MAX);
    return P.Costs.cyclesOf(B);
  }

  Target Machine{32, 16, true};
  Body Traits;
  const Level I{0, 0}, J{1, 1}, VectorsOfJ{1, 1, 0, 4}, JammedI{0, 0, 0, 1, 4};
  const std::vector<std::string> Copy{"A[i,j]", "B[i,j]"},
      RowSum{"S[i]", "S[i]", "X[j]"}, InCache{"A[j]", "A[j]", "X[j]", "Y[j]"};
};

TEST_F(Costs, AStrideCostsMoreThanARun) {
  EXPECT_GT(cyclesOf(Copy, {J, I}), 4 * cyclesOf(Copy, {I, J}));
}

TEST_F(Costs, TilesHelpATranspose) {
  std::vector<std::string> Transpose{"A[i,j]", "B[j,i]"};
  EXPECT_LT(cyclesOf(Transpose, {{0, 0, 32}, {1, 1, 32}, I, J}),
            cyclesOf(Transpose, {I, J}));
}

TEST_F(Costs, VectorsHelpMoreInTheCacheThanInMemory) {
  auto Gain = [&](const std::vector<std::string> &Accesses) {
    return cyclesOf(Accesses, {I, J}) / cyclesOf(Accesses, {I, VectorsOfJ});
  };
  EXPECT_GT(Gain(InCache), Gain(Copy));
  EXPECT_GE(Gain(Copy), 1);
}

TEST_F(Costs, JammingOrAWavefrontHidesARecurrence) {
  Traits.Recurrence = 4;
  double Plain = cyclesOf(RowSum, {I, J});
  EXPECT_LT(cyclesOf(RowSum, {JammedI, J}), Plain / 2);
  double Jammed = cyclesOf(RowSum, {JammedI, J});
  Traits.IsWavefront = true;
  EXPECT_THAT(cyclesOf(RowSum, {JammedI, J}),
              testing::AllOf(testing::Gt(Jammed), testing::Lt(Plain)));
}

TEST_F(Costs, TilesInTimeSaveOnlyTheTrafficFromMemory) {
  double Streamed = cyclesOf(Copy, {I, J}), Cached = cyclesOf(InCache, {I, J});
  Traits.StepsInCache = 32;
  EXPECT_LT(cyclesOf(Copy, {I, J}), 0.75 * Streamed);
  EXPECT_NEAR(cyclesOf(InCache, {I, J}), Cached, Cached / 100);
}

TEST_F(Costs, TheFamilyGivesTheRates) {
  double Generic = cyclesOf(InCache, {I, J});
  Machine.Core = familyOf("neoverse-n1");
  EXPECT_GT(cyclesOf(InCache, {I, J}), 1.2 * Generic);
}

Candidate candidate(const char *Name, double Cycles, bool IsAsked = false) {
  Candidate Own{Name, {}, nullptr, IsAsked};
  Own.Plan.Cycles = Cycles;
  return Own;
}

TEST(Choice, TheCheapestWinsAndTheTraceSaysWhyOthersLost) {
  std::string Trace;
  Choice Pick(&Trace);
  for (const Candidate &Own :
       {candidate("slow", 30), candidate("illegal", HUGE_VAL),
        candidate("quick", 10)})
    Pick.offer(Own);
  EXPECT_EQ(Pick.finish([] { return "S"; }).Name, "quick");
  EXPECT_EQ(Trace, "S:\n  slow: 30 cycles, lost at 3.00 times the cost\n"
                   "  illegal: lost, since a dependence forbids it\n  quick: "
                   "10 cycles, won\n");
}

TEST(Choice, WhatTheOptionsAskForWinsIfItIsLegal) {
  std::string Trace;
  Choice Pick(&Trace);
  Pick.offer(candidate("quick", 10));
  Pick.offer(candidate("illegal", HUGE_VAL, /*IsAsked=*/true));
  EXPECT_FALSE(Pick.isSettled());
  Pick.offer(candidate("asked", 20, /*IsAsked=*/true));
  EXPECT_EQ(Pick.finish([] { return "S"; }).Name, "asked");
  EXPECT_THAT(Trace, HasSubstr("lost to what the options ask for"));
}

} // namespace
} // namespace polly
