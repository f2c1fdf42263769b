#include "polly/driver/CPUStage.h"

#include "polly/analysis/Legality.h"
#include "polly/cost/Weighing.h"
#include "polly/driver/MathLanes.h"
#include "polly/driver/Nests.h"
#include "polly/driver/OtherModel.h"
#include "polly/driver/Timing.h"
#include "polly/emit/Version.h"
#include "polly/extract/prepare/Region.h"
#include "polly/loopir/Listing.h"
#include "polly/lower/Lower.h"
#include "polly/machine/Calibration.h"
#include "polly/normalize/UnwrittenLoads.h"
#include "polly/preview/Preview.h"
#include "polly/schedule/Planner.h"
#include "polly/schedule/Problem.h"
#include "polly/support/Verify.h"
#include "llvm/ADT/DenseSet.h"
#include <deque>

using namespace llvm;

namespace polly {

static Result<Plan> schedule(const Job &J, const Scop &S,
                             const std::vector<Dependence> &Dependences,
                             const Directions &Given, const Options &Opts) {
  if (!Given.isEmpty())
    return withBudget("schedule", S, DirectedAllowance * Opts.ScheduleBudget,
                      [&] { return followDirections(S, Given, Opts); });
  J.Log.Happened.note(Event::Schedule);
  std::string Trace;
  Result<Plan> Chosen = withBudget("schedule", S, Opts.ScheduleBudget, [&] {
    return planSchedule(S, Dependences, Opts, J.Machine,
                        Opts.DebugOnly.empty() ? nullptr : &Trace);
  });
  if (!Trace.empty())
    J.Log.print("candidates for " + titleOf(J) + ":\n" + Trace);
  return Chosen;
}

static void printSchedule(const Job &J, const Scop &S, const Plan &Chosen) {
  std::string Text;
  for (const std::string &Run : Chosen.SchedulerRuns)
    Text += "isl's scheduler:\n" + Run;
  J.Log.print(Text + "schedule of " + titleOf(J) + ":\n" +
              describe(S, Chosen.Root));
}

/// Plans, checks and lowers one version.
static Result<CPUVersion>
prepareVersion(const Job &J, const Scop &S,
               const std::vector<Dependence> &Dependences,
               const Directions &Given, const Options &Opts) {
  Result<Plan> Chosen = schedule(J, S, Dependences, Given, Opts);
  if (!Chosen)
    return Chosen.reason();
  Chosen->HasMasks = J.Machine.HasMasks;
  Chosen->HasSlowGathers = J.Machine.hasSlowGathers();
  Chosen->HasGathers = J.Machine.Core.GathersPay != 0;
  J.Log.Happened.note(Event::Plan);
  J.Log.Happened.note(Event::SchedulerRun, !Chosen->SchedulerRuns.empty());
  if (Opts.PrintSchedules)
    printSchedule(J, S, *Chosen);

  uint64_t Allowance = Given.isEmpty() ? 1 : DirectedAllowance;
  Result<IndependentLoops> Legal =
      withBudget("legality", S, Allowance * Opts.DependenceBudget, [&] {
        return checkLegality(S, Chosen->Root, Opts.PrintIndependentLoops);
      });
  if (!Legal && !Opts.IgnoreLegality)
    return Legal.reason();
  if (Opts.LastStep < Step::Loops)
    return stoppedAfter(Opts.LastStep == Step::Schedule ? "schedule" : "model");

  loopir::Program AsBuilt;
  auto Observe = [&](StringRef Pass, const loopir::Program &P) {
    if (Pass == loweringPasses().front())
      AsBuilt = P;
    printAfter(J, Pass, P);
  };
  Result<loopir::Program> Lowered =
      withBudget("lower", S, Allowance * Opts.CodeGenerationBudget,
                 [&] { return lowerPlan(S, *Chosen, Opts, Observe); });
  if (!Lowered)
    return Lowered.reason();
  if (Opts.PrintLoops)
    J.Log.print("loops of " + titleOf(J) + ":\n" +
                listProgram(*Lowered, {Opts.PrintAccesses,
                                       Legal && Opts.PrintIndependentLoops
                                           ? *Legal
                                           : IndependentLoops()}));
  if (Opts.LastStep < Step::Code)
    return stoppedAfter("new loops");
  if (std::optional<Reason> Why = checkScratch(S, *Lowered))
    return *Why;
  return CPUVersion{S, std::move(*Chosen), std::move(AsBuilt),
                    std::move(*Lowered)};
}

namespace {

/// The source's loops as a program, with what is known of each by its counter.
struct Original {
  loopir::Program Loops;
  CompiledLoops Compiled;
  std::map<loopir::VarId, double> Trips;
};

} // namespace

/// The number in the model of each loop of a schedule in the source's order.
static void findSourceLoops(const Scop &S, const ScheduleNode &Node,
                            unsigned Depth,
                            std::map<loopir::VarId, unsigned> &Found) {
  if (Node.K == ScheduleNode::Kind::Loop)
    Found[loopir::VarId(Node.Variable)] =
        S.Statements[Node.Position.begin()->first].Loops[Depth++];
  for (const ScheduleNode &Child : Node.Children)
    findSourceLoops(S, Child, Depth, Found);
}

/// For a loop whose statements have moved into other loops.
static double tripsAsWritten(const Scop &S, unsigned Loop) {
  for (auto [Number, Stmt] : enumerate(S.Statements))
    if (unsigned D = dimensionOf(Stmt, Loop); D != NoIndex)
      return profilePiece(S, {static_cast<unsigned>(Number), Stmt.Domain},
                          findWindows(S))
          .Trips[D];
  return 1;
}

static Result<Original> originalOf(const Job &J, const Binding &IR,
                                   const Scop &AsWritten, const Plan &Chosen) {
  Plan Source;
  Source.VariableCount = AsWritten.Parameters.size();
  Source.Root = sourceOrder(AsWritten, Source.VariableCount);
  Result<loopir::Program> Lowered =
      withBudget("lower", AsWritten, J.Log.Opts.CodeGenerationBudget,
                 [&] { return lowerPlan(AsWritten, Source, Options()); });
  if (!Lowered)
    return Lowered.reason();
  Original Made{std::move(*Lowered), {}, {}};
  // Its local arrays are there already.
  Made.Loops.Precondition = 1;
  Made.Loops.Scratch.reset();
  // That would take as long as the original's own compile.
  std::map<unsigned, std::vector<CompiledLoop>> Previewed;
  if (J.R.size() <= LargeNest)
    Previewed = timed("preview", [&] {
      return previewLoops(J.R, IR, J.FAM, J.Machine,
                          {AsWritten.Allowed.Trials,
                           AsWritten.Allowed.Trials && hasOwnMath(AsWritten)});
    });
  for (auto &[Number, Forms] : Previewed)
    if (AsWritten.Loops[Number].StaysScalar.guess())
      Forms.erase(Forms.begin(), Forms.end() - 1);
  // Without trials, nothing would correct a hope.
  if (!AsWritten.Allowed.Trials)
    for (auto &Entry : Previewed)
      for (CompiledLoop &Form : Entry.second) {
        Form.Body.SlowCycles -= Form.DoubtfulCycles;
        Form.Mispredictions = 0;
      }
  std::map<loopir::VarId, unsigned> Numbers;
  findSourceLoops(AsWritten, Source.Root, 0, Numbers);
  for (auto [Counter, Number] : Numbers) {
    if (auto Found = Previewed.find(Number); Found != Previewed.end())
      Made.Compiled[Counter] = Found->second;
    auto Guess = Chosen.Trips.find(Number);
    Made.Trips[Counter] = Guess == Chosen.Trips.end()
                              ? tripsAsWritten(AsWritten, Number)
                              : Guess->second;
  }
  return Made;
}

static bool hasKernel(const Plan &Chosen) {
  bool Found = false;
  forEachLeaf(Chosen.Root, [&](const ScheduleNode &Leaf) {
    Found |= Leaf.Blocks.has_value();
  });
  return Found;
}

static bool hasCopies(const ScheduleNode &Node) {
  return Node.Copies > 1 || any_of(Node.Children, hasCopies);
}

/// Several nests that are too large together are tried apart.
static bool isOneNest(const Scop &S) {
  SmallDenseSet<unsigned> Outermost;
  for (const Statement &Stmt : S.Statements)
    Outermost.insert_range(ArrayRef(Stmt.Loops).take_front());
  return Outermost.size() == 1;
}

/// Beside a packed kernel, one for small sizes. Otherwise one of another model.
static std::optional<CPUVersion>
prepareSecondVersion(const Job &J, const Scop &S,
                     std::vector<Dependence> Dependences, const Plan *First) {
  Options Opts = J.Log.Opts;
  Opts.PackedKernels = false;
  std::optional<Scop> Other;
  if (First && hasKernel(*First)) {
    if (First->IsForced)
      return std::nullopt;
    Opts.Tiling = false;
  } else {
    isl::Budget Limit(S.Ctx, Opts.DependenceBudget);
    if (Opts.Vectorize && Opts.Privatize && Opts.Reschedule &&
        !Opts.TraceStatements && !Opts.TraceAccesses)
      Other = otherModel(S, Dependences,
                         First && First->IsPromising ? First : nullptr);
    if (!Other || Other->Statements.size() > MostPieces)
      return std::nullopt;
    markUnwrittenLoads(*Other);
    Dependences = computeDependences(*Other, wholeStatements(*Other));
    if (isl::failed(S.Ctx))
      return std::nullopt;
  }
  Result<CPUVersion> Next =
      prepareVersion(J, Other ? *Other : S, Dependences, {}, Opts);
  if (!Next)
    checkForBug(Next.reason(), Opts);
  if (!Next || (First && describe(Next->Model, Next->Chosen.Root) ==
                             describe(S, First->Root)))
    return std::nullopt;
  return std::move(*Next);
}

Result<CPUVersions> prepareVersions(const Job &J, const BoundScop &Modelled,
                                    const Scop &AsWritten,
                                    const std::vector<Dependence> &Dependences,
                                    const Directions &Given) {
  const Options &Opts = J.Log.Opts;
  const Scop &S = Modelled.Model;
  Result<CPUVersion> First = prepareVersion(J, S, Dependences, Given, Opts);
  // Diagonals of tiles have bounds that are costly to find.
  if (!First && First.reason().Kind == ReasonKind::BudgetExhausted &&
      Opts.Parallel && Given.isEmpty()) {
    Options Serial = Opts;
    Serial.Parallel = false;
    First = prepareVersion(J, S, Dependences, Given, Serial);
  }
  if (!First &&
      (First.reason().Kind != ReasonKind::Unprofitable || !Given.isEmpty()))
    return First.reason();
  bool IsForced = First && First->Chosen.IsForced,
       Traces = is_contained(Opts.DebugOnly, "versions");
  std::vector<CPUVersion> Candidates;
  if (First)
    Candidates.push_back(std::move(*First));
  if (Given.isEmpty() && !(J.IsTrial && First))
    if (std::optional<CPUVersion> Second = prepareSecondVersion(
            J, S, Dependences, First ? &Candidates[0].Chosen : nullptr))
      Candidates.push_back(std::move(*Second));
  if (Candidates.empty())
    return First.reason();
  if (IsForced && Candidates.size() > 1)
    Candidates.erase(Candidates.begin() + (Candidates[0].Chosen.Cycles <=
                                           Candidates[1].Chosen.Cycles));
  if (!Given.isEmpty() || (IsForced && !Traces))
    return CPUVersions{std::move(Candidates)};

  assert(S.Parameters.size() == AsWritten.Parameters.size());
  Result<Original> Source =
      originalOf(J, Modelled.IR, AsWritten, Candidates[0].Chosen);
  if (!Source)
    return Source.reason();
  Scenarios Calls(S, Source->Loops, Source->Trips);
  ProgramCost AsIs = timed("cost", [&] {
    return ProgramCost(Source->Loops, J.Machine, Source->Compiled);
  });
  constexpr double MostGrowth = 2;
  // LLVM's later passes take their time from the code. Packed kernels have a
  // limit of their own.
  double Allowed = RegionOperations + MostGrowth * AsIs.instructions();
  std::deque<ProgramCost> Costs;
  std::vector<const ProgramCost *> Plans;
  std::vector<CPUVersion *> Fitting;
  for (CPUVersion &Own : Candidates) {
    timed("cost", [&] { return &Costs.emplace_back(Own.Lowered, J.Machine); });
    if (IsForced || hasKernel(Own.Chosen) ||
        Costs.back().instructions() <= Allowed) {
      Plans.push_back(&Costs.back());
      Fitting.push_back(&Own);
    }
  }
  if (Plans.empty() && S.Allowed.Unrolling && isOneNest(S) &&
      hasCopies(Candidates[0].Chosen.Root)) {
    BoundScop Smaller = Modelled;
    Smaller.Model.Allowed.Unrolling = false;
    if (auto Made = prepareVersions(J, Smaller, AsWritten, Dependences, Given);
        Made && !Made->All.empty())
      return Made;
  }
  if (Plans.empty())
    return Reason{ReasonKind::LimitExceeded,
                  "its fast version would have more than " +
                      std::to_string(static_cast<int64_t>(Allowed)) +
                      " instructions"};
  Weighing Outcome = timed("cost", [&] {
    return weighPlans(S, Calls, AsIs, Plans,
                      S.Allowed.Trials && !Opts.offloads(), Traces);
  });
  if (Traces)
    J.Log.print("cycles of " + titleOf(J) + ":\n" + Outcome.Table);
  if (IsForced)
    return CPUVersions{std::move(Candidates)};

  constexpr double Brief = 10 * GuardCycles;
  if (Outcome.OriginalCycles < Brief &&
      (Outcome.Kept.empty() || Outcome.Gain < 1))
    return Reason{ReasonKind::Unprofitable, "its loops are too short to gain"};
  if (!Outcome.Kept.empty() && Outcome.Gain < J.GainToBeat)
    return Reason{ReasonKind::Unprofitable,
                  "the fast version of a function that it calls gains more"};
  CPUVersions Made{{}, Outcome.Choice, Outcome.Pays, Outcome.Gain};
  for (unsigned Place : Outcome.Kept)
    Made.All.push_back(std::move(*Fitting[Place]));
  if (hasOwnMath(S)) {
    Target Scalar = J.Machine;
    Scalar.RunsOwnMath = false;
    Made.Choice.NeedsOwnMath = none_of(Made.All, [&](const CPUVersion &Own) {
      ProgramCost Cost(Own.Lowered, Scalar);
      return weighPlans(S, Calls, AsIs, &Cost, /*Measures=*/false,
                        /*Tabulates=*/false)
                 .Gain >= ClearGain;
    });
  }
  if (!Made.All.empty())
    return Made;
  return noFasterOrder(S, Dependences, Made.Gain);
}

} // namespace polly
