#include "polly/math/Variants.h"

#include "polly/math/RoundedFloats.h"

using namespace llvm;

namespace polly::math {

using Kind = Variant::Kind;

SmallVector<Variant, 2> variantsOf(Routine Own, bool HasFMA) {
  using F = MathFunction;
  Variant Plain{Kind::Plain}, Fused{Kind::Fused};
  if (is_contained({F::Exp, F::Log, F::Pow, F::Sin, F::Cos}, Own.Function) ||
      (!Own.IsDouble && (isOfPair(Own.Function) || Own.Function == F::Exp2 ||
                         Own.Function == F::Log2)))
    return {HasFMA ? Fused : Plain};
  if (!Own.IsDouble) {
    // These have been correctly rounded since 2.41. RoundedFloats.h has no
    // method for two of them.
    Plain.LastGlibc = 40;
    if (Own.Function == F::Erf || Own.Function == F::Atan2 || !HasFMA)
      return {Plain};
    return {Plain, {Kind::CorrectlyRounded, 41}};
  }
  switch (Own.Function) {
  case F::Atan2:
    return HasFMA ? SmallVector<Variant, 2>{Fused} : SmallVector<Variant, 2>();
  case F::Erf:
    return {{Kind::Plain, OldestGlibc, 42}};
  case F::Exp2:
  case F::Log10:
    return {Plain};
  default:
    return HasFMA ? SmallVector<Variant, 2>{Fused, Plain}
                  : SmallVector<Variant, 2>{Plain};
  }
}

bool dependsOnProcessor(Routine Own) {
  using F = MathFunction;
  return Own.IsDouble ? Own.Function != F::Exp2
                      : !is_contained({F::Expm1, F::Log1p, F::Tanh, F::Atan2},
                                      Own.Function);
}

static Outcome evaluate(MathFunction Function, const Vec &X, const Vec &Y) {
  using F = MathFunction;
  switch (Function) {
  case F::Exp:
    return exp(X);
  case F::Exp2:
    return exp2(X);
  case F::Expm1:
    return expm1(X);
  case F::Log:
    return log(X);
  case F::Log2:
    return log2(X);
  case F::Log10:
    return log10(X);
  case F::Log1p:
    return log1p(X);
  case F::Pow:
    return pow(X, Y);
  case F::Sin:
    return sin(X);
  case F::SineOfPair:
    return sineOfPair(X);
  case F::Cos:
  case F::CosineOfPair:
    return cos(X);
  case F::Atan2:
    return atan2(X, Y);
  case F::Sinh:
    return sinh(X);
  case F::Cosh:
    return cosh(X);
  case F::Tanh:
    return tanh(X);
  case F::Erf:
    return erf(X);
  case F::Other:
    break;
  }
  llvm_unreachable("it has no variant");
}

/// Whether it follows the library where the processor reads them as zero.
static bool takesDenormals(Routine Own) {
  using F = MathFunction;
  return is_contained({F::Exp, F::Exp2, F::Log, F::Log2, F::Log10, F::Cos,
                       F::CosineOfPair, F::Cosh},
                      Own.Function);
}

Outcome compute(Builder &B, Routine Own, Variant Chosen, bool HasFMA,
                ArrayRef<Value *> Arguments) {
  Arithmetic Context{B, Chosen.Rounding != Kind::Plain, HasFMA};
  Vec X(Context, Arguments.front()), Y(Context, Arguments.back());
  Outcome Made = Chosen.Rounding == Kind::CorrectlyRounded
                     ? correctlyRounded(Own.Function, X)
                     : evaluate(Own.Function, X, Y);
  if (!takesDenormals(Own))
    for (Value *Argument : Arguments) {
      Vec Size = abs(X.with(Argument)).bits();
      Made.IsValid =
          Made.IsValid &
          !((Size > 0) & (Size < border(X, 0x00800000, 0x00100000).bits()));
    }
  return Made;
}

std::optional<Limit> limitOf(Builder &B, Routine Own, Value *Argument) {
  using F = MathFunction;
  constexpr double Infinity = std::numeric_limits<double>::infinity();
  Arithmetic Context{B, false, false};
  Vec X(Context, Argument);
  if (is_contained({F::Log, F::Log2, F::Log10}, Own.Function))
    return Limit{Constant::getNullValue(CmpInst::makeCmpResultType(X.type())),
                 (abs(X).bits() == 0).value(), -Infinity};
  if (Own.Function != F::Exp && Own.Function != F::Exp2)
    return std::nullopt;
  double Zero = Own.Function == F::Exp ? (Own.IsDouble ? -746 : -104)
                                       : (Own.IsDouble ? -1076 : -151);
  return Limit{(X == -Infinity).value(), ((X < Zero) & (X > -Infinity)).value(),
               0};
}

ArrayRef<double> probesOf(Routine Own) {
  static const struct {
    Routine Of;
    std::initializer_list<double> Arguments;
  } All[] = {
#define POLLY_MATH_PROBES(Name, IsDouble, ...)                                 \
  {{MathFunction::Name, IsDouble}, {__VA_ARGS__}},
#include "polly/math/Probes.inc"
#include <limits>
#undef POLLY_MATH_PROBES
  };
  return find_if(All,
                 [&](const auto &Row) {
                   return !(Row.Of < Own) && !(Own < Row.Of);
                 })
      ->Arguments;
}

} // namespace polly::math
