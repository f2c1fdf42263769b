#include "polly/math/Methods.h"

namespace polly::math {

/// 2^(K/128) (1 + Linear + R^2 (...)), where K is in the low bits of Rounded.
template <typename Term>
static Vec scaledSeries(const Vec &Rounded, const Vec &R, const Term &Linear,
                        std::array<double, 4> C) {
  Vec K = Rounded.bits();
  auto [Error, Power] = lookUpPair(Table::PowersOfTwo, (K & 127) << 1);
  Vec Scale = (Power.bits() + (K << 45)).asFloat(), R2 = R * R;
  Vec Series =
      Error + Linear + R2 * (C[0] + R * C[1]) + R2 * R2 * (C[2] + R * C[3]);
  return Scale + Scale * Series;
}

Vec expOfSum(const Vec &Head, const std::optional<Vec> &Tail) {
  Vec Rounded = Head * 0x1.71547652b82fep7 + Rounder, K = Rounded - Rounder;
  Vec R = Head + K * -0x1.62e42fefa0000p-8 + K * -0x1.cf79abc9e3b3ap-47;
  if (Tail)
    R = R + *Tail;
  return scaledSeries(Rounded, R, R,
                      {0x1.ffffffffffdbdp-2, 0x1.555555555543cp-3,
                       0x1.55555cf172b91p-5, 0x1.1111167a4d017p-7});
}

/// 2^(K/32) 2^(R Unit), to the precision of a float.
static Vec coarseSeries(const Vec &Rounded, const Vec &R, double Unit) {
  Vec K = Rounded.bits();
  Vec Scale =
      (lookUp(Table::FloatPowersOfTwo, K & 31).bits() + (K << 47)).asFloat();
  Vec High = R * (0x1.c6af84b912394p-5 * Unit * Unit * Unit) +
             0x1.ebfce50fac4f3p-3 * Unit * Unit;
  Vec Low = R * (0x1.62e42ff0c52d6p-1 * Unit) + 1;
  return (High * (R * R) + Low) * Scale;
}

Vec coarseExp2(const Vec &X) {
  Vec Rounded = X + Rounder / 32;
  return coarseSeries(Rounded, X - (Rounded - Rounder / 32), 1);
}

Outcome exp(const Vec &X) {
  if (X.isDouble())
    return {expOfSum(X, std::nullopt), abs(X) < 512};
  Product Scaled = X.toFloat(64) * 0x1.71547652b82fep5;
  Vec Rounded = Scaled + Rounder;
  return {
      coarseSeries(Rounded, Scaled - (Rounded - Rounder), 1.0 / 32).toFloat(32),
      abs(X) < 88};
}

Outcome exp2(const Vec &X) {
  if (!X.isDouble())
    return {coarseExp2(X.toFloat(64)).toFloat(32), abs(X) < 128};
  Vec Rounded = X + Rounder / 128, R = X - (Rounded - Rounder / 128);
  return {scaledSeries(Rounded, R, R * 0x1.62e42fefa39efp-1,
                       {0x1.ebfbdff82c424p-3, 0x1.c6b08d70cf4b5p-5,
                        0x1.3b2abd24650ccp-7, 0x1.5d7e09b4e3a84p-10}),
          abs(X) < 928};
}

/// For an X from -44 to the overflow, and not -0. \p Size is its magnitude.
static Vec expm1InRange(const Vec &X, const Vec &Size) {
  unsigned Bits = X.isDouble() ? 64 : 32, Digits = X.isDouble() ? 52 : 23;
  Vec Steps =
      select(Size < border(X, 0x3f851592, 0x3ff0a2b2),
             select(Size < border(X, 0x3eb17219, 0x3fd62e43), X.like(0), 1),
             Size * 0x1.71547652b82fep0 + 0.5);
  Vec K = flipSign(Steps, X).toInteger(32).toFloat(Bits);
  auto [Ln2Head, Ln2Tail] = splitLn2(X);
  Vec Head = X - K * Ln2Head, Tail = K * Ln2Tail;
  Vec R = Head - Tail, Lost = (Head - R) - Tail;

  Vec Half = 0.5 * R, Square = R * Half;
  Vec Q = polynomial(Square,
                     {1, -3.33333333333331316428e-02,
                      1.58730158725481460165e-03, -7.93650757867487942473e-05,
                      4.00821782732936239552e-06, -2.01099218183624371326e-07});
  Vec T = 3 - Q * Half, Correction = Square * ((Q - T) / (6 - R * T));
  Vec E = R * (Correction - Lost) - Lost - Square;
  if (X.context().Fuses)
    E = select(K == 0, R * Correction - Square, E);

  // The result is 2^K (1 + R - E) - 1. Where that 1 comes off depends on K.
  Vec Exponent = (K + 1.5 * static_cast<double>(uint64_t(1) << Digits)).bits()
                 << Digits,
      One = X.like(1).bits();
  Vec Scale = (One + Exponent).asFloat(), Inverse = (One - Exponent).asFloat();
  Vec IsLast = (K <= -2) | (K > 56);
  Vec Y = select(IsLast, 1, 1 - Inverse) - (E - R);
  Y = selectLazily((K >= (X.isDouble() ? 20 : 23)) & !IsLast,
                   [&] { return R - (E + Inverse) + 1; }, Y);
  Y = select((K == 1) & (R < -0.25), R + 0.5 - E, Y);
  return Vec(Y * Scale) - select(IsLast, X.like(1), 0);
}

static double overflowOf(const Vec &X) { return X.isDouble() ? 512 : 88; }

Outcome expm1(const Vec &X) {
  Vec Bounded = select(X > -44, X, -44);
  return {flipSign(abs(expm1InRange(Bounded, abs(Bounded))), X),
          X < overflowOf(X)};
}

Outcome tanh(const Vec &X) {
  Vec Size = abs(X), Twice = 2 * select(Size < 22, Size, 22),
      IsLarge = Size >= 1;
  Vec T = expm1InRange(select(IsLarge, Twice, -Twice), Twice);
  Vec Ratio = select(IsLarge, 2, abs(T)) / (T + 2);
  return {flipSign(select(IsLarge, 1 - Ratio, Ratio), X), Size >= 0};
}

Outcome sinh(const Vec &X) {
  Vec Size = abs(X), T = expm1InRange(Size, Size), IsSmall = Size < 1;
  Vec Ratio = select(IsSmall, T * T, T) / (T + 1);
  Vec Twice = select(IsSmall, T + T - Ratio, T + Ratio);
  Twice = selectLazily(Size >= 22, [&] { return innerCall(exp, Size); }, Twice);
  return {flipSign(select(Size < border(X, 0x31800000, 0x3e300000), Size,
                          0.5 * Twice),
                   X),
          Size < overflowOf(X)};
}

Outcome cosh(const Vec &X) {
  Vec Size = abs(X), Power = innerCall(exp, Size);
  auto NearZero = [&] {
    Vec T = expm1InRange(Size, X.like(0)), Whole = 1 + T;
    return 1 + Vec(T * T) / (Whole + Whole);
  };
  return {selectLazily(Size < border(X, 0x3eb17218, 0x3fd62e43), NearZero,
                       0.5 * Power + 0.5 / Power),
          Size < overflowOf(X)};
}

} // namespace polly::math
