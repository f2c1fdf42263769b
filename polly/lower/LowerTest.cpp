#include "polly/lower/Lower.h"

#include "polly/testing/TextScop.h"
#include "gmock/gmock.h"

namespace polly {
namespace {

/// Runs the loops of a program, and lists the offsets that it stores to.
struct Tracer {
  double valueOf(const Expr &E) {
    return E.evaluate([&](unsigned Variable) { return Variables[Variable]; });
  }

  void run(const Code &C) {
    if (C.K == Code::Kind::Instance) {
      Stores.push_back(
          static_cast<int64_t>(valueOf(C.Body.Addresses.back().Offset)) / 8);
    } else if (C.K == Code::Kind::For) {
      for (auto Value = static_cast<int64_t>(valueOf(C.Range.Min));
           Value <= static_cast<int64_t>(valueOf(C.Range.Max));
           Value += C.Step) {
        Variables[C.Variable] = static_cast<double>(Value);
        if (C.Resume)
          Value =
              static_cast<int64_t>(Variables[C.Variable] = valueOf(*C.Resume));
        ++Iterations;
        run(C.Children[0]);
      }
    } else if (C.K == Code::Kind::Sequence || valueOf(C.Condition) != 0) {
      for (const Code &Child : C.Children)
        run(Child);
    }
  }

  std::map<unsigned, double> Variables;
  std::vector<int64_t> Stores;
  int64_t Iterations = 0;
};

Result<Program> lowered(const TextScop &T, ScheduleNode Root) {
  return lowerPlan(T.Model, {std::move(Root), T.NextVariable, {}, 1, {}});
}

TEST(Lower, ALoopSkipsTheGapBetweenItsStatements) {
  TextScop T;
  T.add("i", "0 <= i < 3", {"A[i]"}).add("i", "p0 <= i < p0 + 2", {"B[i]"});
  ScheduleNode Root =
      T.loop("i", ScheduleNode::sequence({T.leaf(0), T.leaf(1)}));
  Root.MayHaveGaps = true;
  Result<Program> P = lowered(T, Root);
  ASSERT_TRUE(P) << P.reason().Message;
  Tracer Trace{{{0, 100000}}, {}};
  Trace.run(P->Root);
  EXPECT_THAT(Trace.Stores, testing::ElementsAre(0, 1, 2, 100000, 100001));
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
      Tracer Trace{{{0, Rows}, {1, Columns}}, {}};
      Trace.run(P->Root);
      EXPECT_THAT(Trace.Stores, testing::UnorderedElementsAreArray(Expected));
    }
  }
}

TEST(Lower, ATemporaryTakesOnlyTheRoomThatTheScheduleNeeds) {
  TextScop T;
  const char *Square = "0 <= i < p0 and 0 <= j < p1";
  T.add("i,j", Square, {"t[i,j]", "A[i,j]"})
      .add("i,j", Square, {"B[i,j]", "t[i,j]"});
  auto ElementsFor = [&](ScheduleNode Root) {
    Tracer Sizes{{{0, 100}, {1, 30}}, {}};
    return Sizes.valueOf(
               lowered(T, std::move(Root))->Buffers.begin()->second.Bytes) /
           8;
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
