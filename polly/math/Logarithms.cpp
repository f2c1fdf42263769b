#include "polly/math/Methods.h"

#include <limits>

namespace polly::math {

namespace {

/// A number is 2^K c (1 + R), for a point c of a table.
struct Reduced {
  Vec K, R, LogOfPoint;
};

} // namespace

static Vec isPositiveAndNormal(const Vec &X) {
  using std::numeric_limits;
  return (X >= (X.isDouble() ? numeric_limits<double>::min()
                             : numeric_limits<float>::min())) &
         (X < numeric_limits<double>::infinity());
}

/// Clears the low \p Bits.
static Vec headOf(const Vec &X, unsigned Bits) {
  return (X.bits() & ~uint64_t(0) << Bits).asFloat();
}

static Reduced reduceFloat(const Vec &X, Table Points) {
  Factored Parts(X, 0x1.66p-1);
  auto [Reciprocal, LogOfPoint] = lookUpPair(Points, Parts.place(4, 1));
  return {Parts.Exponent.toFloat(64),
          Parts.Fraction.toFloat(64) * Reciprocal - 1, LogOfPoint};
}

static Reduced reduceDouble(const Vec &X, Table Points, unsigned RowBits) {
  Factored Parts(X, 0x1.6p-1);
  Vec Row = Parts.place(RowBits, 2);
  auto [Reciprocal, LogOfPoint] = lookUpPair(Points, Row);
  if (X.context().Fuses)
    return {Parts.Exponent, Parts.Fraction * Reciprocal - 1, LogOfPoint};
  auto [Head, Tail] = lookUpPair(Points, Row + 2);
  return {Parts.Exponent, (Parts.Fraction - Head - Tail) * Reciprocal,
          LogOfPoint};
}

static Vec logNearOne(const Vec &R) {
  Vec R2 = R * R, R3 = R * R2;
  Vec Series = 0x1.c7184282ad6cap-4 + R * -0x1.999eb43b068ffp-4 +
               R2 * 0x1.78182f7afd085p-4 + R3 * -0x1.5521375d145cdp-4;
  Series = -0x1.55555556745a7p-3 + R * 0x1.24924a344de3p-3 +
           R2 * -0x1.fffffa4423d65p-4 + R3 * Series;
  Series = 0x1.5555555555577p-2 + R * -0x1.ffffffffffdcbp-3 +
           R2 * 0x1.999999995dd0cp-3 + R3 * Series;
  // With R cut in two, the quadratic term is nearly exact.
  Vec Large = R * 0x1p27, Upper = R + Large - Large,
      Quadratic = Upper * Upper * -0.5;
  Vec Head = R + Quadratic,
      Tail = R - Head + Quadratic + -0.5 * (R - Upper) * (Upper + R);
  return R3 * Series + Tail + Head;
}

constexpr double Ln2Head = 0x1.62e42fefa3800p-1,
                 Ln2Tail = 0x1.ef35793c76730p-45;

Outcome log(const Vec &X) {
  if (!X.isDouble()) {
    auto [K, R, LogOfPoint] = reduceFloat(X, Table::FloatNaturalLogarithms);
    Vec R2 = R * R, Series = R * 0x1.5575b0be00b6ap-2 + -0x1.ffffef20a4123p-2 +
                             R2 * -0x1.00ea348b88334p-2;
    return {
        (Series * R2 + (LogOfPoint + K * 0x1.62e42fefa39efp-1 + R)).toFloat(32),
        isPositiveAndNormal(X)};
  }
  auto [K, R, LogOfPoint] = reduceDouble(X, Table::NaturalLogarithms, 7);
  Vec Base = K * Ln2Head + LogOfPoint, Head = Base + R,
      Tail = Base - Head + R + K * Ln2Tail, R2 = R * R;
  Vec Series = 0x1.555555551305bp-2 + R * -0x1.fffffffeb459p-3 +
               R2 * (0x1.999b324f10111p-3 + R * -0x1.55575e506c89fp-3);
  Vec Usual = Tail + R2 * -0x1.0000000000001p-1 + R * R2 * Series + Head;
  Vec Value = selectLazily((X >= 1 - 0x1p-4) & (X < 1 + 0x1.09p-4),
                           [&] { return logNearOne(X - 1); }, Usual);
  return {Value, isPositiveAndNormal(X)};
}

/// R / ln 2, in two parts.
static std::pair<Vec, Vec> overLn2(const Vec &R) {
  constexpr double High = 0x1.7154765200000p+0, Low = 0x1.705fc2eefa200p-33;
  if (R.context().Fuses) {
    Vec Head = R * High;
    return {Head, R * Low + (R * High - Head)};
  }
  Vec Upper = headOf(R, 32);
  return {Upper * High, (R - Upper) * High + R * Low};
}

static Vec log2NearOne(const Vec &R) {
  auto [Head, Tail] = overLn2(R);
  Vec R2 = R * R, R4 = R2 * R2;
  Product Quadratic = R2 * (-0x1.71547652b82fep-1 + R * 0x1.ec709dc3a03f7p-2);
  Vec Sum = Head + Quadratic;
  Vec Series = -0x1.71547652b7c3fp-2 + R * 0x1.2776c50f05be4p-2 +
               R2 * (-0x1.ec709dd768fe5p-3 + R * 0x1.a61761ec4e736p-3) +
               R4 * (-0x1.7153fbc64a79bp-3 + R * 0x1.484d154f01b4ap-3 +
                     R2 * (-0x1.289e4a72c383cp-3 + R * 0x1.0b32f285aee66p-3));
  return Sum + (Tail + (Head - Sum + Quadratic) + R4 * Series);
}

Outcome log2(const Vec &X) {
  if (!X.isDouble()) {
    auto [K, R, LogOfPoint] = reduceFloat(X, Table::FloatBinaryLogarithms);
    Vec R2 = R * R, Series = R * 0x1.ecabf496832ep-2 + -0x1.715479ffae3dep-1 +
                             R2 * -0x1.712b6f70a7e4dp-2;
    return {(Series * R2 + (R * 0x1.715475f35c8b8p0 + (LogOfPoint + K)))
                .toFloat(32),
            isPositiveAndNormal(X)};
  }
  auto [K, R, LogOfPoint] = reduceDouble(X, Table::BinaryLogarithms, 6);
  auto [Linear, Lost] = overLn2(R);
  Vec Base = K + LogOfPoint, Head = Base + Linear,
      Tail = Base - Head + Linear + Lost;
  Vec Series = polynomial(R, {-0x1.71547652b8339p-1, 0x1.ec709dc3a04bep-2,
                              -0x1.7154764702ffbp-2, 0x1.2776c50034c48p-2,
                              -0x1.ec7b328ea92bcp-3, 0x1.a6225e117f92ep-3});
  Vec Value = selectLazily((X >= 1 - 0x1.5b51p-5) & (X < 1 + 0x1.6ab2p-5),
                           [&] { return log2NearOne(X - 1); },
                           Tail + R * R * Series + Head);
  return {Value, isPositiveAndNormal(X)};
}

Outcome log10(const Vec &X) {
  Factored Parts(X, select(X < 1, X.like(0.5), 1));
  Vec K = Parts.Exponent.toFloat(X.isDouble() ? 64 : 32);
  auto [Head, Tail] =
      X.isDouble()
          ? std::pair(3.01029995663611771306e-01, 3.69423907715893078616e-13)
          : std::pair(3.0102920532e-01, 7.9034151668e-07);
  Vec OfFraction = innerCall(log, Parts.Fraction);
  return {K * Tail + 4.34294481903251816668e-01 * OfFraction + K * Head,
          isPositiveAndNormal(X)};
}

static Vec log1pSeries(const Vec &Z) {
  const Vec C[] = {0,
                   6.666666666666735130e-01,
                   3.999999999940941908e-01,
                   2.857142874366239149e-01,
                   2.222219843214978396e-01,
                   1.818357216161805012e-01,
                   1.531383769920937332e-01,
                   1.479819860511658591e-01};
  if (!Z.isDouble())
    return Z * horner(Z, llvm::ArrayRef(C).drop_front());
  Vec Z2 = Z * Z, Z4 = Z2 * Z2;
  return Z * C[1] + Z2 * (C[2] + Z * C[3]) + Z4 * (C[4] + Z * C[5]) +
         Z4 * Z2 * (C[6] + Z * C[7]);
}

Outcome log1p(const Vec &X) {
  Vec Whole = 1 + X;
  Factored Parts(Whole, border(X, 0x3f3504f7, 0x3fe6a09e));
  Vec IsNear = (X > border(X, 0xbe95f620, 0xbfd2bec4)) &
               (X < border(X, 0x3ed413d7, 0x3fda827a));
  Vec K = select(IsNear, 0, Parts.Exponent.toFloat(X.isDouble() ? 64 : 32)),
      F = select(IsNear, X, Parts.Fraction - 1);
  Vec Lost = select(
      K == 0, 0, select(Whole >= 2, 1 - (Whole - X), X - (Whole - 1)) / Whole);
  Vec Square = 0.5 * F * F, S = F / (2 + F);
  Vec Series = log1pSeries(S * S);
  auto [Head, Tail] = splitLn2(X);
  Vec Value = K * Head -
              (Square - (Vec(S * (Square + Series)) + (K * Tail + Lost)) - F);
  // The library has a short series of its own beside each power of two.
  return {select(abs(X) < 0x1p-29, X - X * X * 0.5, Value),
          (X > -1) & (X < 0x1p53) & (IsNear | (F == 0) | (abs(F) > 0x1p-19))};
}

static Outcome floatPower(const Vec &X, const Vec &Y) {
  auto [K, R, LogOfPoint] = reduceFloat(X, Table::FloatBinaryLogarithms);
  Vec R2 = R * R;
  Vec Log = R * 0x1.71547652ab82bp0 + (LogOfPoint + K) +
            R2 * (R * 0x1.ec70a6ca7baddp-2 + -0x1.7154748bef6c8p-1) +
            R2 * R2 * (R * 0x1.27616c9496e0bp-2 + -0x1.71969a075c67ap-2);
  Vec Exponent = Y.toFloat(64) * Log;
  return {coarseExp2(Exponent).toFloat(32), abs(Exponent.toFloat(32)) < 126};
}

/// With 15 more bits than a double has.
static std::pair<Vec, Vec> preciseLog(const Vec &X) {
  bool Fuses = X.context().Fuses;
  Factored Parts(X, 0x1.69555p-1);
  Vec Row = Parts.place(7, 2), K = Parts.Exponent, Z = Parts.Fraction;
  auto [Reciprocal, LogOfPoint] = lookUpPair(Table::LogarithmsForPowers, Row);
  // Without FMA, only the products of halves are exact.
  Vec Upper = Fuses ? Z : headOf((Z.bits() + (1LL << 31)).asFloat(), 32);
  Vec RHead = Upper * Reciprocal - 1, RTail = (Z - Upper) * Reciprocal,
      R = Fuses ? RHead : RHead + RTail;
  Vec Half = -0.5 * R, Square = R * Half, Quadratic = RHead * (-0.5 * RHead);
  Vec Base = K * Ln2Head + LogOfPoint, Linear = Base + R,
      Head = Linear + Quadratic;
  Vec Series = horner(
      Square, {0x1.555555555556p-2 * -2 + R * (0x1.0000000000006p-2 * 2),
               0x1.999999959554ep-3 * 4 + R * (-0x1.555555529a47ap-3 * 4),
               0x1.2495b9b4845e9p-3 * -8 + R * (0x1.0002b8b263fc3p-3 * 8)});
  Vec Tail = K * Ln2Tail + lookUp(Table::LogarithmsForPowers, Row + 2) +
             (Base - Linear + R) +
             (Fuses ? Half * R - Square : Vec(RTail * (Half + -0.5 * RHead))) +
             (Linear - Head + Quadratic) + R * Square * Series;
  Vec Sum = Head + Tail;
  return {Sum, Head - Sum + Tail};
}

static Outcome doublePower(const Vec &X, const Vec &Y) {
  auto [Log, Rest] = preciseLog(X);
  bool Fuses = X.context().Fuses;
  Vec UpperY = Fuses ? Y : headOf(Y, 27),
      UpperLog = Fuses ? Log : headOf(Log, 27), Head = UpperY * UpperLog;
  Vec Tail = Fuses ? Y * Rest + (Y * Log - Head)
                   : (Y - UpperY) * UpperLog + Y * (Log - UpperLog + Rest);
  // Beside a tiny head, the library drops the tail.
  return {select(abs(Head) < 0x1p-54, 1, expOfSum(Head, Tail)),
          abs(Head) < 512};
}

Outcome pow(const Vec &X, const Vec &Y) {
  Vec Size = abs(X);
  Outcome OfSize = X.isDouble() ? doublePower(Size, Y) : floatPower(Size, Y);
  constexpr double NaN = std::numeric_limits<double>::quiet_NaN();
  Vec Usual =
      select(OfSize.IsValid & isPositiveAndNormal(Size), OfSize.Value, NaN);
  // Black pixels and odd powers of differences are too common for the library.
  auto OfOtherBase = [&] {
    Vec Power = select(X == 0, select(Y > 0, X.like(0), NaN), Usual),
        Half = 0.5 * Y;
    Vec IsWhole = trunc(Y) == Y;
    return select(IsWhole & !(trunc(Half) == Half), flipSign(Power, X),
                  select(IsWhole | (X == 0), Power, NaN));
  };
  Vec Value = selectLazily(X <= 0, OfOtherBase, Usual);
  return {Value, abs(Value) >= 0};
}

} // namespace polly::math
