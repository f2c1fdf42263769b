#include "polly/lower/Bounds.h"

#include "polly/model/IslExpr.h"

using namespace polly::isl;

namespace polly {

static std::vector<Expr> facesOf(const BasicSet &Polyhedron) {
  std::vector<Expr> Faces;
  for (const Constraint &C : constraintsOf(Polyhedron)) {
    Faces.push_back(toExpr(keep(isl_constraint_get_aff, C)));
    if (keep(isl_constraint_is_equality, C) == isl_bool_true)
      Faces.push_back(Faces.back() * -1);
  }
  return Faces;
}

std::vector<Expr> facesOf(const Set &Values, const Set &Known) {
  std::vector<BasicSet> Parts =
      disjunctsOf(take(isl_set_gist, take(isl_set_remove_divs, Values), Known));
  return Parts.empty() ? std::vector<Expr>{-1} : facesOf(Parts.front());
}

static VariableBounds boundsOf(const BasicSet &Polyhedron, unsigned Variable) {
  VariableBounds Bounds;
  for (const Expr &Face : facesOf(Polyhedron)) {
    int64_t Slope = Face.slope(Variable).value_or(0).value();
    Expr Rest = Face.substitute(Variable, 0);
    if (Slope > 0) {
      Expr Bound = floorDiv(Rest * -1 + (Slope - 1), Slope);
      Bounds.Min = Bounds.Min ? maximum(*Bounds.Min, Bound) : Bound;
    } else if (Slope < 0) {
      Expr Bound = floorDiv(Rest, -Slope);
      Bounds.Max = Bounds.Max ? minimum(*Bounds.Max, Bound) : Bound;
    }
  }
  return Bounds;
}

/// The constraints of \p Values that involve \p Variable, or those that do not.
static Set constraintsOn(const Set &Values, unsigned Variable, bool Involving) {
  if (!Values)
    return {};
  int Position = keep(isl_set_find_dim_by_id, Values, isl_dim_param,
                      variableId(isl_set_get_ctx(Values.get()), Variable));
  if (Position < 0)
    return Involving ? universeOf(Values) : Values;
  return take(Involving ? isl_set_drop_constraints_not_involving_dims
                        : isl_set_drop_constraints_involving_dims,
              Values, isl_dim_param, Position, 1);
}

/// Further from 0 than any bound.
constexpr int64_t Beyond = int64_t(1) << 50;

static Expr hasElement(const BasicSet &Part, unsigned Variable,
                       const Set &Known) {
  return toExpr(take(
      isl_set_gist,
      eliminateVariable(take(isl_set_from_basic_set, Part), Variable), Known));
}

/// The constraints of some part that hold in all. A part may well meet one
/// only where \p Known holds.
static BasicSet hullOf(const Set &Parts, const Set &Known) {
  Set Possible = isPolyhedron(Known) ? Parts & Known : Parts;
  Set Candidates =
      take(isl_set_align_params, Parts, keep(isl_set_get_space, Possible));
  return take(isl_set_unshifted_simple_hull_from_set_list, Possible,
              isl_set_list_from_set(Candidates.release()));
}

VariableBounds boundsOf(const Set &Values, unsigned Variable,
                        const Set &Known) {
  Set Exact = coalesce(take(isl_set_gist, coalesce(Values), Known));
  Set Convex = coalesce(take(isl_set_remove_divs, Exact));
  std::vector<BasicSet> Parts = disjunctsOf(Convex);
  if (Parts.empty())
    return {1, 0, {}, Exact, Exact, Exact};
  Set Guard =
      keep(isl_set_n_basic_set, Exact) == 1
          ? constraintsOn(take(isl_set_compute_divs, Exact), Variable, false)
          : universeOf(Exact);
  BasicSet Hull = Parts.size() == 1 ? Parts.front() : hullOf(Convex, Known);
  VariableBounds Bounds = boundsOf(Hull, Variable);
  Bounds.Guard = Guard;
  Bounds.AnyPart = Parts.size() == 1 ? universeOf(Exact)
                                     : constraintsOn(Convex, Variable, false);
  Bounds.Enforced =
      constraintsOn(take(isl_set_from_basic_set, Hull), Variable, true);

  // Where no bound holds for all parts, the widest of their own will do.
  for (auto [Side, Widest] : {std::pair(&VariableBounds::Min, &minimum),
                              std::pair(&VariableBounds::Max, &maximum)}) {
    if (const std::optional<Expr> &Common = Bounds.*Side) {
      Bounds.Extremes.push_back(*Common);
      continue;
    }
    for (const BasicSet &Part : Parts) {
      std::optional<Expr> Own = boundsOf(Part, Variable).*Side;
      if (!Own) {
        (Bounds.*Side).reset();
        break;
      }
      Bounds.Extremes.push_back(*Own);
      // The bound of a part that is empty could be any distance away.
      Own = select(hasElement(Part, Variable, Known), *Own,
                   Side == &VariableBounds::Min ? Beyond : -Beyond);
      Bounds.*Side = Widest((Bounds.*Side).value_or(*Own), *Own);
    }
  }
  return Bounds;
}

Set reachedBySteps(const Set &Range, unsigned Variable, int64_t Step) {
  std::vector<BasicSet> Parts = disjunctsOf(Range);
  if (Step == 1 || Parts.size() != 1)
    return Range;
  std::vector<Aff> Starts, Ends;
  for (const Constraint &C : constraintsOf(Parts.front())) {
    Aff Face = keep(isl_constraint_get_aff, C);
    Expr Slope = toExpr(Face).slope(Variable).value_or(0);
    if (keep(isl_constraint_is_equality, C) == isl_bool_true)
      return Range;
    if (Slope.value() > 0)
      Starts.push_back(Face);
    else if (Slope.is(-1))
      Ends.push_back(Face);
  }
  Set Reached = Range;
  for (const Aff &End : Ends)
    if (Expr Length =
            Starts.size() == 1 ? toExpr(take(isl_aff_add, Starts[0], End)) : -1;
        Length.isConstant() && Length.value() > 0)
      Reached = Reached &
                take(isl_pw_aff_nonneg_set,
                     take(isl_pw_aff_from_aff, End) + -(Length.value() % Step));
  return Reached;
}

std::optional<Expr> nextInParts(const Set &Values, unsigned Variable,
                                const Set &Known) {
  std::vector<BasicSet> Parts = disjunctsOf(coalesce(
      take(isl_set_gist, coalesce(take(isl_set_remove_divs, Values)), Known)));
  if (Parts.size() < 2)
    return std::nullopt;
  Expr Current = Expr::variable(Variable), Next = Beyond;
  for (const BasicSet &Part : Parts) {
    VariableBounds Own = boundsOf(Part, Variable);
    Expr IsAhead = hasElement(Part, Variable, Known) &&
                   atLeast(Own.Max.value_or(Current), Current);
    Next = minimum(
        Next,
        select(IsAhead, maximum(Current, Own.Min.value_or(Current)), Beyond));
  }
  return Next;
}

Set sideBeyond(const Set &Border, const Set &Whole, unsigned Variable) {
  Set Convex = coalesce(take(isl_set_remove_divs, Border));
  if (!isPolyhedron(Convex))
    return {};
  Set Found;
  for (const Constraint &C : constraintsOf(disjunctsOf(Convex).front())) {
    PwAff Slack = take(isl_pw_aff_from_aff, keep(isl_constraint_get_aff, C));
    for (int64_t Sign : {1, -1}) {
      Set Outside = take(isl_pw_aff_nonneg_set, Slack * -Sign + -1);
      if ((Sign < 0 && keep(isl_constraint_is_equality, C) != isl_bool_true) ||
          !involvesVariable(Outside, Variable) || provenEmpty(Outside & Whole))
        continue;
      if (Found)
        return {};
      Found = Outside;
    }
  }
  return Found;
}

} // namespace polly
