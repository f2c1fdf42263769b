//===- Vec.h - Formulas that emit vector code -------------------*- C++ -*-===//
//
// The functions of this package must round exactly as the C library does. Each
// operator here emits one instruction, which LLVM may neither fuse nor reorder.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_MATH_VEC_H
#define POLLY_MATH_VEC_H

#include "polly/builder/Builder.h"

namespace polly::math {

/// Where the code of a formula goes, and how that formula rounds.
struct Arithmetic {
  Builder &B;
  /// Whether a product that is written into a sum is not rounded.
  bool Fuses;
  /// Whether the processor has FMA, so that the library's exp and log fuse.
  bool HasFMA;
};

/// A vector of floats, integers or booleans. A plain number takes the type of
/// the vector that it meets. Integers are signed, but `>>` shifts zeros in.
class Vec {
public:
  Vec(Arithmetic &Context, llvm::Value *V) : Context(&Context), V(V) {}
  template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  // NOLINTNEXTLINE(google-explicit-constructor)
  Vec(T Number) : Real(static_cast<double>(Number)) {
    if constexpr (std::is_integral_v<T>)
      Integer = static_cast<uint64_t>(Number);
  }

  bool isNumber() const { return !V; }
  Arithmetic &context() const { return *Context; }
  Builder &builder() const { return Context->B; }
  llvm::Value *value() const { return V; }
  llvm::Type *type() const { return V->getType(); }
  unsigned lanes() const;
  bool isDouble() const { return type()->getScalarType()->isDoubleTy(); }
  /// \p Other, with the type of this vector if it is a plain number.
  Vec like(const Vec &Other) const;
  /// \p Other, in the same arithmetic.
  Vec with(llvm::Value *Other) const { return {*Context, Other}; }

  /// The same bits, as integers or as floats.
  Vec bits() const;
  Vec asFloat() const;
  /// The same numbers, in another type. Integers are zero-extended, and a float
  /// is cut towards zero, or gives any integer if it does not fit.
  Vec toFloat(unsigned Bits) const;
  Vec toInteger(unsigned Bits) const;

private:
  Arithmetic *Context = nullptr;
  llvm::Value *V = nullptr;
  double Real = 0;
  uint64_t Integer = 0;
};

/// It is rounded once it is a Vec. So a product with a name is never fused, and
/// of two in one sum only the first is. GCC does the same to the C library.
struct Product {
  Vec Left, Right;
  // NOLINTNEXTLINE(google-explicit-constructor)
  operator Vec() const;
};

inline Product operator*(const Vec &A, const Vec &B) { return {A, B}; }
Vec operator+(const Vec &A, const Vec &B);
Vec operator+(const Product &A, const Vec &B);
Vec operator+(const Vec &A, const Product &B);
Vec operator+(const Product &A, const Product &B);
Vec operator-(const Vec &A);
Vec operator-(const Vec &A, const Vec &B);
Vec operator-(const Product &A, const Vec &B);
Vec operator-(const Vec &A, const Product &B);
Vec operator/(const Vec &A, const Vec &B);
Vec operator&(const Vec &A, const Vec &B);
Vec operator|(const Vec &A, const Vec &B);
Vec operator^(const Vec &A, const Vec &B);
Vec operator!(const Vec &A);
Vec operator<<(const Vec &A, const Vec &B);
Vec operator>>(const Vec &A, const Vec &B);
/// These are false for a NaN.
Vec operator<(const Vec &A, const Vec &B);
Vec operator<=(const Vec &A, const Vec &B);
Vec operator==(const Vec &A, const Vec &B);
inline Vec operator>(const Vec &A, const Vec &B) { return B < A; }
inline Vec operator>=(const Vec &A, const Vec &B) { return B <= A; }

Vec fma(const Vec &A, const Vec &B, const Vec &C);
Vec abs(const Vec &X);
Vec trunc(const Vec &X);
Vec signedShift(const Vec &X, unsigned Right);
/// \p X, negated where \p Sign has its sign bit set.
Vec flipSign(const Vec &X, const Vec &Sign);
/// One of the two sides must have a type.
Vec select(const Vec &Mask, const Vec &Then, const Vec &Else);
/// The same, under a branch that skips \p Then if no lane takes it.
Vec selectLazily(const Vec &Mask, llvm::function_ref<Vec()> Then,
                 const Vec &Else);
/// Of the power 0 first.
Vec horner(const Vec &X, llvm::ArrayRef<Vec> Coefficients);
/// Sums `a + b x` times the even powers of x, as the library does for doubles.
/// For floats, it uses Horner's rule.
Vec polynomial(const Vec &X, llvm::ArrayRef<Vec> Coefficients);

/// tools/math/tables.py defines them.
enum class Table : uint8_t {
#define POLLY_MATH_TABLE(Name, ...) Name,
#include "polly/math/Tables.inc"
#undef POLLY_MATH_TABLE
};

/// For each lane, the double at the place \p Index, which must be in the table.
Vec lookUp(Table Words, const Vec &Index);
/// That double and the next.
std::pair<Vec, Vec> lookUpPair(Table Words, const Vec &Index);

} // namespace polly::math

#endif
