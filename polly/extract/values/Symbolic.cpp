#include "polly/extract/values/Symbolic.h"

#include <cmath>

using namespace llvm;
using namespace polly::isl;

namespace polly {

Symbolic exactly(Polynomial Value, bool IsUnsigned) {
  Symbolic S;
  S.Value = std::move(Value);
  S.IsSigned = true;
  S.IsUnsigned = IsUnsigned;
  return S;
}

std::optional<bool> outcomeOf(const Condition &If) {
  if (plainlyUniverse(If.Holds))
    return true;
  if (keep(isl_set_plain_is_empty, If.Holds) == isl_bool_true)
    return false;
  return std::nullopt;
}

Symbolic SymbolicMath::asSigned(Symbolic S, unsigned Bits, Instruction *At) {
  if (!S.IsSigned) {
    int64_t Limit = int64_t(1) << std::min(Bits - 1, 62U);
    S.Needs.insert(Owed.needRange(S.Value, -Limit, Limit - 1, At));
    S.IsSigned = true;
  }
  return S;
}

Symbolic SymbolicMath::asUnsigned(Symbolic S, unsigned Bits, Instruction *At) {
  if (S.IsUnsigned)
    return S;
  int64_t Limit = int64_t(1) << std::min(Bits, 62U);
  if (S.Value.isConstant() && Bits < 62) {
    S.Value = S.Value.constant() & (Limit - 1);
    S.IsSigned = S.Value.constant() < Limit / 2;
  } else {
    S.Needs.insert(Owed.needRange(
        S.Value, 0, S.IsSigned ? std::nullopt : std::optional(Limit - 1), At));
  }
  S.IsUnsigned = true;
  return S;
}

Symbolic SymbolicMath::quotient(Symbolic S, const Polynomial &Divisor,
                                Instruction *At) {
  Expr By = Names.toExpr(Divisor);
  S.Value = Names.derived(floorDiv(Names.toExpr(S.Value), By),
                          Divisor.isConstant() ? 0 : NoIndex);
  if (!Divisor.isConstant()) {
    unsigned Quotient = Names.parameterOf(S.Value.terms().begin()->first[0]);
    S.Needs.insert(Owed.needFact(atLeast(By, 1), At, Quotient));
  }
  return S;
}

std::optional<Symbolic> SymbolicMath::divideExactly(Symbolic S,
                                                    const Polynomial &Divisor,
                                                    Instruction *At) {
  if (std::optional<Polynomial> Plain = S.Value.divideExactly(Divisor)) {
    S.Value = *Plain;
    if (!Divisor.isConstant())
      S.Needs.insert(Owed.needRange(Divisor, 1, std::nullopt, At));
    return S;
  }
  // Each symbol's own factor is divided apart, so that strides stay visible.
  Polynomial Rest = S.Value, Total;
  while (!Rest.isZero()) {
    Monomial Varying = Rest.terms().begin()->first;
    erase_if(Varying,
             [&](unsigned F) { return Names.depthOf(Monomial{F}) == 0; });
    Polynomial Factor = Rest;
    for (unsigned Symbol : Varying)
      Factor = Factor.coefficientOf(Symbol);
    Factor = Factor.filter(
        [&](const Monomial &M, int64_t) { return Names.depthOf(M) == 0; });
    std::optional<Polynomial> Part = Factor.divideExactly(Divisor);
    if (!Rest.isValid() || (!Part && Factor.isConstant()))
      return std::nullopt;
    if (!Part) {
      Symbolic Rounded = quotient(exactly(Factor, false), Divisor, At);
      merge(S.Needs, Rounded.Needs);
      // As two bounds, so that the context learns how the two sizes relate.
      Polynomial Excess = Factor - Rounded.Value * Divisor;
      for (int64_t Sign : {1, -1})
        S.Needs.insert(Owed.needRange(Excess * Sign, 0, std::nullopt, nullptr));
      Part = Rounded.Value;
    }
    Total = Total + *Part * Polynomial::term(Varying);
    Rest = Rest - Factor * Polynomial::term(Varying);
  }
  S.Value = Total;
  return S;
}

std::optional<Symbolic> SymbolicMath::difference(Symbolic A,
                                                 const Symbolic &B) {
  if (!A.Base != !B.Base || A.RowLoad != B.RowLoad ||
      A.SwapLoop != B.SwapLoop || A.LaterBases.size() != B.LaterBases.size())
    return std::nullopt;
  if (A.Base != B.Base || A.LaterBases != B.LaterBases) {
    if (!Fixed.representative(A.Base) || !Fixed.representative(B.Base))
      return std::nullopt;
    Expr Bytes = Names.address(A.Base) - Names.address(B.Base);
    A.Value = A.Value + Names.derived(Bytes);
    // Buffers that take turns have one size.
    for (auto [End, Start] : zip(A.LaterBases, B.LaterBases)) {
      if (!Fixed.representative(End) || !Fixed.representative(Start))
        return std::nullopt;
      A.Needs.insert(Owed.needFact(
          equal(Names.address(End) - Names.address(Start), Bytes)));
    }
  }
  Symbolic Gap;
  Gap.Value = A.Value - B.Value;
  Gap.Needs = std::move(A.Needs);
  merge(Gap.Needs, B.Needs);
  return Gap;
}

std::optional<Symbolic> SymbolicMath::floorOf(Symbolic S, int64_t Divisor,
                                              bool Truncate) {
  if (std::optional<Polynomial> Plain = S.Value.divideExactly(Divisor)) {
    S.Value = *Plain;
    return S;
  }
  std::optional<Polynomial> Linear = Names.linearize(S.Value);
  if (!Linear)
    return std::nullopt;
  if (Names.isInvariant(*Linear))
    return Truncate ? std::nullopt
                    : std::optional(quotient(S, Divisor, nullptr));
  Interval Range = Names.boundsOf(*Linear);
  unsigned Depth = Names.depthOf(*Linear);
  PwAff Value = Names.toIsl(*Linear, Depth);
  PwAff By = constantOn(X.universe(Depth), Divisor);
  Value = Truncate && Range.Min < 0
              ? take(isl_pw_aff_tdiv_q, Value, By)
              : take(isl_pw_aff_floor, take(isl_pw_aff_div, Value, By));
  auto Scale = static_cast<double>(Divisor);
  S.Value = Names.function(
      Value, Depth,
      {std::floor(Range.Min / Scale), std::ceil(Range.Max / Scale)});
  return S;
}

std::optional<Symbolic> SymbolicMath::extreme(Symbolic A, const Symbolic &B,
                                              bool IsMax, Instruction *At) {
  merge(A.Needs, B.Needs);
  A.IsSigned &= B.IsSigned;
  A.IsUnsigned &= B.IsUnsigned;
  if (Names.isInvariant(A.Value) && Names.isInvariant(B.Value)) {
    // A size that is kept from being negative: assume that it need not be.
    if (!IsMax || !B.Value.isConstant() || std::abs(B.Value.constant()) > 1)
      return std::nullopt;
    A.Needs.insert(
        Owed.needRange(A.Value, B.Value.constant(), std::nullopt, At));
    return A;
  }
  std::optional<Polynomial> Left = Names.linearize(A.Value);
  std::optional<Polynomial> Right = Names.linearize(B.Value);
  if (!Left || !Right)
    return std::nullopt;
  unsigned Depth = std::max(Names.depthOf(*Left), Names.depthOf(*Right));
  Interval L = Names.boundsOf(*Left), R = Names.boundsOf(*Right);
  A.Value = Names.function(
      take(IsMax ? isl_pw_aff_max : isl_pw_aff_min, Names.toIsl(*Left, Depth),
           Names.toIsl(*Right, Depth)),
      Depth,
      IsMax ? Interval{std::max(L.Min, R.Min), std::max(L.Max, R.Max)}
            : Interval{std::min(L.Min, R.Min), std::min(L.Max, R.Max)});
  return A;
}

std::optional<Symbolic> SymbolicMath::choice(const Condition &If, Symbolic Then,
                                             const Symbolic &Else,
                                             const Loop *Scope,
                                             bool MayBeStride) {
  if (plainlyUniverse(If.Holds) || provenEmpty(If.Holds)) {
    Symbolic Taken = plainlyUniverse(If.Holds) ? Then : Else;
    merge(Taken.Needs, If.Needs);
    return Taken;
  }
  // InstCombine makes this of `t % 2 * n`, where the size may be a stride.
  if (Polynomial Size = Then.Value + Else.Value;
      MayBeStride && Scope && !Then.Base && !Else.Base &&
      (Then.Value.isZero() || Else.Value.isZero()) && !Size.isConstant() &&
      Size.terms().size() == 1 && Names.isInvariant(Size) &&
      keep(isl_set_involves_locals, If.Holds) == isl_bool_true) {
    Polynomial Chosen = Names.function(
        take(isl_set_indicator_function, If.Holds), X.depthOf(Scope), {0, 1});
    Then.Value = Else.Value + (Then.Value - Else.Value) * Chosen;
    Then.IsSigned &= Else.IsSigned;
    Then.IsUnsigned &= Else.IsUnsigned;
    merge(Then.Needs, Else.Needs);
    merge(Then.Needs, If.Needs);
    return Then;
  }
  // Only the part that differs needs to be affine.
  std::optional<Polynomial> Gap = Names.linearize(Then.Value - Else.Value);
  if (!Gap || !Scope || Then.Base != Else.Base ||
      Then.RowLoad != Else.RowLoad || Then.LaterBases != Else.LaterBases)
    return std::nullopt;
  unsigned Depth = X.depthOf(Scope);
  Polynomial Plain = Else.Value.filter(
      [&](const Monomial &Product, int64_t) { return Product.size() <= 1; });
  Then.Value = Else.Value - Plain;
  // A common factor stays in sight, since it may be the size of an element.
  int64_t Factor =
      std::max<int64_t>(std::gcd(Gap->content(), Plain.content()), 1);
  Gap = Gap->divide(Factor, 1).first;
  Plain = Plain.divide(Factor, 1).first;
  Interval Range = Names.boundsOf(*Gap);
  PwAff Added =
      take(isl_pw_aff_cond, take(isl_set_indicator_function, If.Holds),
           Names.toIsl(*Gap, Depth), Names.toIsl(0, Depth));
  Interval Rest = Names.boundsOf(Plain);
  Then.Value =
      Then.Value + Polynomial(Factor) *
                       Names.function(Added + Names.toIsl(Plain, Depth), Depth,
                                      {Rest.Min + std::min(Range.Min, 0.0),
                                       Rest.Max + std::max(Range.Max, 0.0)});
  Then.IsSigned &= Else.IsSigned;
  Then.IsUnsigned &= Else.IsUnsigned;
  merge(Then.Needs, Else.Needs);
  merge(Then.Needs, If.Needs);
  return Then;
}

} // namespace polly
