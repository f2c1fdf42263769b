#include "polly/analysis/Destinations.h"
#include "polly/analysis/Legality.h"
#include "polly/testing/TextScop.h"
#include "gmock/gmock.h"

namespace polly {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char *Square = "0 <= i < p0 and 0 <= j < p1";
constexpr const char *Cube = "0 <= i < p0 and 0 <= j < p1 and 0 <= k < p2";

std::vector<Dependence> dependencesOf(const TextScop &T) {
  return computeDependences(T.Model, wholeStatements(T.Model));
}

std::string faultOf(const TextScop &T, const ScheduleNode &Root) {
  Result<IndependentLoops> Checked = checkLegality(T.Model, Root);
  return Checked ? "" : Checked.reason().Message;
}

TEST(Dependences, HaveTheSignsOfTheirDistances) {
  TextScop T;
  T.add("i,j", Square, {"A[i,j]", "A[i - 1,j + 1]"});
  std::vector<Dependence> Found = dependencesOf(T);
  ASSERT_EQ(Found.size(), 1U);
  EXPECT_TRUE(Found[0].IsFlow);
  EXPECT_THAT(Found[0].Signs, ElementsAre(Positive, Negative));
}

TEST(Dependences, AreExact) {
  TextScop T;
  T.add("i", "0 <= i < p0", {"A[2i]", "A[2i + 3]"})
      .add("j", "0 <= j < p0", {"B[j]", "B[j + p0]"});
  EXPECT_TRUE(dependencesOf(T).empty());
}

TEST(Legality, InterchangeNeedsASkewHere) {
  TextScop T;
  T.add("i,j", Square, {"A[i,j]", "A[i - 1,j + 1]"});
  EXPECT_EQ(faultOf(T, sourceOrder(T.Model, T.NextVariable)), "");
  EXPECT_THAT(faultOf(T, T.loop("j", T.loop("i", T.leaf(0)))),
              HasSubstr("dependence on 'A'"));
  EXPECT_EQ(faultOf(T, T.loop("i + j", T.loop("i", T.leaf(0)))), "");
  EXPECT_NE(faultOf(T, T.loop("j", T.loop("i", T.loop("j", T.leaf(0))), 8)),
            "");
  EXPECT_EQ(faultOf(T, T.loop("i + j", T.loop("i", T.loop("j", T.leaf(0))), 8)),
            "");
}

TEST(Legality, VectorsJamsAndThreadsAreChecked) {
  TextScop T;
  T.add("i,j", Square, {"A[i,j]", "A[i - 1,j + 1]"});
  auto FaultWith = [&](void (*Change)(ScheduleNode &)) {
    ScheduleNode Root = sourceOrder(T.Model, T.NextVariable);
    Change(Root);
    return faultOf(T, Root);
  };
  EXPECT_EQ(FaultWith([](ScheduleNode &Root) { Root.Children[0].Lanes = 4; }),
            "");
  EXPECT_EQ(
      FaultWith([](ScheduleNode &Root) { Root.Children[0].IsParallel = true; }),
      "");
  EXPECT_NE(FaultWith([](ScheduleNode &Root) { Root.Lanes = 4; }), "");
  EXPECT_NE(FaultWith([](ScheduleNode &Root) { Root.Copies = 2; }), "");
  EXPECT_NE(FaultWith([](ScheduleNode &Root) { Root.IsParallel = true; }), "");
}

TEST(Legality, DistributionMustNotBreakACycle) {
  TextScop T;
  T.add("i", "0 <= i < p0", {"A[i]", "B[i - 1]"})
      .add("i", "0 <= i < p0", {"B[i]", "C[i]"});
  EXPECT_NE(faultOf(T, ScheduleNode::sequence(
                           {T.loop("i", T.leaf(0)), T.loop("i", T.leaf(1))})),
            "");
  EXPECT_EQ(faultOf(T, ScheduleNode::sequence(
                           {T.loop("i", T.leaf(1)), T.loop("i", T.leaf(0))})),
            "");
}

TEST(Legality, EachInstanceRunsOnce) {
  TextScop T;
  T.add("i", "0 <= i < p0", {"A[i]"});
  auto Part = [&](const char *Slack) {
    ScheduleNode Leaf = T.leaf(0);
    Leaf.Instances =
        Leaf.Instances & isl::atLeast(T.function(0, Slack), T.function(0, "0"));
    return T.loop("i", Leaf);
  };
  EXPECT_EQ(faultOf(T, ScheduleNode::sequence({Part("4 - i"), Part("i - 5")})),
            "");
  EXPECT_THAT(
      faultOf(T, ScheduleNode::sequence({Part("4 - i"), Part("i - 4")})),
      HasSubstr("once"));
  EXPECT_THAT(
      faultOf(T, ScheduleNode::sequence({Part("4 - i"), Part("i - 6")})),
      HasSubstr("once"));
  EXPECT_THAT(faultOf(T, Part("i - 1")), HasSubstr("once"));
  EXPECT_THAT(faultOf(T, ScheduleNode()), HasSubstr("once"));
}

TEST(Legality, OnlyAReorderableSumMayBeReordered) {
  TextScop T;
  T.add("i,j", Square, {"S[0]", "S[0]", "A[j,i]"});
  ScheduleNode Turned = T.loop("j", T.loop("i", T.leaf(0)));
  EXPECT_NE(faultOf(T, Turned), "");
  T.Model.Statements[0].Operations[2].IsReorderable = true;
  EXPECT_EQ(faultOf(T, Turned), "");
  Turned.IsParallel = true;
  EXPECT_NE(faultOf(T, Turned), "");
}

TEST(Legality, AKernelMustNotReadItsOwnSums) {
  for (const char *Operand : {"A[i,k]", "C[i,k]"}) {
    TextScop T;
    T.add("i,j,k", Cube, {"C[i,j]", "C[i,j]", Operand, "B[k,j]"});
    ScheduleNode Kernel = T.leaf(0);
    Kernel.Blocks.emplace();
    Kernel.Blocks = {{0}, {1}, {2}, {0}, {5}, {1}, {2}};
    EXPECT_EQ(faultOf(T, Kernel).empty(), Operand[0] == 'A');
  }
}

TEST(Destinations, ASumLivesInTheOutputUnlessThatIsStillNeeded) {
  auto HasHome = [](const char *Operand,
                    const std::vector<std::string> &Epilogue) {
    TextScop T;
    T.add("i,j", Square, {"t[i,j]"})
        .add("i,j,k", Cube, {"t[i,j]", "t[i,j]", Operand})
        .add("i,j", Square, Epilogue);
    return findDestinations(T.Model, dependencesOf(T)).count(0) == 1;
  };
  EXPECT_TRUE(HasHome("A[i,k]", {"C[i,j]", "t[i,j]"}));
  EXPECT_FALSE(HasHome("A[i,k]", {"C[i,j]", "C[i,j]", "t[i,j]"}));
  EXPECT_FALSE(HasHome("C[i,k]", {"C[i,j]", "t[i,j]"}));
  EXPECT_FALSE(HasHome("A[i,k]", {"C[i,0]", "t[i,j]"}));
}

TEST(Destinations, NoneIfAReaderCouldRunAfterTheFinalStore) {
  TextScop T;
  T.add("i,j", Square, {"t[i,j]"})
      .add("i,j,k", Cube, {"A[i,k]", "t[i,j]"})
      .add("i,j", Square, {"C[i,j]", "t[i,j]"});
  EXPECT_TRUE(findDestinations(T.Model, dependencesOf(T)).empty());
}

} // namespace
} // namespace polly
