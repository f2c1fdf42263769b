#include "polly/cost/DecisionTree.h"
#include "polly/cost/ProgramCost.h"
#include "polly/testing/TextProgram.h"
#include "gtest/gtest.h"

namespace polly {
namespace {

/// The parameters are `n` and `m`.
double cyclesOf(const std::string &Body, int64_t N, int64_t M,
                const CompiledLoops &Compiled = {}) {
  loopir::Program P =
      programOf("params(n, m)\narray a[8*m, 8]\narray c[8*m, 8]\n" + Body);
  const Target AVX2{32, 16, true};
  return ProgramCost(P, AVX2, Compiled).cyclesAt({N, M});
}

std::string sum(const std::string &To, const std::string &From,
                unsigned Lanes = 1) {
  std::string T =
      Lanes == 1 ? "double" : "<" + std::to_string(Lanes) + " x double>";
  std::string By = Lanes == 1 ? "" : " by 8";
  return "do Add() {\n%0 = load " + T + " " + To + By + "\n%1 = load " + T +
         " " + From + By + "\n%2 = compute " + T +
         " FAdd #0 of(%0, %1)\nstore " + T + " " + To + By + " of(%2)\n}\n";
}

std::string rowsAround(const std::string &Loops) {
  return "for i = 0 to n - 1 {\n" + Loops + "}\n";
}

std::string columnsAround(const std::string &Body) {
  return "for j = 0 to m - 1 {\n" + Body + "}\n";
}

TEST(ProgramCost, ASumWaitsForItsAdderAndSeveralShareTheWait) {
  std::string One = sum("c[0, 0]", "a[0, j]");
  double Alone = cyclesOf(columnsAround(One), 1, 1000);
  EXPECT_NEAR(Alone / 1000, Target().Core.AddLatency, 0.1);
  EXPECT_NEAR(cyclesOf(columnsAround(One + sum("c[1, 0]", "a[1, j]")), 2, 1000),
              Alone, Alone / 10);
  EXPECT_NEAR(cyclesOf(columnsAround(One + sum("c[0, 0]", "a[1, j]")), 2, 1000),
              2 * Alone, Alone / 10);
}

TEST(ProgramCost, VectorsGainNothingOnRowsThatAreAllRemainder) {
  std::string Body = sum("c[i, j]", "a[i, j]");
  std::string Scalar = rowsAround(columnsAround(Body));
  std::string Wide = rowsAround(
      "for j = 0 to m - 4 step 4 {\n" + sum("c[i, j]", "a[i, j]", 4) +
      "}\nfor j = 4*floor(m / 4) to m - 1 {\n" + Body + "}\n");
  EXPECT_GT(cyclesOf(Scalar, 8, 128), 2.5 * cyclesOf(Wide, 8, 128));
  EXPECT_LE(cyclesOf(Scalar, 300, 3), cyclesOf(Wide, 300, 3));
}

TEST(ProgramCost, WalkingDownColumnsCostsOnlyBeyondTheCache) {
  std::string Body = sum("c[i, j]", "a[i, j]");
  auto Penalty = [&](int64_t Size) {
    return cyclesOf(columnsAround(rowsAround(Body)), Size, Size) /
           cyclesOf(rowsAround(columnsAround(Body)), Size, Size);
  };
  EXPECT_NEAR(Penalty(30), 1, 0.01);
  EXPECT_GT(Penalty(30001), 3);
}

TEST(ProgramCost, SumsThatOutnumberTheRegistersGoThroughTheStack) {
  auto PerSum = [](int Count) {
    std::string Body;
    for (int Row = 0; Row < Count; ++Row)
      Body += sum("c[" + std::to_string(Row) + ", 0]", "a[0, j]");
    return cyclesOf(columnsAround(Body), Count, 1000) / Count;
  };
  EXPECT_GT(PerSum(16), 1.25 * PerSum(12));
}

TEST(ProgramCost, TheLastCacheCounts) {
  std::string Sweep = rowsAround(columnsAround(sum("c[i, j]", "a[i, j]")));
  EXPECT_GT(cyclesOf(Sweep, 10000, 1000) / 10000,
            1.3 * cyclesOf(Sweep, 300, 1000) / 300);
}

TEST(ProgramCost, ATriangleIsHalfOfItsSquare) {
  std::string Body = sum("c[0, 0]", "a[0, j]");
  EXPECT_NEAR(
      cyclesOf(rowsAround("for j = 0 to i {\n" + Body + "}\n"), 2000, 2000) /
          cyclesOf(rowsAround(columnsAround(Body)), 2000, 2000),
      0.5, 0.03);
}

TEST(ProgramCost, WhatLLVMMadeOfALoopCountsInstead) {
  std::string Loop = columnsAround(sum("c[0, 0]", "a[0, j]"));
  CompiledLoops Vectorized{
      {loopir::VarId(2), {{16, 0, {4, 0, 4}, 3}, {1, 0, {1, 0, 1}, 3}}}};
  EXPECT_GT(cyclesOf(Loop, 1, 1600), 10 * cyclesOf(Loop, 1, 1600, Vectorized));
  EXPECT_GE(cyclesOf(Loop, 1, 15, Vectorized),
            cyclesOf(Loop, 1, 16, Vectorized));
}

TEST(DecisionTree, FindsACornerAndLeavesNoiseAlone) {
  std::vector<Example> Examples;
  for (int64_t N = 1; N <= 256; N *= 4) {
    for (int64_t M = 1; M <= 256; M *= 4) {
      bool Gains = N >= 16 && M >= 64;
      Examples.push_back({{N, M}, {Gains ? 1.0 : 0.0, Gains ? 0.0 : 1.0}});
    }
  }
  Examples.push_back({{2, 2}, {0.01, 0}});
  Expr Pays = DecisionTree(Examples, 0.1)
                  .leavesFirst({Expr::variable(0), Expr::variable(1)});
  EXPECT_EQ(Pays.str([](unsigned Number) { return Number ? "m" : "n"; }),
            "m >= 32 && n >= 8");
}

} // namespace
} // namespace polly
