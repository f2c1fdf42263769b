#include "polly/schedule/Planner.h"

#include "polly/analysis/Destinations.h"
#include "polly/model/IslExpr.h"
#include "polly/schedule/BreakEven.h"
#include "polly/schedule/Fusion.h"
#include "polly/schedule/NeededGain.h"
#include "polly/schedule/Search.h"
#include "polly/schedule/Sharing.h"
#include "polly/schedule/SmallExtents.h"
#include "polly/schedule/Strips.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// Below this many instances, the guard and the call cost more than they gain.
constexpr int64_t LeastWork = 4096;
/// Fewer will do for a plan without buffers, as long as it saves this many
/// cycles.
constexpr double LeastSaving = 2000;
constexpr int64_t FewestInstances = 256;

static double instancesOf(const PieceProfile &Profile) {
  double Count = 1;
  for (double Trips : Profile.Trips)
    Count *= Trips;
  return Count;
}

/// Whether the sizes let the busiest statement fill its vectors and tiles.
static Expr isWorthwhile(const Planning &P, const Problem &Task,
                         const ScheduleNode &Root, double Saving) {
  unsigned Main = max_element(Task.Profiles,
                              [](const auto &A, const auto &B) {
                                return instancesOf(A) < instancesOf(B);
                              }) -
                  Task.Profiles.begin();
  const Set &Domain = P.S.Statements[Main].Domain;
  SmallVector<Expr> Extents;
  for (unsigned D = 0; D < dimensionCount(Domain); ++D)
    Extents.push_back(
        rangeOf(dimensionOn(Domain, D), Domain, P.S.Context).count());
  auto Product = [&](ArrayRef<unsigned> Dimensions) {
    Expr Total = 1;
    for (auto [Count, D] : enumerate(Dimensions))
      Total = (Count < 2 ? Total : minimum(Total, WorkCap)) *
              minimum(Extents[D], WorkCap);
    return Total;
  };

  Expr Fills = 1;
  const ScheduleNode *Node = &Root;
  auto HoldsMain = [&](const ScheduleNode &Child) {
    bool Found = false;
    forEachLeaf(Child, [&](const ScheduleNode &Leaf) {
      Found |= Leaf.Statement == Main;
    });
    return Found;
  };
  for (; !Node->isLeaf(); Node = &*find_if(reverse(Node->Children), HoldsMain))
    if (Node->width() > 1)
      Fills =
          Fills &&
          atLeast(Extents[countr_zero(dimensionsOf(Node->Position.at(Main)))],
                  Node->width());
  auto Together = to_vector(seq<unsigned>(Extents.size()));
  double Enough =
      LeastSaving * instancesOf(Task.Profiles[Main]) / std::max(Saving, 1.0);
  auto Least = static_cast<int64_t>(bit_ceil(static_cast<uint64_t>(
      std::clamp<double>(Enough, FewestInstances, LeastWork))));
  if (const std::optional<Contraction> &Blocks = Node->Blocks) {
    Least = LeastWork;
    // Each call of a kernel must repay its own packing.
    Together.clear();
    for (const auto *Side :
         {&Blocks->Rows, &Blocks->Columns, &Blocks->Reduction}) {
      Fills = Fills && atLeast(Product(*Side), 4);
      append_range(Together, *Side);
    }
  }
  return atLeast(Product(Together), Least) && Fills;
}

/// Where strides are known only at run time, LLVM has a version for unit ones.
/// False if they all are, and that version is as good as \p Cycles.
static Expr beatsUnitStrides(Planning &P, const Problem &Task, double Cycles) {
  Expr HasOther = 0;
  std::vector<Expr> Seen;
  for (const PieceProfile &Piece : Task.Profiles) {
    for (const AccessProfile &A : Piece.Whole->Accesses) {
      if (A.MayBeDense == NoIndex || is_contained(Seen, A.DenseStride))
        continue;
      Seen.push_back(A.DenseStride);
      HasOther = HasOther || atLeast(A.DenseStride, A.Bytes + 1);
    }
  }
  if (Seen.empty())
    return 1;
  Problem Dense = Task;
  Dense.HasUnitStrides = true;
  return originalCycles(P, Dense) >= ClearGain * Cycles ? 1 : HasOther;
}

static void splitConjunction(const Expr &Condition, std::vector<Expr> &Terms) {
  if (Condition.kind() != Expr::Kind::And)
    return Terms.push_back(Condition);
  for (const Expr &Operand : Condition.operands())
    splitConjunction(Operand, Terms);
}

/// Whether `Count >= Least` follows from `Known >= KnownLeast`.
static bool follows(const Expr &Count, int64_t Least, const Expr &Known,
                    int64_t KnownLeast) {
  auto Uncapped = [](const Expr &E) {
    return E.kind() == Expr::Kind::Min && E.operand(1).is(WorkCap)
               ? E.operand(0)
               : E;
  };
  if (Expr Excess = Uncapped(Count) - Uncapped(Known); Excess.isConstant())
    return KnownLeast + Excess.value() >= Least;
  return Count.kind() == Expr::Kind::Max &&
         any_of(Count.operands(), [&](const Expr &Own) {
           return follows(Own, Least, Known, KnownLeast);
         });
}

/// Drops the lower bounds that others imply, since users read the rest.
static Expr withoutImplied(const Expr &Condition) {
  std::vector<Expr> Terms;
  splitConjunction(Condition, Terms);
  auto IsBound = [](const Expr &E) {
    return E.kind() == Expr::Kind::AtLeast && E.operand(1).isConstant();
  };
  Expr All = 1;
  for (Expr &Term : Terms) {
    if (IsBound(Term) && any_of(Terms, [&](const Expr &Other) {
          return &Other != &Term && IsBound(Other) &&
                 follows(Term.operand(0), Term.operand(1).value(),
                         Other.operand(0), Other.operand(1).value());
        }))
      Term = 1;
    All = All && Term;
  }
  return All;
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

static Result<Plan> planForLargeSizes(Planning &P, const Problem &Task) {
  const Scop &S = P.S;
  const Options &Opts = P.Opts;
  std::string *Trace = P.Trace;
  Proposal Best{{}, HUGE_VAL};
  if (Opts.Reschedule)
    Best = fuseNests(P, Task, search(P, Task));
  double Gain = 1;
  boundTemporaries(P, Best.Root);
  Proposal Source = original(P, Task);
  if (Best.Cycles == HUGE_VAL)
    Best.Root = sourceOrder(S, P.NextVariable);
  else
    Gain = Source.Cycles / Best.Cycles;
  double Needed = neededGain(P, Best.Root);
  if (Trace)
    *Trace +=
        formatv("the best plan is estimated at {0:F2}x the speed of the "
                "source, and needs {1:F2}x ({2:F0} cycles against {3:F0})\n",
                Gain, Needed, Source.Cycles / Gain, Source.Cycles);
  Result<bool> HasThreads = shareAmongThreads(S, Best.Root, Opts);
  if (!HasThreads)
    return HasThreads.reason();
  if (failed(S.Ctx))
    return whyFailed(S.Ctx, "scheduling", "-polly-schedule-computeout");

  Plan Chosen{std::move(Best.Root), P.NextVariable,
              P.Destinations,       1,
              P.SchedulerRuns,      Gain};
  if (Opts.ProcessUnprofitable || (Opts.ForceParallel && *HasThreads))
    return Chosen;
  if (!Opts.Reschedule && !*HasThreads)
    return Reason{ReasonKind::Stopped,
                  "the options keep its loops in their order"};
  if (!(Gain >= Needed) && !(*HasThreads && Gain >= 0.9))
    return Reason{ReasonKind::Unprofitable,
                  formatv("no other order of its loops is clearly faster (the "
                          "best is estimated at {0:F2}x){1}",
                          Gain, describeHindrance(S, Task.Dependences))};
  Chosen.Worthwhile = isWorthwhile(
      P, Task, Chosen.Root, *HasThreads ? 0 : Source.Cycles - Best.Cycles);
  // Threads pay where the order alone does not, and have a test of their own.
  if (Gain >= Needed && !Chosen.Worthwhile.is(0))
    Chosen.Worthwhile = withoutImplied(
        Chosen.Worthwhile &&
        breaksEven(P, Task, Chosen.Root, Source.CyclesAt, Best.CyclesAt) &&
        beatsUnitStrides(P, Task, Best.Cycles));
  if (failed(S.Ctx))
    return whyFailed(S.Ctx, "scheduling", "-polly-schedule-computeout");
  if (Chosen.Worthwhile.is(0))
    return Reason{ReasonKind::Unprofitable, "its loops are too short to gain"};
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
      withSmallVersions(P, Task, General ? &*General : nullptr);
  return Versioned && !failed(S.Ctx) ? std::move(*Versioned)
                                     : std::move(General);
}

} // namespace polly
