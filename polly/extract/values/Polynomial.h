//===- Polynomial.h - Integer polynomials over numbered symbols -*- C++ -*-===//

#ifndef POLLY_EXTRACT_VALUES_POLYNOMIAL_H
#define POLLY_EXTRACT_VALUES_POLYNOMIAL_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include <cstdint>
#include <map>
#include <optional>

namespace polly {

/// A product of symbols, in ascending order.
using Monomial = llvm::SmallVector<unsigned, 3>;

/// Higher degrees come first, so the first term is the leading one.
struct ByFallingDegree {
  bool operator()(const Monomial &A, const Monomial &B) const {
    return A.size() != B.size() ? A.size() > B.size() : A < B;
  }
};

class Polynomial {
public:
  using TermMap = std::map<Monomial, int64_t, ByFallingDegree>;

  Polynomial(int64_t Constant = 0) { add({}, Constant); }
  static Polynomial term(const Monomial &Product, int64_t Coefficient = 1);

  const TermMap &terms() const { return Terms; }
  /// False once a coefficient overflowed or the polynomial grew too large.
  bool isValid() const { return Valid; }
  bool isZero() const { return Terms.empty(); }
  bool isConstant() const { return degree() == 0; }
  unsigned degree() const;
  int64_t constant() const;
  /// The greatest common divisor of the coefficients.
  int64_t content() const;

  /// The sum of the terms that \p Wanted accepts.
  Polynomial
  filter(llvm::function_ref<bool(const Monomial &, int64_t)> Wanted) const;
  /// The terms that contain \p Symbol, divided by it.
  Polynomial coefficientOf(unsigned Symbol) const;
  Polynomial substitute(unsigned Symbol, const Polynomial &Value) const;
  /// The quotient and remainder, where no term of the quotient has a degree
  /// above \p MaxDegree.
  std::pair<Polynomial, Polynomial> divide(const Polynomial &Divisor,
                                           unsigned MaxDegree) const;
  std::optional<Polynomial> divideExactly(const Polynomial &Divisor) const;

  friend Polynomial operator+(Polynomial A, const Polynomial &B);
  friend Polynomial operator-(Polynomial A, const Polynomial &B);
  friend Polynomial operator*(const Polynomial &A, const Polynomial &B);
  bool operator==(const Polynomial &Other) const {
    return Terms == Other.Terms;
  }
  bool operator<(const Polynomial &Other) const { return Terms < Other.Terms; }

private:
  void add(const Monomial &Product, int64_t Coefficient);

  TermMap Terms;
  bool Valid = true;
};

} // namespace polly

#endif
