#include "polly/normalize/Privatize.h"
#include "polly/normalize/Promote.h"
#include "polly/testing/TextScop.h"
#include "gmock/gmock.h"

namespace polly {
namespace {

constexpr const char *Square = "0 <= i < p0 and 0 <= j < p1";
constexpr const char *Cube = "0 <= i < p0 and 0 <= j < p1 and 0 <= k < p2";

std::vector<Dependence> dependencesOf(const TextScop &T) {
  return computeDependences(T.Model, wholeStatements(T.Model));
}

TEST(Privatize, OnlyARowThatIsWrittenBeforeItIsRead) {
  auto Privatized = [](TextScop &T, const char *Read) {
    T.add("i,j", Square, {"R[j]", "A[i,j]"})
        .add("i,k", "0 <= i < p0 and 0 <= k < p1", {"B[i,k]", Read});
    return privatizeScratchArrays(T.Model, dependencesOf(T));
  };
  TextScop Covered, Exposed;
  EXPECT_FALSE(Privatized(Exposed, "R[k + 1]"));
  Scop Private = Privatized(Covered, "R[p1 - 1 - k]").value_or(Scop());
  // The third statement leaves the last row where the original did.
  ASSERT_EQ(Private.Statements.size(), 3U);
  for (const Dependence &D :
       computeDependences(Private, wholeStatements(Private)))
    EXPECT_EQ(D.Signs[0], Zero);
}

TEST(Promote, OnlyFootprintsThatAnIterationRepeats) {
  auto Statements = [](const std::vector<std::string> &Accesses) {
    TextScop T;
    T.add("i,j,k", Cube, Accesses);
    return promoteFootprints(T.Model, dependencesOf(T), 0)
        .value_or(Scop())
        .Statements.size();
  };
  EXPECT_EQ(Statements({"C[i,j]", "C[i,j]", "A[i,k]", "B[j,k]"}), 2U);
  EXPECT_EQ(Statements({"C[i,k]", "C[i,k]", "B[j,k]"}), 3U);
  // The lanes are neighbours, the footprint has gaps, or the loop has an order.
  EXPECT_EQ(Statements({"C[i,j]", "C[i,j]", "A[k,i]"}), 0U);
  EXPECT_EQ(Statements({"C[i,j]", "C[i,j]", "A[i,2k]"}), 0U);
  EXPECT_EQ(Statements({"C[i,k]", "C[i - 1,k]", "B[j,k]"}), 0U);
}

} // namespace
} // namespace polly
