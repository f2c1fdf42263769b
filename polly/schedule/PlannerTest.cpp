#include "polly/schedule/Planner.h"

#include "polly/analysis/Legality.h"
#include "polly/testing/TextScop.h"
#include "llvm/ADT/StringExtras.h"
#include "gmock/gmock.h"

namespace polly {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char *Square = "0 <= i < p0 and 0 <= j < p1";
constexpr const char *Cube = "0 <= i < p0 and 0 <= j < p1 and 0 <= k < p2";

/// The summary of a plan that has passed the legality check, or why there is
/// none. The default target has AVX2.
std::string planOf(const TextScop &T, const Options &Opts = {},
                   const Target &Machine = {32, 16, true}) {
  Result<Plan> Chosen = planSchedule(
      T.Model, computeDependences(T.Model, wholeStatements(T.Model)), Opts,
      Machine);
  if (!Chosen)
    return nameOf(Chosen.reason().Kind);
  EXPECT_TRUE(checkLegality(T.Model, Chosen->Root))
      << describe(T.Model, Chosen->Root);
  return llvm::join(summarize(T.Model, Chosen->Root), ", ");
}

TEST(Planner, AllOrdersOfAProductGetTheSameKernel) {
  for (const char *Order :
       {"i,j,k", "i,k,j", "j,i,k", "j,k,i", "k,i,j", "k,j,i"}) {
    TextScop T;
    EXPECT_EQ(
        planOf(T.add(Order, Cube, {"C[i,j]", "C[i,j]", "A[i,k]", "B[k,j]"})),
        "a packed 6 x 8 kernel");
  }
}

TEST(Planner, TheTileFollowsTheTarget) {
  TextScop T;
  T.add("i,j,k", Cube, {"C[i,j]", "C[i,j]", "A[i,k]", "B[k,j]"});
  EXPECT_EQ(planOf(T, {}, {16, 16, false}), "a packed 6 x 4 kernel");
  EXPECT_EQ(planOf(T, {}, {16, 32, true}), "a packed 8 x 6 kernel");
  EXPECT_EQ(planOf(T, {}, {64, 32, true}), "a packed 8 x 24 kernel");
}

TEST(Planner, AFactorizationIsBlockedAroundAKernel) {
  TextScop T;
  T.add("k,i", "0 <= k < i < p0", {"A[i,k]", "A[i,k]", "A[k,k]"})
      .add("k,i,j", "0 <= k < i < p0 and k < j < p0",
           {"A[i,j]", "A[i,j]", "A[i,k]", "A[k,j]"});
  EXPECT_THAT(planOf(T), HasSubstr("packed"));
  Options Untiled;
  Untiled.Tiling = false;
  EXPECT_THAT(planOf(T, Untiled), Not(HasSubstr("tiles")));
}

TEST(Planner, ColumnsAreSummedRowByRow) {
  TextScop T;
  EXPECT_THAT(planOf(T.add("j,i", Square, {"S[j]", "S[j]", "A[i,j]"})),
              HasSubstr("interchange"));
}

TEST(Planner, AStencilIsTiledInTime) {
  TextScop T;
  T.add("t,i,j", std::string("0 <= t < p2 and ") + Square,
        {"B[i,j]", "A[i - 1,j]", "A[i + 1,j]", "A[i,j + 1]"})
      .add("t,x,y", "0 <= t < p2 and 0 <= x < p0 and 0 <= y < p1",
           {"A[x,y]", "B[x,y]"});
  EXPECT_THAT(planOf(T), HasSubstr("skewing"));
}

TEST(Planner, NestsOverOneMatrixAreFused) {
  TextScop T;
  T.add("i,j", Square, {"U[i]", "U[i]", "A[i,j]", "X[j]"})
      .add("y,x", "0 <= x < p0 and 0 <= y < p1",
           {"V[y]", "V[y]", "A[x,y]", "U[x]"});
  EXPECT_THAT(planOf(T), HasSubstr("fusion"));
}

TEST(Planner, GoodCodeKeepsItsOrderAndCanGetThreads) {
  TextScop T;
  T.add("i,j", Square, {"A[i,j]", "A[i,j]", "B[i,j]"});
  EXPECT_THAT(planOf(T), Not(HasSubstr("interchange")));
  Options Threaded;
  Threaded.Parallel = true;
  EXPECT_THAT(planOf(T, Threaded), HasSubstr("threads"));
}

} // namespace
} // namespace polly
