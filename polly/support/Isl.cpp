#include "polly/support/Isl.h"

#include "isl/ilp.h"
#include "isl/options.h"
#include <climits>
#include <cstdlib>

namespace polly::isl {

Context::Context() : Ctx(isl_ctx_alloc()) {
  isl_options_set_on_error(Ctx, ISL_ON_ERROR_CONTINUE);
}

Context::~Context() { isl_ctx_free(Ctx); }

Budget::Budget(isl_ctx *Ctx, unsigned long Operations) : Ctx(Ctx) {
  isl_ctx_reset_error(Ctx);
  isl_ctx_reset_operations(Ctx);
  isl_ctx_set_max_operations(Ctx, Operations);
}

Budget::~Budget() { isl_ctx_set_max_operations(Ctx, 0); }

bool failed(isl_ctx *Ctx) { return isl_ctx_last_error(Ctx) != isl_error_none; }

Reason whyFailed(isl_ctx *Ctx, const std::string &Stage, const char *Flag) {
  if (isl_ctx_last_error(Ctx) == isl_error_unsupported)
    return {ReasonKind::LimitExceeded,
            "a constant in its bounds or subscripts needs more than 64 bits"};
  return outOfBudget(Stage, Flag);
}

static Val integerFor(const PwAff &F, int64_t Value) {
  return F ? Val(isl_val_int_from_si(isl_pw_aff_get_ctx(F.get()), Value))
           : Val();
}

Set operator&(Set A, Set B) {
  return take(isl_set_intersect, std::move(A), std::move(B));
}
Set operator|(Set A, Set B) {
  return take(isl_set_union, std::move(A), std::move(B));
}
Set operator-(Set A, Set B) {
  return take(isl_set_subtract, std::move(A), std::move(B));
}
Map operator&(Map A, Map B) {
  return take(isl_map_intersect, std::move(A), std::move(B));
}
PwAff operator+(PwAff A, PwAff B) {
  return take(isl_pw_aff_add, std::move(A), std::move(B));
}
PwAff operator-(PwAff A, PwAff B) {
  return take(isl_pw_aff_sub, std::move(A), std::move(B));
}
PwAff operator+(PwAff A, int64_t B) {
  Val Addend = integerFor(A, B);
  return take(isl_pw_aff_add_constant_val, std::move(A), std::move(Addend));
}
PwAff operator*(PwAff A, int64_t B) {
  Val Factor = integerFor(A, B);
  return take(isl_pw_aff_scale_val, std::move(A), std::move(Factor));
}

bool provenEmpty(const Set &S) {
  return keep(isl_set_is_empty, S) == isl_bool_true;
}
bool provenEmpty(const Map &M) {
  return keep(isl_map_is_empty, M) == isl_bool_true;
}
bool provenSubset(const Set &Inner, const Set &Outer) {
  return Inner && Outer &&
         keep(isl_set_is_subset, Inner, Outer) == isl_bool_true;
}
bool plainlyUniverse(const Set &S) {
  return keep(isl_set_plain_is_universe, S) == isl_bool_true;
}
bool plainlyEqual(const PwAff &A, const PwAff &B) {
  return keep(isl_pw_aff_plain_is_equal, A, B) == isl_bool_true;
}
bool isPolyhedron(const Set &S) {
  std::vector<BasicSet> Parts = disjunctsOf(S);
  return Parts.size() == 1 &&
         keep(isl_basic_set_dim, Parts.front(), isl_dim_div) == 0;
}

unsigned dimensionCount(const Set &S) {
  isl_size Count = keep(isl_set_dim, S, isl_dim_set);
  return Count < 0 ? 0 : Count;
}
Set universeOf(const Set &S) {
  return take(isl_set_universe, keep(isl_set_get_space, S));
}
Set emptyOf(const Set &S) {
  return take(isl_set_empty, keep(isl_set_get_space, S));
}
Set coalesce(Set S) { return take(isl_set_coalesce, std::move(S)); }
Set parametersOf(Set S) { return take(isl_set_params, std::move(S)); }
Set restrictParameters(Set S, Set Parameters) {
  return take(isl_set_intersect_params, std::move(S), std::move(Parameters));
}
Set atLeast(PwAff A, PwAff B) {
  return take(isl_pw_aff_ge_set, std::move(A), std::move(B));
}
Set equal(PwAff A, PwAff B) {
  return take(isl_pw_aff_eq_set, std::move(A), std::move(B));
}

static LocalSpace localSpaceOf(const Set &S) {
  return take(isl_local_space_from_space, keep(isl_set_get_space, S));
}
PwAff constantOn(const Set &Domain, int64_t Value) {
  return take(isl_pw_aff_zero_on_domain, localSpaceOf(Domain)) + Value;
}
PwAff dimensionOn(const Set &Domain, unsigned Position) {
  return take(isl_pw_aff_var_on_domain, localSpaceOf(Domain), isl_dim_set,
              Position);
}
PwAff variableOn(const Set &Domain, unsigned Variable) {
  if (!Domain)
    return {};
  return take(isl_pw_aff_param_on_domain_id, universeOf(Domain),
              variableId(isl_set_get_ctx(Domain.get()), Variable));
}

PwAff extended(const PwAff &F, const Set &Domain) {
  PwAff Simple = take(isl_pw_aff_coalesce, take(isl_pw_aff_gist, F, Domain));
  std::vector<std::pair<Set, Aff>> Pieces = piecesOf(Simple);
  if (Pieces.size() == 1)
    return take(isl_pw_aff_from_aff, Pieces[0].second);
  return take(isl_pw_aff_union_add, Simple, constantOn(Domain, 0));
}

Id variableId(isl_ctx *Ctx, unsigned Variable) {
  std::string Name = "p" + std::to_string(Variable);
  return Id(isl_id_alloc(Ctx, Name.c_str(), nullptr));
}
unsigned variableOf(const char *ParameterName) {
  return ParameterName ? std::strtoul(ParameterName + 1, nullptr, 10) : 0;
}

static int positionOf(const Set &S, unsigned Variable) {
  std::string Name = "p" + std::to_string(Variable);
  return S ? isl_set_find_dim_by_name(S.get(), isl_dim_param, Name.c_str())
           : -1;
}
bool involvesVariable(const Set &S, unsigned Variable) {
  int Position = positionOf(S, Variable);
  return Position >= 0 && keep(isl_set_involves_dims, S, isl_dim_param,
                               Position, 1) != isl_bool_false;
}
Set eliminateVariable(Set S, unsigned Variable) {
  int Position = positionOf(S, Variable);
  if (Position < 0)
    return S;
  return take(isl_set_project_out, std::move(S), isl_dim_param, Position, 1);
}

std::optional<int64_t> toInteger(const Val &V) {
  if (keep(isl_val_is_int, V) != isl_bool_true ||
      isl_val_cmp_si(V.get(), LONG_MAX) >= 0 ||
      isl_val_cmp_si(V.get(), -LONG_MAX) <= 0)
    return std::nullopt;
  return isl_val_get_num_si(V.get());
}

std::optional<int64_t> constantMaximum(const Set &Domain, const PwAff &F) {
  return toInteger(
      take(isl_pw_aff_max_val, take(isl_pw_aff_intersect_domain, F, Domain)));
}
std::optional<int64_t> constantMinimum(const Set &Domain, const PwAff &F) {
  return toInteger(
      take(isl_pw_aff_min_val, take(isl_pw_aff_intersect_domain, F, Domain)));
}

template <typename T> static isl_stat append(T *Owned, void *List) {
  static_cast<std::vector<Handle<T>> *>(List)->emplace_back(Owned);
  return isl_stat_ok;
}

std::vector<BasicSet> disjunctsOf(const Set &S) {
  std::vector<BasicSet> Parts;
  isl_set_foreach_basic_set(S.get(), append<isl_basic_set>, &Parts);
  return Parts;
}

std::vector<Constraint> constraintsOf(const BasicSet &S) {
  std::vector<Constraint> Constraints;
  isl_basic_set_foreach_constraint(S.get(), append<isl_constraint>,
                                   &Constraints);
  return Constraints;
}

std::vector<std::pair<Set, Aff>> piecesOf(const PwAff &F) {
  using PieceList = std::vector<std::pair<Set, Aff>>;
  PieceList Pieces;
  auto Append = [](isl_set *Where, isl_aff *Value, void *List) {
    static_cast<PieceList *>(List)->emplace_back(Set(Where), Aff(Value));
    return isl_stat_ok;
  };
  isl_pw_aff_foreach_piece(F.get(), Append, &Pieces);
  return Pieces;
}

Set setOf(Constraint C) {
  return take(isl_set_from_basic_set,
              take(isl_basic_set_from_constraint, std::move(C)));
}

Set named(Set S, const std::string &Name) {
  return Set(isl_set_set_tuple_name(S.release(), Name.c_str()));
}
Map named(Map M, isl_dim_type Side, const std::string &Name) {
  return Map(isl_map_set_tuple_name(M.release(), Side, Name.c_str()));
}

std::vector<int64_t> coordinatesOf(const Point &P, isl_dim_type Kind) {
  std::vector<int64_t> Values(
      std::max(0, keep(isl_space_dim, keep(isl_point_get_space, P), Kind)));
  for (unsigned D = 0; D < Values.size(); ++D)
    Values[D] =
        toInteger(keep(isl_point_get_coordinate_val, P, Kind, D)).value_or(0);
  return Values;
}

static std::string adoptText(char *Owned) {
  std::string Text = Owned ? Owned : "(unknown)";
  std::free(Owned);
  return Text;
}
std::string toString(const Set &S) {
  return adoptText(isl_set_to_str(S.get()));
}
std::string toString(const Map &M) {
  return adoptText(isl_map_to_str(M.get()));
}
std::string toString(const PwAff &F) {
  return adoptText(isl_pw_aff_to_str(F.get()));
}
std::string toString(const UnionMap &M) {
  return adoptText(isl_union_map_to_str(M.get()));
}
std::string toString(const Tree &T) {
  return adoptText(isl_schedule_to_str(T.get()));
}

} // namespace polly::isl
