#include "polly/extract/values/Polynomial.h"

#include "gtest/gtest.h"

namespace polly {
namespace {

Polynomial symbol(unsigned Number) { return Polynomial::term({Number}); }

TEST(Polynomial, DivisionRecoversRowAndColumn) {
  Polynomial Pitch = symbol(0) + 2, Row = symbol(1) - 1, Column = symbol(2) + 5;
  auto [Quotient, Remainder] = (Row * Pitch + Column).divide(Pitch, 1);
  EXPECT_EQ(Quotient, Row);
  EXPECT_EQ(Remainder, Column);
  EXPECT_TRUE((Row * Pitch).divideExactly(Pitch) == Row);
  EXPECT_FALSE((Row * Pitch + 1).divideExactly(Pitch));
}

TEST(Polynomial, SubstitutesIntoPowers) {
  Polynomial X = symbol(0), Y = symbol(1);
  EXPECT_EQ((X * X + X * Y).substitute(0, Y + 1), (Y + 1) * (Y * 2 + 1));
}

TEST(Polynomial, OverflowIsSticky) {
  Polynomial Large = symbol(0) * (int64_t(1) << 40);
  EXPECT_TRUE(Large.isValid());
  EXPECT_FALSE((Large * Large * 0 + 1).isValid());
}

} // namespace
} // namespace polly
