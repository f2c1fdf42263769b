#include "polly/schedule/Band.h"

#include "polly/machine/Calibration.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include "isl/options.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

namespace {
struct Setting {
  StringRef Name;
  isl_stat (*Apply)(isl_ctx *, int);
  bool IsSwitch;
};
} // namespace

// isl's own parser of options ends the process on a mistake.
constexpr Setting Settings[] = {
    {"max-coefficient", isl_options_set_schedule_max_coefficient, false},
    {"max-constant-term", isl_options_set_schedule_max_constant_term, false},
    {"maximize-band-depth", isl_options_set_schedule_maximize_band_depth, true},
    {"maximize-coincidence", isl_options_set_schedule_maximize_coincidence,
     true},
    {"outer-coincidence", isl_options_set_schedule_outer_coincidence, true},
    {"split-scaled", isl_options_set_schedule_split_scaled, true},
    {"treat-coalescing", isl_options_set_schedule_treat_coalescing, true},
    {"separate-components", isl_options_set_schedule_separate_components, true},
    {"serialize-sccs", isl_options_set_schedule_serialize_sccs, true},
    {"whole-component", isl_options_set_schedule_whole_component, true},
    {"carry-self-first", isl_options_set_schedule_carry_self_first, true},
};

bool applySchedulerOption(isl_ctx *Ctx, StringRef Text) {
  bool IsNegated = Text.consume_front("--no-schedule-");
  if (!IsNegated && !Text.consume_front("--schedule-"))
    return false;
  auto [Name, Given] = Text.split('=');
  if (Name == "algorithm" && !IsNegated &&
      is_contained({"isl", "feautrier"}, Given))
    return isl_options_set_schedule_algorithm(
               Ctx, Given == "isl"
                        ? ISL_SCHEDULE_ALGORITHM_ISL
                        : ISL_SCHEDULE_ALGORITHM_FEAUTRIER) == isl_stat_ok;
  for (const Setting &Known : Settings) {
    int Value = !IsNegated;
    if (Known.Name == Name &&
        (Known.IsSwitch
             ? Name == Text
             : !IsNegated && !Given.getAsInteger(10, Value) && Value >= -1))
      return Known.Apply(Ctx, Value) == isl_stat_ok;
  }
  return false;
}

static void configureScheduler(isl_ctx *Ctx, const Options &Opts) {
  isl_options_set_schedule_max_coefficient(Ctx, Opts.MostCoefficient);
  isl_options_set_schedule_max_constant_term(Ctx, Opts.MostConstantTerm);
  isl_options_set_schedule_maximize_band_depth(Ctx, Opts.MaximizeBands);
  isl_options_set_schedule_outer_coincidence(Ctx, Opts.OuterCoincidence);
  isl_options_set_schedule_whole_component(Ctx, 1);
  isl_options_set_schedule_treat_coalescing(Ctx, 0);
  for (const std::string &Text : Opts.IslArguments)
    applySchedulerOption(Ctx, Text);
}

static std::string nameOf(unsigned Piece) {
  return "S" + std::to_string(Piece);
}

/// \p Pairs with the bounds of a loop over colours, without which no skew can
/// make one time of it and the loop around it.
static Map boundColours(Map Pairs, isl_dim_type Side, const Problem &Task,
                        unsigned Piece) {
  unsigned D = Task.Depth + 1;
  const PieceProfile &Profile = Task.Profiles[Piece];
  if (Profile.Trips.size() <= D + 2 || Profile.Trips[D] > MostColours)
    return Pairs;
  const Set &Instances = Task.Pieces[Piece].Instances;
  std::optional<int64_t> Least =
      constantMinimum(Instances, dimensionOn(Instances, D));
  std::optional<int64_t> Most =
      constantMaximum(Instances, dimensionOn(Instances, D));
  if (!Least || !Most || !isInt<32>(*Least) || !isInt<32>(*Most))
    return Pairs;
  Pairs =
      take(isl_map_lower_bound_si, Pairs, Side, D, static_cast<int>(*Least));
  return take(isl_map_upper_bound_si, Pairs, Side, D, static_cast<int>(*Most));
}

static Tree runScheduler(Planning &P, const Problem &Task) {
  Space NoParameters(isl_space_params_alloc(P.S.Ctx, 0));
  UnionSet Domain = take(isl_union_set_empty, NoParameters);
  UnionMap Validity = take(isl_union_map_empty, NoParameters);
  UnionMap Close = Validity;
  // Only distances matter here, and isl is much quicker without the bounds.
  for (const auto &[I, Part] : enumerate(Task.Pieces)) {
    Set Instances = Part.Instances;
    if (P.Opts.SimplifyDependences)
      Instances =
          take(isl_set_from_basic_set,
               take(isl_set_affine_hull, take(isl_set_remove_divs, Instances)));
    Instances =
        take(isl_set_project_out, Instances, isl_dim_set, 0, Task.Depth);
    Domain = take(isl_union_set_add_set, Domain, named(Instances, nameOf(I)));
  }
  for (Dependence D : Task.Dependences) {
    if (P.Opts.SimplifyDependences)
      D.Conflicts = take(
          isl_map_from_basic_map,
          take(isl_map_affine_hull, take(isl_map_remove_divs, D.Conflicts)));
    Map Pairs = D.pairs();
    for (auto [Side, I] :
         {std::pair(isl_dim_in, D.Source), std::pair(isl_dim_out, D.Target)})
      Pairs =
          named(take(isl_map_project_out, boundColours(Pairs, Side, Task, I),
                     Side, 0, Task.Depth),
                Side, nameOf(I));
    Validity = take(isl_union_map_add_map, Validity, Pairs);
    if (P.Opts.KeptShort == Proximity::All ||
        (P.Opts.KeptShort == Proximity::Flow && D.IsFlow))
      Close = take(isl_union_map_add_map, Close, Pairs);
  }
  // It must not be copied: if the budget has run out it is null, and isl's copy
  // of this one type then crashes.
  ScheduleConstraints Constraints =
      take(isl_schedule_constraints_set_proximity,
           take(isl_schedule_constraints_set_validity,
                take(isl_schedule_constraints_on_domain, Domain), Validity),
           Close);
  if (P.Opts.OuterCoincidence)
    Constraints = take(isl_schedule_constraints_set_coincidence,
                       std::move(Constraints), Validity);
  configureScheduler(P.S.Ctx, P.Opts);
  Tree Scheduled =
      take(isl_schedule_constraints_compute_schedule, std::move(Constraints));
  // The bounds that were left out may have been what made a schedule possible.
  if (!Scheduled && isl_ctx_last_error(P.S.Ctx) == isl_error_unknown)
    isl_ctx_reset_error(P.S.Ctx);
  std::string &Run = P.SchedulerRuns.emplace_back();
  if (P.Opts.PrintSchedules)
    Run = "  must keep: " + toString(Validity) +
          "\n  keeps short: " + toString(Close) +
          "\n  found: " + toString(Scheduled) + "\n";
  return Scheduled;
}

Band findPermutableBand(Planning &P, const Problem &Task) {
  const Scop &S = P.S;
  Tree Scheduled = runScheduler(P, Task);
  TreeNode Top = take(isl_schedule_node_first_child,
                      keep(isl_schedule_get_root, Scheduled));
  if (!Top || keep(isl_schedule_node_get_type, Top) != isl_schedule_node_band ||
      keep(isl_schedule_node_band_get_permutable, Top) != isl_bool_true)
    return {};

  MultiUnionPwAff Rows = keep(isl_schedule_node_band_get_partial_schedule, Top);
  Band Found(std::max(0, keep(isl_schedule_node_band_n_member, Top)));
  for (auto [Member, Positions] : enumerate(Found)) {
    UnionPwAff Row = keep(isl_multi_union_pw_aff_get_at, Rows, Member);
    for (const auto &[I, Part] : enumerate(Task.Pieces)) {
      Space Own(isl_space_set_alloc(
          S.Ctx, 0, dimensionCount(Part.Instances) - Task.Depth));
      Own = Space(isl_space_set_tuple_name(Own.release(), isl_dim_set,
                                           nameOf(I).c_str()));
      Own = take(isl_space_add_dims, take(isl_space_from_domain, Own),
                 isl_dim_out, 1);
      std::vector<std::pair<Set, Aff>> Pieces = piecesOf(
          PwAff(isl_union_pw_aff_extract_pw_aff(Row.get(), Own.release())));
      if (Pieces.size() != 1)
        return {};
      PwAff Position =
          take(isl_pw_aff_reset_tuple_id,
               take(isl_pw_aff_from_aff, Pieces[0].second), isl_dim_in);
      Positions[Part.Statement] =
          take(isl_pw_aff_insert_dims, Position, isl_dim_in, 0, Task.Depth);
    }
  }
  return Found;
}

} // namespace polly
