#include "polly/passes/Stages.h"

#include "polly/analysis/Legality.h"
#include "polly/analysis/Privatize.h"
#include "polly/codegen/Version.h"
#include "polly/lower/Lower.h"
#include "polly/schedule/Planner.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace polly {

/// Also privatizes the scratch arrays of \p S, which takes a new model.
static Result<std::vector<Dependence>> analyse(Scop &S, const Options &Opts) {
  isl::Budget Limit(S.Ctx, Opts.DependenceBudget);
  std::vector<Dependence> Found = computeDependences(S, wholeStatements(S));
  if (std::optional<Scop> Private = privatizeScratchArrays(S, Found)) {
    S = std::move(*Private);
    Found = computeDependences(S, wholeStatements(S));
  }
  if (isl::failed(S.Ctx))
    return outOfBudget("dependences");
  return Found;
}

template <typename Stage>
static auto withBudget(const Scop &S, unsigned Operations, Stage Run) {
  isl::Budget Limit(S.Ctx, Operations);
  return Run();
}

Result<Optimized> optimizeRegion(const Region &R, const FunctionFacts &Facts,
                                 const Options &Opts, const Target &Machine,
                                 FunctionAnalysisManager &FAM) {
  isl::Context Isl;
  Result<BoundScop> Modelled =
      extractScop(R, Facts, Isl.get(), Opts.AnalysisBudget);
  if (!Modelled)
    return Modelled.reason();
  Scop &S = Modelled->Model;

  Result<std::vector<Dependence>> Dependences = analyse(S, Opts);
  if (!Dependences)
    return Dependences.reason();
  if (Opts.PrintScops)
    errs() << "model:\n" << describe(S);

  Result<Plan> Chosen = withBudget(S, Opts.ScheduleBudget, [&] {
    return planSchedule(S, std::move(*Dependences), Opts, Machine);
  });
  if (!Chosen)
    return Chosen.reason();
  if (Opts.PrintSchedules)
    errs() << "schedule:\n" << describe(Chosen->Root);

  Result<IndependentLoops> Legal = withBudget(
      S, Opts.DependenceBudget, [&] { return checkLegality(S, Chosen->Root); });
  if (!Legal)
    return Legal.reason();

  Result<Program> Lowered = withBudget(S, Opts.CodeGenerationBudget,
                                       [&] { return lowerPlan(S, *Chosen); });
  if (!Lowered)
    return Lowered.reason();

  Result<std::vector<Function *>> Added =
      addFastVersion(R, *Modelled, *Lowered, Opts, FAM);
  if (!Added)
    return Added.reason();
  return Optimized{summarize(S, Chosen->Root), std::move(*Added)};
}

} // namespace polly
