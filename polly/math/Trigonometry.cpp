#include "polly/math/Methods.h"

#include <limits>

namespace polly::math {

namespace {

/// An angle less a number of right angles.
struct Remainder {
  Vec Head, Tail;
  /// Only its low two bits count.
  Vec Quadrant;
};

} // namespace

constexpr double HalfPi = 0x1.921fb54442d18p0,
                 HalfPiTail = 0x1.1a62633145c07p-54;

/// For a float of 120 or more, in fixed point.
static Remainder reduceLarge(const Vec &X) {
  Vec Bits = X.bits(), Row = (Bits >> 26 & 15) << 2;
  Vec Digits =
      (((Bits & 0x7fffff) | 0x800000) << (Bits >> 23 & 7)).toInteger(64);
  auto [High, Middle] = lookUpPair(Table::TwoOverPi, Row);
  auto Times = [&](const Vec &Word) {
    return Vec(Digits * (Word.bits() & 0xffffffff));
  };
  Vec Turns =
      (Times(High) << 32 | Times(lookUp(Table::TwoOverPi, Row + 2)) >> 32) +
      Times(Middle);
  Vec Quadrant = (Turns + (1LL << 61)) >> 62, Rest = Turns - (Quadrant << 62);
  // AVX2 converts only 32 bits at a time.
  Vec Upper = (Rest >> 32).toInteger(32).toFloat(64) * 0x1p32;
  Vec Lower =
      ((Rest & 0xffffffff) | Upper.like(0x1p52).bits()).asFloat() - 0x1p52;
  return {flipSign((Upper + Lower) * (HalfPi * 0x1p-62), X.toFloat(64)), 0,
          select(X < 0, -Quadrant.toInteger(32), Quadrant.toInteger(32))};
}

/// The sine of X plus \p Shift right angles.
static Outcome floatSine(const Vec &X, int Shift) {
  Builder &B = X.builder();
  Vec Wide = X.toFloat(64);
  Vec Quadrant = signedShift(
      Vec(Wide * 0x1.45f306dc9c883p23).toInteger(32) + 0x800000, 24);
  Vec R = Wide - Quadrant.toFloat(64) * HalfPi, IsLarge = abs(X) >= 120;
  llvm::BasicBlock *Fork = B.GetInsertBlock(), *Side = nullptr;
  Vec OfLarge = 0;
  R = selectLazily(
      IsLarge,
      [&] {
        Remainder Own = reduceLarge(X);
        OfLarge = select(IsLarge, Own.Quadrant, Quadrant);
        Side = B.GetInsertBlock();
        return Own.Head;
      },
      R);
  llvm::PHINode *Merged = B.CreatePHI(Quadrant.type(), 2);
  Merged->addIncoming(Quadrant.value(), Fork);
  Merged->addIncoming(OfLarge.value(), Side);
  Quadrant = X.with(Merged) + Shift;

  Vec R2 = R * R, R3 = R * R2, R4 = R2 * R2;
  Vec Sine = R + R3 * -0x1.555545995a603p-3 +
             R3 * R2 * (0x1.1107605230bc4p-7 + R2 * -0x1.994eb3774cf24p-13);
  Vec Cosine = 1 + R2 * -0x1.ffffffd0c621cp-2 + R4 * 0x1.55553e1068f19p-5 +
               R4 * R2 * (-0x1.6c087e89a359dp-10 + R2 * 0x1.99343027bf8c3p-16);
  Vec Value = flipSign(
      select((Quadrant << 31) < 0, Cosine.toFloat(32), Sine.toFloat(32)),
      Quadrant << 30);
  return {Shift == 0 ? select(X == 0, X, Value) : Value,
          abs(X) < std::numeric_limits<double>::infinity()};
}

/// For an X that is not negative, and below 10^8.
static Remainder reduce(const Vec &X) {
  Vec Rounded = X * 0x1.45f306dc9c883p-1 + Rounder, N = Rounded - Rounder;
  Vec First = X - N * 0x1.921fb58p0 - N * -0x1.dde973cp-27;
  Product Third = N * -0x1.cb3b398p-55, Fourth = N * -0x1.d747f23e32ed7p-83;
  Vec Second = First - Third, Head = Second - Fourth;
  return {Head, (First - Second - Third) + (Second - Head - Fourth),
          Rounded.bits()};
}

/// The sine of the whole angle, from the table's nearest point.
static Vec sineOf(const Remainder &Angle) {
  const auto &[Head, Tail, Quadrant] = Angle;
  Vec IsCosine = (Quadrant << 63) < 0, Size = abs(Head),
      Small = flipSign(Tail, Head);
  Vec Rounded = Size + Rounder / 128, R = Size - (Rounded - Rounder / 128);
  R = select(IsCosine, R + Small, R);
  Vec R2 = R * R;
  Vec Cubic = select(IsCosine, R, Small) +
              R * R2 *
                  (-1.66666666666664880952546298448555E-01 +
                   R2 * 8.33333214285722277379541354343671E-03);
  Vec Sine = select(IsCosine, Cubic, R + Cubic);
  Vec Versine = R * select(IsCosine, 0, Small) +
                R2 * horner(R2, {0.5, -4.16666666666664434524222570944589E-02,
                                 1.38888874007937613028114285595617E-03});

  Vec Place = (Rounded.bits() & 127) << 2 | (Quadrant & 1) << 1;
  auto [Point, PointTail] = lookUpPair(Table::Sines, Place);
  auto [Slope, SlopeTail] = lookUpPair(Table::Sines, Place ^ 2);
  // The slope of the cosine is minus the sine.
  Sine = flipSign(Sine, Quadrant << 63);
  Vec Value =
      Point + (PointTail + Sine * SlopeTail - Point * Versine + Slope * Sine);

  Vec Square = Size * Size;
  Vec Series = horner(Square, {-0x1.5555555555555p-3, 0x1.1111111110ecep-7,
                               -0x1.a01a019db08b8p-13, 0x1.71de27b9a7ed9p-19,
                               -0x1.addffc2fcdf59p-26});
  Vec NearZero = Size + ((Series * Size - Vec(0.5 * Small)) * Square + Small);
  Value = select(IsCosine, Value,
                 flipSign(select(Size < 0.126, NearZero, Value), Head));
  return flipSign(Value, Quadrant << 62);
}

/// The sine of |X| plus \p Shift right angles. Near one right angle, the
/// library's functions differ in whether they normalize the remainder.
static Outcome doubleSine(const Vec &X, int Shift, bool Normalizes) {
  Vec Size = abs(X);
  Remainder Far = reduce(Size);
  Vec Head = Size - HalfPi, Tail = X.like(-HalfPiTail);
  if (Normalizes) {
    Vec Sum = Head + Tail;
    Tail = Head - Sum + Tail;
    Head = Sum;
  }
  Vec IsFirst = Size < border(X, 0, 0x3feb6000),
      IsSecond = Size < border(X, 0, 0x400368fd);
  auto Choose = [&](const Vec &First, const Vec &Second, const Vec &Other) {
    return select(IsFirst, First, select(IsSecond, Second, Other));
  };
  return {sineOf({Choose(Size, Head, Far.Head), Choose(0, Tail, Far.Tail),
                  Choose(0, 1, Far.Quadrant) + Shift}),
          Size < border(X, 0, 0x419921fb)};
}

static Outcome oddSine(const Vec &X, bool Normalizes) {
  if (!X.isDouble())
    return floatSine(X, 0);
  auto [Value, IsValid] = doubleSine(X, 0, Normalizes);
  return {flipSign(Value, X), IsValid};
}

Outcome sin(const Vec &X) { return oddSine(X, /*Normalizes=*/false); }

Outcome sineOfPair(const Vec &X) { return oddSine(X, /*Normalizes=*/true); }

Outcome cos(const Vec &X) {
  return X.isDouble() ? doubleSine(X, 1, /*Normalizes=*/true) : floatSine(X, 1);
}

static Outcome floatAngle(const Vec &Y, const Vec &X) {
  Vec Slope = abs(Y / X);
  auto ByRange = [&](std::array<double, 5> Values) {
    Vec Chosen = X.like(Values[4]);
    for (auto [Place, End] :
         {std::pair(3, 2.4375), {2, 1.1875}, {1, 0.6875}, {0, 0.4375}})
      Chosen = select(Slope < End, Values[Place], Chosen);
    return Chosen;
  };
  // It turns by the angle of (Run, Rise).
  Vec Run = select(Slope < 2.4375, X.like(1), 0),
      Rise = ByRange({0, 0.5, 1, 1.5, 1});
  Vec R = (Run * Slope - Rise) / (Run + Rise * Slope), R2 = R * R, R4 = R2 * R2;
  Vec Series =
      R2 * horner(R4, {3.3333334327e-01, 1.4285714924e-01, 9.0908870101e-02,
                       6.6610731184e-02, 4.9768779427e-02, 1.6285819933e-02}) +
      R4 * horner(R4, {-2.0000000298e-01, -1.1111110449e-01, -7.6918758452e-02,
                       -5.8335702866e-02, -3.6531571299e-02});
  Vec Angle = ByRange({0, 4.6364760399e-01, 7.8539812565e-01, 9.8279368877e-01,
                       1.5707962513e+00}) -
              (R * Series -
               ByRange({0, 5.0121582440e-09, 3.7748947079e-08, 3.4473217170e-08,
                        7.5497894159e-08}) -
               R);
  Angle = select(X < 0, 3.1415927410e+00 - (Angle + 8.7422776573e-08), Angle);
  return {flipSign(Angle, Y),
          (Slope < 0x1p25) & ((Slope > 0x1p-59) | (Y == 0))};
}

/// glibc's table for it follows from no definition, so this computes the angle
/// to 2^-66, and keeps the lanes that any value within glibc's error rounds to.
/// That error is at most 0.06 units in the last place at an angle of 1/16, and
/// falls to 0.004 on both sides. It needs FMA.
static Outcome doubleAngle(const Vec &Y, const Vec &X) {
  Vec IsSteep = abs(Y) > abs(X), IsLeft = X < 0;
  Vec Rise = select(IsSteep, abs(X), abs(Y)),
      Run = select(IsSteep, abs(Y), abs(X)), Slope = Rise / Run;
  Vec Rounded = select(Slope < 1, Slope, 1) + Rounder / 64,
      Point = Rounded - Rounder / 64;
  // The tangent of what is left after the angle of the point.
  Vec Turned = Point * Run, Top = Rise - Turned,
      TopTail = fma(-Point, Run, Turned);
  Vec Bottom = fma(Point, Rise, Run),
      BottomTail = fma(Point, Rise, Run - Bottom);
  Vec Inverse = 1 / Bottom, T = Top * Inverse, T2 = T * T;
  Vec Rest = (fma(-T, Bottom, Top) + TopTail - T * BottomTail) * Inverse +
             T * T2 * horner(T2, {-1.0 / 3, 1.0 / 5, -1.0 / 7, 1.0 / 9});

  Vec Step = Rounded.bits() & 127;
  Vec Octant =
      select(IsLeft, Step.like(2 * 65), 0) + select(IsSteep, Step.like(65), 0);
  auto [Base, BaseTail] = lookUpPair(Table::Angles, (Step + Octant) << 1);
  Vec Sign = select(IsSteep ^ IsLeft, X.like(-1), 1);
  Vec Head = fma(Sign, T, Base),
      Tail = fma(Sign, T, Base - Head) + fma(Sign, Rest, BaseTail);
  Vec Margin = (Head + select(Head < 0x1p-4, 16 * Head, 1)) * 0x1p-60;
  Vec Value = Head + (Tail + Margin);
  return {flipSign(Value, Y), (Value == Head + (Tail - Margin)) &
                                  (Run > 0x1p-400) & (Run < 0x1p400) &
                                  ((Rise > 0x1p-400) | (Rise == 0))};
}

Outcome atan2(const Vec &Y, const Vec &X) {
  return X.isDouble() ? doubleAngle(Y, X) : floatAngle(Y, X);
}

} // namespace polly::math
