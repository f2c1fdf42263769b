#include "polly/model/IslExpr.h"

using namespace polly::isl;

namespace polly {

static int64_t integerOf(const Val &V) {
  std::optional<int64_t> Value = toInteger(V);
  if (!Value && V)
    isl_ctx_set_error(isl_val_get_ctx(V.get()), isl_error_unsupported);
  return Value.value_or(1);
}

Expr toExpr(const Aff &F) {
  Val Denominator = keep(isl_aff_get_denominator_val, F);
  auto Scaled = [&](Val Coefficient) {
    return integerOf(take(isl_val_mul, std::move(Coefficient), Denominator));
  };
  Expr Total = Scaled(keep(isl_aff_get_constant_val, F));
  for (isl_dim_type Type : {isl_dim_param, isl_dim_div}) {
    for (int I = 0, E = keep(isl_aff_dim, F, Type); I < E; ++I) {
      Val Coefficient = keep(isl_aff_get_coefficient_val, F, Type, I);
      if (keep(isl_val_is_zero, Coefficient) != isl_bool_false)
        continue;
      Expr Term = Type == isl_dim_div
                      ? toExpr(keep(isl_aff_get_div, F, I))
                      : Expr::variable(
                            variableOf(isl_aff_get_dim_name(F.get(), Type, I)));
      Total = Total + Term * Scaled(Coefficient);
    }
  }
  return floorDiv(Total, integerOf(Denominator));
}

Expr toExpr(const PwAff &F) {
  std::vector<std::pair<Set, Aff>> Pieces = piecesOf(F);
  if (Pieces.empty())
    return 0;
  Expr Value = toExpr(Pieces.back().second);
  Pieces.pop_back();
  for (const auto &[Where, Piece] : Pieces)
    Value = select(toExpr(Where), toExpr(Piece), Value);
  return Value;
}

Expr toExpr(const Set &S) {
  Expr Any = 0;
  for (const BasicSet &Part : disjunctsOf(take(isl_set_compute_divs, S))) {
    Expr All = 1;
    for (const Constraint &C : constraintsOf(Part)) {
      if (keep(isl_constraint_is_div_constraint, C) == isl_bool_true)
        continue;
      Expr Value = toExpr(keep(isl_constraint_get_aff, C));
      bool IsEquality = keep(isl_constraint_is_equality, C) == isl_bool_true;
      All = All && (IsEquality ? equal(Value, 0) : atLeast(Value, 0));
    }
    Any = Any || All;
  }
  return Any;
}

ExprRange rangeOf(const PwAff &F, const Set &Domain, const Set &Context) {
  Set Values = take(isl_set_apply, restrictParameters(Domain, Context),
                    take(isl_map_from_pw_aff, F));
  auto Simplified = [&](PwAff Extreme) {
    Extreme = take(isl_pw_aff_coalesce, std::move(Extreme));
    if (keep(isl_pw_aff_n_piece, Extreme) > 1)
      Extreme =
          take(isl_pw_aff_gist, Extreme, take(isl_pw_aff_domain, Extreme));
    return toExpr(Extreme);
  };
  return {Simplified(take(isl_set_dim_min, Values, 0)),
          Simplified(take(isl_set_dim_max, Values, 0))};
}

} // namespace polly
