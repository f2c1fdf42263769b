#include "polly/lower/Lower.h"

#include "polly/loopir/Interpreter.h"
#include "polly/loopir/Printer.h"
#include "polly/lower/BuildLoops.h"
#include "polly/schedule/Planner.h"
#include "polly/testing/TextProgram.h"
#include "polly/testing/TextScop.h"
#include "gmock/gmock.h"

namespace polly {
namespace {

using loopir::Program;

Result<Program> lowered(const TextScop &T, ScheduleNode Root) {
  return lowerPlan(T.Model, {std::move(Root), T.NextVariable, {}, {}},
                   Options());
}

/// The elements that \p Run stored to, in order.
std::vector<int64_t> storesOf(const loopir::Execution &Run) {
  std::vector<int64_t> Elements;
  Elements.reserve(Run.Stores.size());
  for (const auto &[Array, Row, Offset] : Run.Stores)
    Elements.push_back(Offset / 8);
  return Elements;
}

TEST(Lower, ALoopSkipsTheGapBetweenItsStatements) {
  TextScop T;
  T.add("i", "0 <= i < 3", {"A[i]"}).add("i", "p0 <= i < p0 + 2", {"B[i]"});
  ScheduleNode Root =
      T.loop("i", ScheduleNode::sequence({T.leaf(0), T.leaf(1)}));
  Root.MayHaveGaps = true;
  Result<Program> P = lowered(T, Root);
  ASSERT_TRUE(P) << P.reason().Message;
  loopir::Execution Trace = llvm::cantFail(interpret(*P, {100000}));
  EXPECT_THAT(storesOf(Trace), testing::ElementsAre(0, 1, 2, 100000, 100001));
  EXPECT_EQ(Trace.Iterations, 5);
}

TEST(Lower, SkewedTilesVisitEachPointOnce) {
  TextScop T;
  T.add("i,j",
        "-2 <= i < p0 and 0 <= j < p1 and j <= 2i + 3 and (i + j) mod 3 > 0",
        {"A[i,j]"});
  Result<Program> P = lowered(
      T,
      T.loop("i", T.loop("2i + j", T.loop("i + j", T.loop("i", T.leaf(0))), 5),
             3));
  ASSERT_TRUE(P) << P.reason().Message;
  for (int Rows : {3, 4, 11}) {
    for (int Columns : {3, 7, 30}) {
      std::vector<int64_t> Expected;
      for (int I = -2; I < Rows; ++I)
        for (int J = 0; J < Columns && J <= 2 * I + 3; ++J)
          if ((I + J) % 3 != 0)
            Expected.push_back(I * Columns + J);
      loopir::Execution Trace = llvm::cantFail(interpret(*P, {Rows, Columns}));
      EXPECT_THAT(storesOf(Trace),
                  testing::UnorderedElementsAreArray(Expected));
    }
  }
}

TEST(Lower, ATemporaryTakesOnlyTheRoomThatTheScheduleNeeds) {
  TextScop T;
  const char *Square = "0 <= i < p0 and 0 <= j < p1";
  T.add("i,j", Square, {"t[i,j]", "A[i,j]"})
      .add("i,j", Square, {"B[i,j]", "t[i,j]"});
  auto ElementsFor = [&](ScheduleNode Root) {
    Layouts All =
        layOutTemporaries(T.Model, {std::move(Root), T.NextVariable, {}, {}});
    return All.begin()->second.Bytes.evaluate([](unsigned Size) {
      return Size == 0 ? 100 : 30;
    }) / 8;
  };
  auto Row = [&](unsigned Number) { return T.loop("j", T.leaf(Number)); };
  ScheduleNode Apart =
      ScheduleNode::sequence({T.loop("i", Row(0)), T.loop("i", Row(1))});
  EXPECT_EQ(ElementsFor(sourceOrder(T.Model, T.NextVariable)), 1);
  EXPECT_EQ(ElementsFor(T.loop("i", ScheduleNode::sequence({Row(0), Row(1)}))),
            30);
  EXPECT_EQ(ElementsFor(T.loop("i", Apart, 8)), 8 * 30);
  EXPECT_EQ(ElementsFor(Apart), 100 * 30);
}

/// Checks the planner's choice for \p T after each pass, with and without
/// threads and masks.
void expectEachPassToKeepTheEffect(TextScop &T) {
  for (Parameter &Size : T.Model.Parameters)
    std::tie(Size.Min, Size.Max) = std::pair(0, INT32_MAX);
  Plan AsWritten;
  AsWritten.Root = sourceOrder(T.Model, T.NextVariable);
  AsWritten.VariableCount = T.NextVariable;
  Result<Program> Source =
      buildLoops(T.Model, AsWritten, layOutTemporaries(T.Model, AsWritten));
  ASSERT_TRUE(Source);
  for (bool HasThreads : {false, true}) {
    Options Opts;
    Opts.ProcessUnprofitable = true;
    Opts.Parallel = Opts.ForceParallel = HasThreads;
    // Small caches, so that small sizes have several blocks.
    Result<Plan> Chosen = planSchedule(
        T.Model, computeDependences(T.Model, wholeStatements(T.Model)), Opts,
        {16, 8, true, 64, 1024, 2048});
    ASSERT_TRUE(Chosen) << Chosen.reason().Message;
    auto Compare = [&](llvm::StringRef Pass, const Program &P) {
      SCOPED_TRACE(Pass.str());
      expectSameEffect(*Source, programOf(print(P)), {{3, 3, 3}, {14, 17, 9}});
    };
    for (bool HasMasks : {false, true}) {
      Chosen->HasMasks = HasMasks;
      Result<Program> Lowered = lowerPlan(T.Model, *Chosen, Opts, Compare);
      EXPECT_TRUE(Lowered) << Lowered.reason().Message;
    }
  }
}

constexpr const char *Box = "0 <= i < p0 and 0 <= j < p1 and 0 <= k < p2";

TEST(Lower, EachPassKeepsAProduct) {
  for (const char *Shape : {"", " and j <= i", " and k <= i", " and k >= j"})
    expectEachPassToKeepTheEffect(
        TextScop().add("i,j,k", Box + std::string(Shape),
                       {"C[i,j]", "C[i,j]", "A[i,k]", "B[k,j]"}));
}

TEST(Lower, EachPassKeepsASumInATemporary) {
  const char *Columns = "0 <= j < p1";
  expectEachPassToKeepTheEffect(
      TextScop()
          .add("j", Columns, {"t[j]", "X[j]"})
          .add("j,i", "0 <= j < p1 and 0 <= i < p0", {"t[j]", "t[j]", "A[i,j]"})
          .add("j", Columns, {"X[j]", "X[j]", "t[j]"}));
}

TEST(Lower, EachPassKeepsAFactorization) {
  expectEachPassToKeepTheEffect(
      TextScop()
          .add("k,i", "0 <= k < i < p0", {"A[i,k]", "A[i,k]", "A[k,k]"})
          .add("k,i,j", "0 <= k < i < p0 and k < j < p0",
               {"A[i,j]", "A[i,j]", "A[i,k]", "A[k,j]"}));
}

TEST(Lower, EachPassKeepsAStencil) {
  expectEachPassToKeepTheEffect(
      TextScop()
          .add("t,i,j", "0 <= t < p2 and 0 <= i < p0 and 0 <= j < p1 - 1",
               {"B[i,j]", "A[i - 1,j]", "A[i + 1,j]", "A[i,j + 1]"})
          .add("t,x,y", "0 <= t < p2 and 0 <= x < p0 and 0 <= y < p1 - 1",
               {"A[x,y]", "B[x,y]"}));
}

TEST(Lower, RefusesWhatItCannotEmit) {
  TextScop T;
  T.add("i,j", "0 <= i < p0 and 0 <= j < p1", {"A[i,j]"});
  EXPECT_EQ(lowered(T, T.loop("i", T.leaf(0))).reason().Kind,
            ReasonKind::IllegalSchedule);
  EXPECT_EQ(lowered(T, T.loop("100000000i + j", T.loop("i", T.leaf(0))))
                .reason()
                .Kind,
            ReasonKind::LimitExceeded);
}

} // namespace
} // namespace polly
