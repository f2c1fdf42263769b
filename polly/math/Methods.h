//===- Methods.h - The C library's arithmetic, in lanes ---------*- C++ -*-===//
//
// Each function makes the roundings that glibc makes, in the same order, and so
// gives its bits. Where glibc branches, the lanes select. The methods and their
// coefficients are those that these have published:
//
// - Arm's Optimized Routines: exp, exp2, log, log2, pow, and sin and cos of
// floats.
// - IBM's Accurate Mathematical Library: sin and cos of doubles.
// - Sun's fdlibm: the rest, except for atan2 of doubles.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_MATH_METHODS_H
#define POLLY_MATH_METHODS_H

#include "polly/math/Vec.h"
#include "llvm/Support/SaveAndRestore.h"

namespace polly::math {

struct Outcome {
  Vec Value;
  /// The lanes in which Value counts. In these, the library sets no errno.
  Vec IsValid;
};

/// Each takes floats or doubles.
Outcome exp(const Vec &X);
Outcome exp2(const Vec &X);
Outcome expm1(const Vec &X);
Outcome log(const Vec &X);
Outcome log2(const Vec &X);
Outcome log10(const Vec &X);
Outcome log1p(const Vec &X);
Outcome pow(const Vec &X, const Vec &Y);
Outcome sin(const Vec &X);
Outcome cos(const Vec &X);
Outcome sineOfPair(const Vec &X);
Outcome atan2(const Vec &Y, const Vec &X);
Outcome sinh(const Vec &X);
Outcome cosh(const Vec &X);
Outcome tanh(const Vec &X);
Outcome erf(const Vec &X);

/// The second halves of pow: e^(Head + Tail) for a double, and 2^X for a float,
/// both computed in doubles.
Vec expOfSum(const Vec &Head, const std::optional<Vec> &Tail);
Vec coarseExp2(const Vec &X);

/// The value of a call inside the library, whose callee is chosen by processor.
inline Vec innerCall(Outcome (*Callee)(const Vec &), const Vec &X) {
  llvm::SaveAndRestore Fuses(X.context().Fuses, X.context().HasFMA);
  return Callee(X).Value;
}

/// The number with the bits \p Single, or with the high word \p High. The
/// library draws the borders of its ranges so.
inline Vec border(const Vec &X, uint32_t Single, uint32_t High) {
  return X.bits().like(X.isDouble() ? uint64_t(High) << 32 : Single).asFloat();
}

/// ln 2 in two parts, of which the head has room for a factor.
inline std::pair<double, double> splitLn2(const Vec &X) {
  return X.isDouble() ? std::pair(0x1.62e42fee00000p-1, 0x1.a39ef35793c76p-33)
                      : std::pair(0x1.62e3p-1, 0x1.2fefa2p-17);
}

/// A positive, normal number as 2^Exponent Fraction, where the fraction is from
/// Start to twice that.
struct Factored {
  Vec Exponent, Fraction;
  /// The bits of the number, less those of Start.
  Vec Offset;

  Factored(const Vec &X, const Vec &Start)
      : Exponent(0), Fraction(0), Offset(X.bits() - X.like(Start).bits()) {
    unsigned Digits = X.isDouble() ? 52 : 23;
    Fraction = (X.bits() - (Offset >> Digits << Digits)).asFloat();
    // AVX2 can neither shift nor convert a signed integer of 64 bits.
    Exponent =
        X.isDouble()
            ? (Offset >> Digits ^ X.like(0x1p52 + 2048).bits()).asFloat() -
                  (0x1p52 + 2048)
            : signedShift(Offset, Digits);
  }

  /// The place of the fraction's row, among 2^RowBits of 2^ColumnBits words.
  Vec place(unsigned RowBits, unsigned ColumnBits) const {
    return Offset >> ((Fraction.isDouble() ? 52 : 23) - RowBits - ColumnBits) &
           ((1 << RowBits) - 1) << ColumnBits;
  }
};

/// Adding it rounds a double to an integer, which is then in the low bits.
constexpr double Rounder = 0x1.8p52;

} // namespace polly::math

#endif
