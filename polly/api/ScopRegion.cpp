#include "polly/ScopInfo.h"

#include "polly/analysis/Legality.h"
#include "polly/api/State.h"
#include "polly/api/Twin.h"
#include "polly/driver/Driver.h"
#include "polly/driver/Nests.h"
#include "polly/driver/Stages.h"
#include "polly/driver/TargetQuery.h"
#include "polly/emit/Version.h"
#include "polly/exchange/Describe.h"
#include "polly/exchange/JSCoP.h"
#include "polly/extract/prepare/Region.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

using RegionState = ScopRegion::State;

/// Runs \p Query under the budget for a user's own requests.
template <typename T, typename Function>
static Result<T> ask(const RegionState &Own, Function Query) {
  Budget Limit(Own.Model.Ctx, 10UL * Own.Context->Opts.DependenceBudget);
  Result<T> Answer = Query();
  if (failed(Own.Model.Ctx))
    return whyFailed(Own.Model.Ctx, "dependences",
                     "-polly-dependences-computeout");
  return Answer;
}

const ScopModel &ScopRegion::model() const { return Own->Described; }

ArrayRef<Loop *> ScopRegion::loops() const { return Own->Loops; }

Result<std::vector<ScopDependence>> ScopRegion::dependences() const {
  return ask<std::vector<ScopDependence>>(
      *Own, [&] { return describeDependences(Own->Model, Own->Names); });
}

Result<std::string> ScopRegion::toJSCoP() const {
  return ask<std::string>(*Own, [&] {
    return exportJSCoP(Own->Described, Own->Model, Own->Names);
  });
}

UnionMap ScopRegion::schedule() const {
  UnionMap All = take(isl_union_map_empty,
                      keep(isl_set_get_space, Own->Described.Context));
  for (const ScopStatement &Stmt : Own->Described.Statements)
    All = take(isl_union_map_add_map, All, Stmt.Schedule);
  return All;
}

static Result<Directions> directionsFor(const RegionState &Own,
                                        const UnionMap &Schedule) {
  if (!Schedule || isl_union_map_get_ctx(Schedule.get()) != Own.Model.Ctx)
    return Reason{ReasonKind::BadInput,
                  "the schedule is null, or of another isl context"};
  Directions Given;
  for (const ScopStatement &Stmt : Own.Described.Statements) {
    UnionMap Part = take(isl_union_map_intersect_domain_space, Schedule,
                         keep(isl_set_get_space, Stmt.Domain));
    if (keep(isl_union_map_n_map, Part) != 1)
      return Reason{ReasonKind::BadInput,
                    "the schedule does not have exactly one map for " +
                        Stmt.Name};
    Result<Map> Time = Own.Names.fromUser(take(isl_map_from_union_map, Part));
    if (!Time)
      return Reason{ReasonKind::BadInput, "the schedule of " + Stmt.Name + " " +
                                              Time.reason().Message};
    Given.Times.push_back(*Time);
  }
  return Given;
}

Legality ScopRegion::check(const UnionMap &Schedule) const {
  Violation Broken;
  Result<IndependentLoops> Legal =
      ask<IndependentLoops>(*Own, [&]() -> Result<IndependentLoops> {
        Result<Directions> Given = directionsFor(*Own, Schedule);
        Result<Plan> Directed =
            Given ? followDirections(Own->Model, *Given, Options())
                  : Given.reason();
        return Directed
                   ? checkLegality(Own->Model, Directed->Root, false, &Broken)
                   : Directed.reason();
      });
  if (Legal)
    return {};
  if (Legal.reason().Kind != ReasonKind::IllegalSchedule ||
      Broken.Array == NoIndex)
    return {Legal.reason(), std::nullopt};
  ScheduleViolation Example{Broken.Source,         Broken.Target,
                            Broken.Array,          Broken.SourceInstance,
                            Broken.TargetInstance, {}};
  for (auto [Variable, Value] : Broken.Parameters)
    if (!Own->Names.Parameters[Variable].empty())
      Example.Parameters[Own->Names.Parameters[Variable]] = Value;
  return {Legal.reason(), Example};
}

/// Takes the names of \p Earlier, if \p Fresh is the same model.
static bool adoptNames(Scop &Fresh, const Scop &Earlier) {
  if (Fresh.Statements.size() != Earlier.Statements.size() ||
      Fresh.Parameters.size() != Earlier.Parameters.size() ||
      Fresh.Arrays.size() != Earlier.Arrays.size())
    return false;
  for (auto [New, Old] : zip(Fresh.Statements, Earlier.Statements)) {
    if (keep(isl_set_is_equal, New.Domain, Old.Domain) != isl_bool_true)
      return false;
    New.Number = Old.Number;
  }
  return true;
}

/// The model was made of a copy, so this makes it again of the function itself.
static std::optional<Reason> rewriteInPlace(const RegionState &Own,
                                            const Directions &Given,
                                            FunctionAnalysisManager &FAM) {
  Function &F = *Own.Host;
  Journal Log(Own.Context->Opts);
  Log.Opts.LastStep = Step::Code;
  Target Machine =
      targetOf(F, FAM.getResult<TargetIRAnalysis>(F), Log.Opts, Log.Happened);
  OwnFacts Analyses(F, FAM.getResult<TargetLibraryAnalysis>(F));
  FunctionFacts Facts = Analyses.get();
  LoopRun Run;
  for (const Loop *L : Own.Loops)
    Run.push_back(Facts.LI.getLoopFor(L->getHeader()));
  Result<Region> R = isolateRegion(Run, Facts.DT, Facts.LI);
  Result<BoundScop> Modelled =
      R ? extractScop(*R, Facts, Own.Model.Ctx, Log.Opts, Own.Context->For)
        : R.reason();
  if (!Modelled)
    return Modelled.reason();
  if (!adoptNames(Modelled->Model, Own.Model))
    return Reason{ReasonKind::BadInput,
                  "the function has changed since it was modelled"};
  NestReport Account;
  Account.Function = Own.Described.Function;
  Account.Region = Own.Described.Name;
  Result<NewFunctions> Added = transformRegion(
      {F, *R, Facts, Machine, FAM, Log, Account, false, std::nullopt},
      *Modelled, Given);
  if (!Added)
    return Added.reason();
  dropStaleAttributes(F, *Added);
  finishModule(*F.getParent());
  return std::nullopt;
}

/// Takes a reference of its own, since the manager may hold the only other one.
// NOLINTNEXTLINE(performance-unnecessary-value-param)
static std::optional<Reason> rewrite(std::shared_ptr<RegionState> Own,
                                     const Directions &Given,
                                     FunctionAnalysisManager &FAM) {
  if (Own->IsSpent)
    return Reason{ReasonKind::BadInput,
                  "code was already generated for this model"};
  Own->IsSpent = true;
  std::optional<Reason> Refusal = rewriteInPlace(*Own, Given, FAM);
  FAM.invalidate(*Own->Host, PreservedAnalyses::none());
  return Refusal;
}

std::optional<Reason>
ScopRegion::generateCode(const UnionMap &Schedule,
                         FunctionAnalysisManager &FAM) const {
  // The isl context must outlive the directions.
  std::shared_ptr<State> Kept = Own;
  if (Legality Verdict = check(Schedule);
      !Verdict && !(Verdict.Violation && Own->Context->Opts.IgnoreLegality))
    return Verdict.Refusal;
  Result<Directions> Given =
      ask<Directions>(*Own, [&] { return directionsFor(*Own, Schedule); });
  return Given ? rewrite(Kept, *Given, FAM) : Given.reason();
}

std::optional<Reason>
ScopRegion::replaceByCall(const std::string &Callee,
                          FunctionAnalysisManager &FAM,
                          std::optional<unsigned> Statement) const {
  if (Callee.empty() ||
      (Statement && *Statement >= Own->Model.Statements.size()))
    return Reason{
        ReasonKind::BadInput,
        "the callee has no name, or the region has no such statement"};
  Directions Given;
  Given.Callees[Statement.value_or(NoIndex)] = Callee;
  return rewrite(Own, Given, FAM);
}

} // namespace polly
