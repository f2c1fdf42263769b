#include "polly/schedule/Planner.h"

#include "polly/analysis/Destinations.h"
#include "polly/model/IslExpr.h"
#include "polly/schedule/Fusion.h"
#include "polly/schedule/Search.h"
#include "polly/schedule/Sharing.h"
#include "polly/schedule/Strips.h"
#include "polly/schedule/Versions.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// The search's estimates only rank plans. One that they put below this is not
/// worth the time to lower and to cost.
constexpr double PromisingGain = 1.1, PromisingWithThreads = 0.9;

/// Those won against the same loops without tiles, which says enough.
static bool hasSkewedTiles(const ScheduleNode &Node) {
  return (Node.Step > 1 && any_of(make_second_range(Node.Position),
                                  [](const PwAff &Own) {
                                    return popcount(dimensionsOf(Own)) > 1;
                                  })) ||
         any_of(Node.Children, hasSkewedTiles);
}

static double instancesOf(const PieceProfile &Profile) {
  double Count = 1;
  for (double Trips : Profile.Trips)
    Count *= Trips;
  return Count;
}

/// The dependence that does most to keep the loops as they are, as a clause.
static std::string describeHindrance(const Scop &S,
                                     ArrayRef<Dependence> Dependences) {
  const Dependence *Deepest = nullptr;
  for (const Dependence &D : Dependences)
    if (D.IsFlow && !D.IsReduction && D.Level < D.Signs.size() &&
        (!Deepest || D.Level > Deepest->Level))
      Deepest = &D;
  if (!Deepest)
    return "";
  return "; loop '" +
         S.Loops[S.Statements[Deepest->Source].Loops[Deepest->Level]].Name +
         "' carries a dependence on '" + S.Arrays[Deepest->Array].Name + "'";
}

Reason noFasterOrder(const Scop &S, ArrayRef<Dependence> Dependences,
                     double Gain) {
  return {ReasonKind::Unprofitable,
          formatv("no other order of its loops is clearly faster (the "
                  "best is estimated at {0:F2}x){1}",
                  Gain, describeHindrance(S, Dependences))};
}

/// Whether LLVM may make the original slower than scalar code, by moving the
/// lanes of its vectors one by one. Only the preview can tell.
static bool mayBeGathered(const Planning &P, const Problem &Task) {
  constexpr double MostUnrolledOperations = 600;
  if (!P.Machine.hasSlowGathers())
    return false;
  for (auto [Number, Profile] : enumerate(Task.Profiles)) {
    const Statement &Stmt = Profile.statement();
    if (Stmt.isCompound() || Stmt.setsErrno())
      continue;
    // A loop is innermost once LLVM has unrolled the short ones inside it.
    auto Operations = static_cast<double>(Stmt.Operations.size());
    for (unsigned D : reverse(seq<unsigned>(Profile.Trips.size()))) {
      auto IsCarried = [&, Source = Number](const Dependence &Dep) {
        return Dep.Source == Source && Dep.Level == D && D < Dep.Signs.size() &&
               !Dep.IsReduction;
      };
      if (none_of(Task.Dependences, IsCarried) &&
          any_of(Profile.Whole->Accesses, [&](const AccessProfile &A) {
            return std::fabs(A.Strides[D]) > WidestInterleave * A.Bytes;
          }))
        return true;
      Operations *= Profile.Trips[D];
      if (!(Profile.Bounded & only(D)) || Operations > MostUnrolledOperations ||
          !rangeOf(dimensionOn(Stmt.Domain, D), Stmt.Domain, P.S.Context)
               .count()
               .isConstant())
        break;
    }
  }
  return false;
}

static Result<Plan> planForLargeSizes(Planning &P, const Problem &Task) {
  const Scop &S = P.S;
  const Options &Opts = P.Opts;
  Proposal Best{{}, HUGE_VAL};
  if (Opts.Reschedule)
    Best = fuseNests(P, Task, search(P, Task));
  double Gain = 1;
  boundTemporaries(P, Best.Root);
  if (Best.Cycles == HUGE_VAL)
    Best.Root = sourceOrder(S, P.NextVariable);
  else
    Gain = originalCycles(P, Task) / Best.Cycles;
  if (P.Trace)
    *P.Trace += formatv("the search puts its best plan at {0:F2}x the speed of "
                        "the source\n",
                        Gain);
  Result<bool> HasThreads = shareAmongThreads(S, Best.Root, Opts);
  if (!HasThreads)
    return HasThreads.reason();
  if (failed(S.Ctx))
    return whyFailed(S.Ctx, "scheduling", "-polly-schedule-computeout");

  Plan Chosen{std::move(Best.Root), P.NextVariable, P.Destinations,
              P.SchedulerRuns,
              Opts.ProcessUnprofitable || (Opts.ForceParallel && *HasThreads)};
  Chosen.Cycles = Best.Cycles;
  if (Chosen.IsForced)
    return Chosen;
  if (!Opts.Reschedule && !*HasThreads)
    return Reason{ReasonKind::Stopped,
                  "the options keep its loops in their order"};
  Chosen.IsPromising =
      S.SavesWork.guess() ||
      Gain >= (*HasThreads ? PromisingWithThreads : PromisingGain) ||
      hasSkewedTiles(Chosen.Root);
  if (!Chosen.IsPromising && !mayBeGathered(P, Task))
    return noFasterOrder(S, Task.Dependences, Gain);
  return Chosen;
}

double cyclesPerInstance(const Scop &S, std::vector<Dependence> Dependences,
                         const Options &Opts, const Target &Machine) {
  Planning P(S, Opts, Machine, findDestinations(S, Dependences));
  Problem Task = wholeProblem(P, std::move(Dependences));
  double Instances = 1;
  for (const PieceProfile &Profile : Task.Profiles)
    Instances += instancesOf(Profile);
  return failed(S.Ctx) ? 0 : originalCycles(P, Task) / Instances;
}

Result<Plan> planSchedule(const Scop &S, std::vector<Dependence> Dependences,
                          const Options &Opts, const Target &Machine,
                          std::string *Trace) {
  if (none_of(S.Statements,
              [](const Statement &Stmt) { return !Stmt.Loops.empty(); }))
    return Reason{ReasonKind::Unprofitable, "its loops have no effect"};
  Planning P(S, Opts, Machine, findDestinations(S, Dependences));
  P.Trace = Trace;
  Problem Task = wholeProblem(P, std::move(Dependences));
  if (failed(S.Ctx))
    return whyFailed(S.Ctx, "scheduling", "-polly-schedule-computeout");

  Result<Plan> General = planForLargeSizes(P, Task);
  if (!General && General.reason().Kind != ReasonKind::Unprofitable)
    return General;
  std::optional<Plan> Versioned =
      withVersions(P, Task, General ? &*General : nullptr);
  Result<Plan> Chosen =
      Versioned && !failed(S.Ctx) ? std::move(*Versioned) : std::move(General);
  if (Chosen)
    for (const PieceProfile &Profile : Task.Profiles)
      for (auto [Loop, Trips] : zip(Profile.statement().Loops, Profile.Trips))
        Chosen->Trips[Loop] = std::max(Chosen->Trips[Loop], Trips);
  return Chosen;
}

} // namespace polly
