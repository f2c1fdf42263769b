#include "polly/gpu/Planner.h"

#include "polly/analysis/Destinations.h"
#include "polly/analysis/Reductions.h"
#include "polly/gpu/Limits.h"
#include "polly/gpu/Nest.h"
#include "polly/schedule/Contractions.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::isl;

namespace polly::gpu {
namespace {

using Open = SmallVector<const Dependence *>;

struct Part {
  /// Set until it is certain that nothing more joins the kernel.
  std::optional<Nest> Pending;
  ScheduleNode Root;
  /// The threads that its widest kernel keeps busy, at the guessed sizes.
  double Threads = 1;
};

class DevicePlanner {
public:
  DevicePlanner(Planning &P, const Problem &Task) : P(P), Task(Task) {}

  /// \p Members are inside \p Depth loops of the host.
  Part plan(Group Members, unsigned Depth) {
    std::vector<Part> Parts;
    Part All;
    for (Group Cycle : stronglyConnected(Members, within(Members, Depth))) {
      Part Next = planCycle(Cycle, Depth);
      All.Threads = std::max(All.Threads, Next.Threads);
      Part *Last = Parts.empty() ? nullptr : &Parts.back();
      if (!Last || !Last->Pending || !Next.Pending ||
          !fuse(P, Task, *Last->Pending, *Next.Pending))
        Parts.push_back(std::move(Next));
    }
    std::vector<ScheduleNode> Children;
    Children.reserve(Parts.size());
    for (Part &Own : Parts)
      Children.push_back(Own.Pending ? realize(P, Task, *Own.Pending)
                                     : std::move(Own.Root));
    All.Root = ScheduleNode::sequence(std::move(Children));
    return All;
  }

private:
  Open within(Group Members, unsigned Depth) const {
    Open Inside;
    for (const Dependence &D : Task.Dependences)
      if (D.Level >= Depth && (Members >> D.Source & 1) &&
          (Members >> D.Target & 1))
        Inside.push_back(&D);
    return Inside;
  }

  double tripsOf(unsigned Number, ArrayRef<unsigned> Dimensions) const {
    double Trips = 1;
    for (unsigned D : Dimensions)
      Trips *= Task.Profiles[Number].Trips[D];
    return Trips;
  }

  Part planCycle(Group Cycle, unsigned Depth) {
    unsigned First = countr_zero(Cycle);
    const Statement &Stmt = P.S.Statements[First];
    unsigned Common = Stmt.Loops.size();
    for (unsigned Number : membersOf(Cycle))
      Common = std::min(Common, commonDepth(Stmt, P.S.Statements[Number]));
    Open Inside = within(Cycle, Depth);
    DimensionSet Parallel = 0;
    for (unsigned D = Depth; D < Common; ++D)
      if (all_of(Inside,
                 [&](const Dependence *Own) { return Own->Signs[D] == Zero; }))
        Parallel |= only(D);

    Nest Kernel{Depth, {}, 0, {}, false};
    for (unsigned Number : membersOf(Cycle))
      Kernel.Axes[Number] = Parallel;
    // A loop counts even if it is known to be short.
    double Threads = Parallel ? 1 + tripsOf(First, membersOf(Parallel)) : 1;
    if (has_single_bit(Cycle) && P.Opts.UseSharedMemory &&
        !findContraction(First, Kernel) && isRowSum(First, Parallel, Depth)) {
      Kernel.IsAlone = true;
      Threads *= BlockThreads;
    }
    if (Threads >= BlockThreads || Common == Depth)
      return {Kernel, {}, Threads};

    // A launch for each iteration must buy many more threads.
    constexpr double Gain = 4;
    Part Inner = plan(Cycle, Depth + 1);
    if (Inner.Threads > (Parallel ? Gain * Threads : 1)) {
      std::map<unsigned, PwAff> Position;
      for (unsigned Number : membersOf(Cycle))
        Position[Number] = dimensionOn(P.S.Statements[Number].Domain, Depth);
      Inner.Root = ScheduleNode::loop(P.S.Loops[Stmt.Loops[Depth]].Name,
                                      P.NextVariable++, std::move(Position), 1,
                                      std::move(Inner.Root));
      return Inner;
    }
    if (!Parallel && Common >= Depth + 2 && findWavefront(Inside, Kernel))
      Threads = std::min(tripsOf(First, Depth), tripsOf(First, Depth + 1));
    return {Kernel, {}, Threads};
  }

  bool findWavefront(const Open &Inside, Nest &Kernel) const {
    unsigned Row = Kernel.Depth;
    for (int64_t Skew : {1, 2}) {
      auto Wave = [&](unsigned Number) {
        const Set &Domain = P.S.Statements[Number].Domain;
        return dimensionOn(Domain, Row) * Skew + dimensionOn(Domain, Row + 1);
      };
      if (any_of(Inside, [&](const Dependence *D) {
            return D->Level == Row &&
                   !provenEmpty(D->pairs() & take(isl_pw_aff_ge_map,
                                                  Wave(D->Source),
                                                  Wave(D->Target)));
          }))
        continue;
      Kernel.Skew = Skew;
      Kernel.IsAlone = true;
      for (auto &[Number, Axes] : Kernel.Axes)
        Axes = only(Row);
      return true;
    }
    return false;
  }

  /// Whether the threads of a block should share the innermost loop of a sum
  /// that may be reordered, since that loop walks along the rows.
  bool isRowSum(unsigned Number, DimensionSet Parallel, unsigned Depth) const {
    const Statement &Stmt = P.S.Statements[Number];
    DimensionSet Summed = (only(Stmt.Loops.size()) - only(Depth)) & ~Parallel;
    if (Summed == 0 || reorderableArray(Stmt) == NoIndex ||
        (Summed & ~reductionDimensions(*Task.Profiles[Number].Whole)) ||
        tripsOf(Number, Log2_32(Summed)) < ShortestSharedSum)
      return false;
    return Parallel == 0 || any_of(Stmt.Accesses, [&](const Access &A) {
             return contiguousDimensions(A) == only(Log2_32(Summed));
           });
  }

  /// Leaves as few of the outer parallel loops to a batch as it can.
  bool findContraction(unsigned Number, Nest &Kernel) const {
    constexpr double ShortestSide = 16;
    const Statement &Stmt = P.S.Statements[Number];
    const PieceProfile &Profile = Task.Profiles[Number];
    DimensionSet Output = Kernel.Axes[Number],
                 Summed = reductionDimensions(*Profile.Whole) >>
                          Kernel.Depth << Kernel.Depth;
    if (!P.Opts.PackedKernels || Stmt.Operations.back().Predicate != NoIndex ||
        (Output | Summed) != only(Stmt.Loops.size()) - only(Kernel.Depth))
      return false;
    for (; popcount(Output) >= 2; Output &= Output - 1) {
      std::optional<Contraction> C =
          matchContraction(P.S, Task.Pieces[Number], Profile, Output | Summed,
                           P.Machine, /*UsesVectors=*/false);
      if (!C || C->Stores.size() > 1 ||
          tripsOf(Number, C->Rows) < ShortestSide ||
          tripsOf(Number, C->Columns) < ShortestSide ||
          readsItsSums(Stmt, *C) || !chooseTiles(Stmt, *C))
        continue;
      Kernel.Axes[Number] &= ~Output;
      Kernel.Blocks = C;
      return Kernel.IsAlone = true;
    }
    return false;
  }

  /// Operands are read ahead, so none may be the sum as it grows.
  bool readsItsSums(const Statement &Stmt, const Contraction &C) const {
    unsigned Sum = Stmt.Operations[C.Stores[0]].Source;
    return any_of(Task.Dependences, [&](const Dependence &D) {
      return D.Source == D.Target && &P.S.Statements[D.Source] == &Stmt &&
             D.Level >= C.Reduction.front() &&
             (D.SourceAccess != Sum || D.TargetAccess != Sum);
    });
  }

  bool chooseTiles(const Statement &Stmt, Contraction &C) const {
    auto BytesOf = [&](unsigned Operation) {
      return int64_t(P.S.Types[Stmt.Operations[Operation].Type].Bytes);
    };
    int64_t Bytes = 0;
    for (unsigned Operand :
         concat<const unsigned>(C.RowOperands, C.ColumnOperands))
      Bytes += BytesOf(Operand);
    // 8 x 8 sums of 4 bytes take half of the registers that a thread of a CUDA
    // GPU should use. Other GPUs have fewer.
    bool IsSmall =
        Bytes <= 8 && BytesOf(C.Stores[0]) <= 4 && !P.Opts.usesOpenCL();
    unsigned Side = !P.Opts.UseRegisterTiles ? 1 : IsSmall ? 8 : 4;
    C.TileRows = C.TileVectors = Side;
    int64_t Width = Side * ThreadsPerSide, Least = BlockThreads / Width;
    for (int64_t Steps : {std::max<int64_t>(Least, 8), Least}) {
      C.BlockDepth = Steps;
      if (2 * Steps * (Width + WidestLoad) * Bytes <= SharedBytes)
        return true;
    }
    return false;
  }

  Planning &P;
  const Problem &Task;
};

} // namespace

Result<Plan> planForDevice(const Scop &S, std::vector<Dependence> Dependences,
                           const Options &Opts) {
  Target Roomy;
  Roomy.VectorRegisters = 64;
  Planning P(S, Opts, Roomy, findDestinations(S, Dependences));
  Problem Task = wholeProblem(P, std::move(Dependences));
  Part Whole = failed(S.Ctx) || Task.Pieces.empty()
                   ? Part()
                   : DevicePlanner(P, Task).plan(
                         maskTrailingOnes<Group>(Task.Pieces.size()), 0);
  if (failed(S.Ctx))
    return whyFailed(S.Ctx, "scheduling", "-polly-schedule-computeout");
  if (Whole.Threads == 1)
    return Reason{ReasonKind::Unprofitable, "none of its loops is parallel"};
  Plan Chosen{std::move(Whole.Root), P.NextVariable, P.Destinations, {}};
  Chosen.IsForDevice = true;
  return Chosen;
}

} // namespace polly::gpu
