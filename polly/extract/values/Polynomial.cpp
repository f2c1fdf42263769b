#include "polly/extract/values/Polynomial.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <numeric>

using namespace llvm;

namespace polly {

constexpr unsigned MaxTerms = 64, MaxDegree = 8;

void Polynomial::add(const Monomial &Product, int64_t Coefficient) {
  if (Coefficient == 0)
    return;
  int64_t &Total = Terms[Product];
  // The lowest integer has no negation.
  if (AddOverflow(Total, Coefficient, Total) || Total == INT64_MIN ||
      Terms.size() > MaxTerms || Product.size() > MaxDegree) {
    Valid = false;
    Total = 0;
  }
  if (Total == 0)
    Terms.erase(Product);
}

Polynomial Polynomial::term(const Monomial &Product, int64_t Coefficient) {
  Polynomial P;
  P.add(Product, Coefficient);
  return P;
}

unsigned Polynomial::degree() const {
  return Terms.empty() ? 0 : Terms.begin()->first.size();
}

int64_t Polynomial::constant() const {
  auto Found = Terms.find({});
  return Found == Terms.end() ? 0 : Found->second;
}

int64_t Polynomial::content() const {
  int64_t Divisor = 0;
  for (const auto &[Product, Coefficient] : Terms)
    Divisor = std::gcd(Divisor, Coefficient);
  return Divisor;
}

Polynomial
Polynomial::filter(function_ref<bool(const Monomial &, int64_t)> Wanted) const {
  Polynomial Kept;
  Kept.Valid = Valid;
  for (const auto &[Product, Coefficient] : Terms)
    if (Wanted(Product, Coefficient))
      Kept.add(Product, Coefficient);
  return Kept;
}

static std::optional<Monomial> quotientOf(const Monomial &A,
                                          const Monomial &B) {
  if (!std::includes(A.begin(), A.end(), B.begin(), B.end()))
    return std::nullopt;
  Monomial Rest;
  std::set_difference(A.begin(), A.end(), B.begin(), B.end(),
                      std::back_inserter(Rest));
  return Rest;
}

Polynomial Polynomial::coefficientOf(unsigned Symbol) const {
  Polynomial Result;
  Result.Valid = Valid;
  for (const auto &[Product, Coefficient] : Terms)
    if (std::optional<Monomial> Rest = quotientOf(Product, {Symbol}))
      Result.add(*Rest, Coefficient);
  return Result;
}

Polynomial Polynomial::substitute(unsigned Symbol,
                                  const Polynomial &Value) const {
  Polynomial Factor = coefficientOf(Symbol);
  if (Factor.isZero())
    return *this;
  return *this - Factor * term({Symbol}) +
         Factor.substitute(Symbol, Value) * Value;
}

std::pair<Polynomial, Polynomial> Polynomial::divide(const Polynomial &Divisor,
                                                     unsigned MaxDegree) const {
  if (Divisor.isZero())
    return {0, *this};
  const auto &[Leading, LeadingCoefficient] = *Divisor.Terms.begin();
  Polynomial Quotient, Remainder, Rest = *this;
  while (Rest.Valid && !Rest.isZero()) {
    auto [Product, Coefficient] = *Rest.Terms.begin();
    std::optional<Monomial> Factor = quotientOf(Product, Leading);
    if (Factor && Factor->size() <= MaxDegree &&
        Coefficient % LeadingCoefficient == 0) {
      Polynomial Part = term(*Factor, Coefficient / LeadingCoefficient);
      Quotient = Quotient + Part;
      Rest = Rest - Part * Divisor;
    } else {
      Remainder.add(Product, Coefficient);
      Rest.Terms.erase(Rest.Terms.begin());
    }
  }
  if (!Rest.Valid || !Quotient.Valid || !Remainder.Valid)
    return {0, *this};
  return {Quotient, Remainder};
}

std::optional<Polynomial>
Polynomial::divideExactly(const Polynomial &Divisor) const {
  auto [Quotient, Remainder] = divide(Divisor, MaxDegree);
  if (!Remainder.isZero() || !Valid || Divisor.isZero())
    return std::nullopt;
  return Quotient;
}

Polynomial operator+(Polynomial A, const Polynomial &B) {
  A.Valid &= B.Valid;
  for (const auto &[Product, Coefficient] : B.Terms)
    A.add(Product, Coefficient);
  return A;
}

Polynomial operator-(Polynomial A, const Polynomial &B) {
  A.Valid &= B.Valid;
  for (const auto &[Product, Coefficient] : B.Terms)
    A.add(Product, -Coefficient);
  return A;
}

Polynomial operator*(const Polynomial &A, const Polynomial &B) {
  Polynomial Result;
  Result.Valid = A.Valid && B.Valid;
  for (const auto &[Left, LeftCoefficient] : A.Terms) {
    for (const auto &[Right, RightCoefficient] : B.Terms) {
      Monomial Product;
      std::merge(Left.begin(), Left.end(), Right.begin(), Right.end(),
                 std::back_inserter(Product));
      int64_t Coefficient = 0;
      if (MulOverflow(LeftCoefficient, RightCoefficient, Coefficient))
        Result.Valid = false;
      else
        Result.add(Product, Coefficient);
    }
  }
  return Result;
}

} // namespace polly
