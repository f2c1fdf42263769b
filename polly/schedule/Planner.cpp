#include "polly/schedule/Planner.h"

#include "polly/analysis/Homes.h"
#include "polly/analysis/Legality.h"
#include "polly/model/IslExpr.h"
#include "polly/schedule/Fusion.h"
#include "polly/schedule/Search.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// The cost model is rough, so a smaller gain may well be a loss.
constexpr double ClearGain = 1.2;
/// Below this many instances, the guard and the call cost more than they gain.
constexpr int64_t LeastWork = 4096;

static double instancesOf(const PieceProfile &Profile) {
  double Count = 1;
  for (double Trips : Profile.Trips)
    Count *= Trips;
  return Count;
}

/// Whether the sizes let the busiest statement fill its vectors and tiles.
static Expr isWorthwhile(const Planning &P, const Problem &Task,
                         const ScheduleNode &Root) {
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
    constexpr int64_t Cap = 1 << 20;
    Expr Total = 1;
    for (auto [Count, D] : enumerate(Dimensions))
      Total =
          (Count < 2 ? Total : minimum(Total, Cap)) * minimum(Extents[D], Cap);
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
  if (Node->K == ScheduleNode::Kind::Kernel) {
    // Each call of a kernel must repay its own packing.
    Together.clear();
    for (const auto *Side :
         {&Node->Blocks.Rows, &Node->Blocks.Columns, &Node->Blocks.Reduction}) {
      Fills = Fills && atLeast(Product(*Side), 4);
      append_range(Together, *Side);
    }
  }
  return atLeast(Product(Together), LeastWork) && Fills;
}

static bool hasLoopOrKernel(const ScheduleNode &Node) {
  return Node.K == ScheduleNode::Kind::Loop ||
         Node.K == ScheduleNode::Kind::Kernel ||
         any_of(Node.Children, hasLoopOrKernel);
}

/// Marks the outermost loops and kernels that threads can share. Returns
/// whether there is one.
static bool markParallel(const Scop &S, ScheduleNode &Node,
                         const IndependentLoops &Independent, bool IsNested) {
  // An innermost loop that starts again and again is too short for a team.
  if (IsNested && Node.K == ScheduleNode::Kind::Loop &&
      !hasLoopOrKernel(Node.body()))
    return false;
  bool SetsErrno = false;
  forEachLeaf(Node, [&](const ScheduleNode &Leaf) {
    SetsErrno |= any_of(S.Statements[Leaf.Statement].Operations,
                        [](const Operation &Op) { return Op.SetsErrno; });
  });
  // Each thread has an errno of its own.
  Node.IsParallel = !SetsErrno && (Node.K == ScheduleNode::Kind::Kernel ||
                                   (Node.K == ScheduleNode::Kind::Loop &&
                                    Independent.count(Node.Variable)));
  bool Found = Node.IsParallel;
  for (ScheduleNode &Child : Node.Children)
    Found |= !Node.IsParallel &&
             markParallel(S, Child, Independent,
                          IsNested || Node.K == ScheduleNode::Kind::Loop);
  return Found;
}

Result<Plan> planSchedule(const Scop &S, std::vector<Dependence> Dependences,
                          const Options &Opts, const Target &Machine) {
  if (none_of(S.Statements,
              [](const Statement &Stmt) { return !Stmt.Loops.empty(); }))
    return Reason{ReasonKind::Unprofitable, "its loops have no effect"};
  Planning P(S, Opts, Machine, findHomes(S, Dependences));
  Problem Task;
  Task.Pieces = wholeStatements(S);
  for (const Piece &Whole : Task.Pieces)
    Task.Profiles.push_back(P.profile(Whole));
  Task.Dependences = std::move(Dependences);
  if (failed(S.Ctx))
    return outOfBudget("scheduling");

  Proposal Best = fuseNests(P, Task, search(P, Task));
  double Gain = originalCycles(P, Task) / Best.Cycles;
  if (Best.Cycles == HUGE_VAL)
    Best.Root = sourceOrder(S, P.NextVariable);
  bool HasThreads = false;
  if (Opts.Parallel) {
    Result<IndependentLoops> Independent =
        checkLegality(S, Best.Root, /*FindIndependent=*/true);
    if (!Independent)
      return Independent.reason();
    HasThreads = markParallel(S, Best.Root, *Independent, /*IsNested=*/false);
  }
  if (failed(S.Ctx))
    return outOfBudget("scheduling");

  Plan Chosen{std::move(Best.Root), P.NextVariable, P.Homes, 1};
  if (Opts.ProcessUnprofitable)
    return Chosen;
  if (!(Gain >= ClearGain) && !(HasThreads && Gain >= 0.9))
    return Reason{ReasonKind::Unprofitable,
                  formatv("no other order of its loops is clearly faster (the "
                          "best is estimated at {0:F2}x)",
                          Gain)};
  Chosen.Worthwhile = isWorthwhile(P, Task, Chosen.Root);
  if (failed(S.Ctx))
    return outOfBudget("scheduling");
  if (Chosen.Worthwhile.is(0))
    return Reason{ReasonKind::Unprofitable, "its loops are too short to gain"};
  return Chosen;
}

} // namespace polly
