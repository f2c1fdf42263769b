#include "polly/math/RoundedFloats.h"

#include "llvm/Support/MathExtras.h"
#include <limits>

using namespace llvm;

namespace polly::math {

/// For |X| up to 200, by Taylor's series.
static Vec nearExpm1(const Vec &X) {
  Vec Rounded = X * numbers::log2e + Rounder, K = Rounded - Rounder,
      R = X - K * numbers::ln2;
  SmallVector<Vec, 10> Terms;
  for (double Factorial = 2; Terms.size() < 10;
       Factorial *= static_cast<double>(Terms.size() + 2))
    Terms.emplace_back(1 / Factorial);
  Vec Scale = ((Rounded.bits() << 52) + X.like(1).bits()).asFloat();
  return Scale * (R + R * R * polynomial(R, Terms)) + (Scale - 1);
}

/// The logarithm of \p Whole, which is 1 + \p Excess, by the series of artanh.
static Vec nearLog(const Vec &Whole, const Vec &Excess) {
  Factored Parts(Whole, numbers::inv_sqrt2);
  Vec F = select(Parts.Exponent == 0, Excess, Parts.Fraction - 1),
      S = F / (2 + F);
  SmallVector<Vec, 8> Terms;
  for (int Power = 1; Power < 17; Power += 2)
    Terms.emplace_back(2.0 / Power);
  return Parts.Exponent * numbers::ln2 + S * polynomial(S * S, Terms);
}

static Vec nearValue(MathFunction Function, const Vec &X) {
  if (Function == MathFunction::Log10)
    return nearLog(X, X - 1) * numbers::log10e;
  if (Function == MathFunction::Log1p)
    return nearLog(1 + X, X);
  if (Function == MathFunction::Expm1)
    return nearExpm1(select(X > -100, X, -100));
  Vec Size = select(abs(X) < 100, abs(X), 100);
  Vec T = nearExpm1(Function == MathFunction::Tanh ? Size + Size : Size);
  return Function == MathFunction::Tanh   ? T / (T + 2)
         : Function == MathFunction::Sinh ? Vec(0.5 * (T + T / (T + 1)))
                                          : 0.5 * (T + 1) + 0.5 / (T + 1);
}

Outcome correctlyRounded(MathFunction Function, const Vec &X) {
  using Limits = std::numeric_limits<float>;
  Vec Wide = nearValue(Function, X.toFloat(64)), Value = Wide.toFloat(32);
  if (Function != MathFunction::Cosh && Function != MathFunction::Log10)
    Value = flipSign(abs(Value), X);
  Vec IsClose =
      ((Wide.bits().toInteger(32) + (1 << 12)) & 0x1fffe000) == (1 << 28);
  Vec IsInRange =
      Function == MathFunction::Log10   ? (X > 0) & (X <= Limits::max())
      : Function == MathFunction::Log1p ? (X > -1) & (X <= Limits::max())
      : Function == MathFunction::Tanh
          ? abs(X) >= 0
          : (Function == MathFunction::Expm1 ? X : abs(X)) < 88;
  return {Value, IsInRange & !IsClose};
}

} // namespace polly::math
