#include "polly/model/IslExpr.h"
#include "polly/model/Rewrite.h"
#include "polly/testing/TextScop.h"
#include "gtest/gtest.h"

namespace polly {
namespace {

double valueAt(const Expr &E, int First, int Second) {
  return E.evaluate(
      [&](unsigned Variable) { return Variable == 0 ? First : Second; });
}

TEST(Expr, FoldsSumsButNotOverflows) {
  Expr X = Expr::variable(0), Y = Expr::variable(1);
  EXPECT_TRUE(((X + Y) * 2 - Y - X * 2 - Y).is(0));
  EXPECT_TRUE(minimum(X + 3, X + 1) == X + 1);
  EXPECT_TRUE(floorDiv(-7, 2).is(-4));
  EXPECT_FALSE((Expr(INT64_MAX) + 1).isConstant());
  EXPECT_FALSE((Expr(INT64_MAX / 2) * 3).isConstant());
}

TEST(Expr, HasASlopeOnlyIfLinear) {
  Expr X = Expr::variable(0), Y = Expr::variable(1);
  EXPECT_TRUE((X * Y * 8 + X).slope(0) == Y * 8 + 1);
  EXPECT_FALSE((X * X).slope(0));
  EXPECT_FALSE(floorDiv(X, 2).slope(0));
}

TEST(IslExpr, AgreesWithIslAtEveryPoint) {
  TextScop T;
  isl::Set Values = T.parameters(
      "(p0 + 2p1) mod 3 = 1 and p0 < 5 or floor((p0 - 1) / 4) > p1");
  Expr Test = toExpr(Values);
  for (int X = -9; X <= 9; ++X)
    for (int Y = -4; Y <= 4; ++Y)
      EXPECT_EQ(valueAt(Test, X, Y) != 0,
                !isl::provenEmpty(
                    Values & T.parameters("p0 = " + std::to_string(X) +
                                          " and p1 = " + std::to_string(Y))))
          << X << ", " << Y;
}

TEST(IslExpr, RangeOfATriangle) {
  TextScop T;
  T.add("i,j", "0 <= j <= i < p0 and j < p1", {"A[i,j]"});
  ExprRange Range = rangeOf(T.function(0, "2j - i"),
                            T.Model.Statements[0].Domain, T.Model.Context);
  for (int Rows = 3; Rows < 8; ++Rows) {
    for (int Columns = 3; Columns < 8; ++Columns) {
      EXPECT_EQ(valueAt(Range.Min, Rows, Columns), 1 - Rows);
      EXPECT_EQ(valueAt(Range.Max, Rows, Columns), std::min(Rows, Columns) - 1);
    }
  }
}

TEST(Isl, AnExhaustedBudgetProvesNothing) {
  TextScop T;
  isl::Set Low = T.parameters("p0 < p1"), High = T.parameters("p0 > p1");
  {
    isl::Budget Limit(T.Isl.get(), 1);
    EXPECT_FALSE(isl::provenEmpty(Low & High));
    EXPECT_FALSE(isl::provenSubset(Low & High, Low));
    EXPECT_TRUE(isl::failed(T.Isl.get()));
  }
  isl::Budget Ample(T.Isl.get(), 100000);
  EXPECT_TRUE(isl::provenEmpty(Low & High));
  EXPECT_FALSE(isl::failed(T.Isl.get()));
}

TEST(Rewrite, AClampVanishesInTheInterior) {
  TextScop T;
  T.add("i", "0 <= i < p0", {"A[i]", "B[i]"});
  Statement &Stmt = T.Model.Statements[0];
  Stmt.Accesses[0].Subscripts[0] = T.function(0, "max(i - 2, 0)");
  std::vector<isl::Set> Conditions = interiorConditions(Stmt, T.Model.Context);
  ASSERT_FALSE(Conditions.empty());
  Statement Inside =
      specialize(Stmt, Stmt.Domain & Conditions[0], T.Model.Context);
  EXPECT_TRUE(isl::plainlyEqual(Inside.Accesses[0].Subscripts[0],
                                T.function(0, "i - 2")));
}

} // namespace
} // namespace polly
