//===- RoundedFloats.h - Correctly rounded functions of floats --*- C++ -*-===//

#ifndef POLLY_MATH_ROUNDEDFLOATS_H
#define POLLY_MATH_ROUNDEDFLOATS_H

#include "polly/math/Methods.h"
#include "polly/model/MathFunctions.h"

namespace polly::math {

/// For expm1, sinh, cosh, tanh, log10 and log1p. It computes a double with a
/// relative error below 2^-43, and leaves the lanes that are within 2^-41 of
/// the middle of two floats.
Outcome correctlyRounded(MathFunction Function, const Vec &X);

} // namespace polly::math

#endif
