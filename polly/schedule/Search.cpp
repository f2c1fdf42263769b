#include "polly/schedule/Search.h"

#include "polly/schedule/Blocking.h"
#include "polly/schedule/Contractions.h"
#include "polly/schedule/Forms.h"
#include "polly/schedule/Pivot.h"
#include "polly/schedule/Sketch.h"
#include "polly/schedule/Skewing.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/SaveAndRestore.h"
#include <cmath>

using namespace llvm;
using namespace polly::isl;

namespace polly {
namespace {

/// Past this many costed bodies, each further step takes its first option.
constexpr unsigned MaxEvaluations = 2500;
/// More code must buy at least this much time.
constexpr double ComplexityPenalty = 1.04;

void keepCheaper(Sketch &Best, Sketch Other) {
  if (Other.Cycles < Best.Cycles)
    Best = std::move(Other);
}

class Search {
public:
  Search(Planning &P, const Problem &Task, bool AsWritten)
      : P(P), Task(Task), AsWritten(AsWritten), Forms(P, Task, AsWritten),
        Users(P.S.Arrays.size()), SharedLevels(P.S.Arrays.size(), UINT8_MAX) {
    for (unsigned I = 0; I < Task.Pieces.size(); ++I) {
      Everything |= Group(1) << I;
      for (const Access &A : statementOf(I).Accesses)
        Users[A.Array] |= Group(1) << I;
    }
    for (unsigned D = 0; D < Task.Depth; ++D)
      Path.push_back({statementOf(0).Loops[D], D});
  }

  Sketch run() {
    Active Open;
    for (const Dependence &D : Task.Dependences)
      if (D.Level >= Task.Depth)
        Open.push_back(&D);
    return Everything ? plan(Everything, Open) : Sketch();
  }

private:
  const Statement &statementOf(unsigned I) const {
    return Task.Profiles[I].statement();
  }

  DimensionSet freeIn(unsigned I) const {
    return freeDimensions(statementOf(I), Path);
  }

  /// The free dimensions that are the same loop in all of \p G.
  DimensionSet commonTo(Group G) const {
    unsigned First = countr_zero(G), Depth = statementOf(First).Loops.size();
    for (unsigned I : membersOf(G))
      Depth = std::min(Depth, commonDepth(statementOf(First), statementOf(I)));
    return freeIn(First) & (only(Depth) - 1);
  }

  static Active within(Group G, const Active &Open) {
    Active Inside;
    for (const Dependence *D : Open)
      if ((G >> D->Source & 1) && (G >> D->Target & 1))
        Inside.push_back(D);
    return Inside;
  }

  bool isSourcePrefix() const {
    return all_of(enumerate(Path), [](const auto &Entry) {
      return Entry.value().isPlain() &&
             Entry.value().Dimension == Entry.index();
    });
  }

  bool isHurried() const { return Evaluations > Deadline; }

  Sketch plan(Group G, const Active &Open) {
    SmallVector<unsigned, 8> Members = membersOf(G);
    if (all_of(Members, [&](unsigned I) { return freeIn(I) == 0; }))
      return costBody(G, Open);
    SmallVector<Group, 8> Parts;
    if (AsWritten)
      for (unsigned I : Members)
        Parts.push_back(Group(1) << I);
    else
      Parts = stronglyConnected(G, Open);

    Sketch Best;
    if (Parts.size() == 1 && !AsWritten) {
      Best = planKernel(G, Open);
      if (!Best.isValid())
        Best = planStrips(G, Open);
      if (Best.isValid() &&
          (Best.Finished || P.Opts.ProcessUnprofitable || isAmple(Best)))
        return Best;
    }
    SmallVector<Group, 8> Nests = joinWhile(Parts, [&](Group Last, Group Next) {
      return commonTo(Last | Next) != 0 || sameLoops(Last | Next);
    });
    if (Nests.size() > 1)
      return planEach(Nests, Open);

    // What is best alone is tried first, since that is where kernels are found.
    if (Parts.size() > 1 && !AsWritten) {
      Best = planEach(Parts, Open);
      if (hasKernel(Best) || (P.Opts.Fuse == Fusion::Min && Best.isValid()))
        return Best;
      if (P.Opts.Fuse == Fusion::Max)
        if (Sketch Fused = planLoops(G, Open); Fused.isValid())
          return Fused;
      Best.Cycles *= ComplexityPenalty;
      SmallVector<Group, 8> Bodies =
          joinWhile(Parts, [&](Group Last, Group Next) {
            return sameLoops(Last | Next);
          });
      if (Bodies.size() > 1 && Bodies.size() < Parts.size() && !isHurried())
        keepCheaper(Best, planEach(Bodies, Open));
      if (P.Opts.MaximizeBands && Bodies.size() > 1 && Best.isValid())
        return Best;
    }
    keepCheaper(Best, planLoops(G, Open));
    if (Parts.size() == 1 && !AsWritten)
      keepCheaper(Best, planWavefront(G, Open, Best));
    return Best;
  }

  /// Whether a kernel is so large that nothing else needs to be tried.
  bool isAmple(const Sketch &Plan) const {
    const PieceProfile &Profile = Task.Profiles[countr_zero(Plan.Members)];
    auto IsLong = [&](ArrayRef<unsigned> Dimensions) {
      double Trips = 1;
      for (unsigned D : Dimensions)
        Trips *= Profile.Trips[D];
      return Trips >= 32;
    };
    return IsLong(Plan.Kernel->Rows) && IsLong(Plan.Kernel->Columns.back()) &&
           IsLong(Plan.Kernel->Reduction);
  }

  bool sameLoops(Group G) const {
    return all_of(membersOf(G), [&](unsigned I) {
      return statementOf(I).Loops == statementOf(countr_zero(G)).Loops;
    });
  }

  static SmallVector<Group, 8>
  joinWhile(ArrayRef<Group> Parts, function_ref<bool(Group, Group)> Belongs) {
    SmallVector<Group, 8> Joined;
    for (Group Part : Parts) {
      if (!Joined.empty() && Belongs(Joined.back(), Part))
        Joined.back() |= Part;
      else
        Joined.push_back(Part);
    }
    return Joined;
  }

  Sketch planEach(ArrayRef<Group> Parts, const Active &Open) {
    std::vector<uint8_t> Outer = SharedLevels;
    Sketch All;
    All.Cycles = 0;
    for (Group Part : Parts) {
      All.Members |= Part;
      for (auto [Shared, Before, Accessors] : zip(SharedLevels, Outer, Users))
        Shared =
            Accessors & ~Part ? std::min<size_t>(Before, Path.size()) : Before;
      // Each nest of the region gets a search of its own.
      if (Path.size() == Task.Depth && Evaluations < 4 * MaxEvaluations)
        Deadline = Evaluations + MaxEvaluations;
      All.Children.push_back(plan(Part, within(Part, Open)));
      All.Cycles += All.Children.back().Cycles;
      if (!All.isValid())
        break;
    }
    if (Path.size() == Task.Depth && Evaluations < 4 * MaxEvaluations)
      Deadline = Evaluations + MaxEvaluations;
    SharedLevels = std::move(Outer);
    return All;
  }

  Sketch planKernel(Group G, const Active &Open) {
    unsigned I = countr_zero(G);
    if (!has_single_bit(G) ||
        !all_of(Path, [](const Level &L) { return L.isPlain(); }))
      return {};
    auto [Entry, IsNew] = Kernels.try_emplace({I, freeIn(I)});
    if (IsNew)
      Entry->second = matchContraction(P.S, Task.Pieces[I], Task.Profiles[I],
                                       freeIn(I), P.Machine, P.Opts.Vectorize);
    if (!Entry->second || !P.allows(*Entry->second))
      return {};
    const Contraction &C = *Entry->second;
    unsigned Sum = statementOf(I).Operations[C.Store].Source;
    for (const Dependence *D : Open)
      if (D->SourceAccess != Sum || D->TargetAccess != Sum ||
          any_of(
              concat<const unsigned>(C.Rows, C.Columns),
              [&](unsigned Dimension) { return D->Signs[Dimension] != Zero; }))
        return {};
    Sketch Plan;
    Plan.Members = G;
    Plan.Kernel = &C;
    Plan.Cycles = P.Costs.cyclesOf(Task.Profiles[I], C, Path);
    return Plan;
  }

  Problem subproblem(Group G, const Active &Open) const {
    Problem Part;
    Part.Depth = Path.size();
    Part.StripDepth = Task.StripDepth;
    auto Renumbered = [&](unsigned I) {
      return popcount(G & ((Group(1) << I) - 1));
    };
    for (unsigned I : membersOf(G)) {
      Part.Pieces.push_back(Task.Pieces[I]);
      Part.Profiles.push_back(Task.Profiles[I]);
    }
    for (const Dependence *D : Open) {
      Dependence &Copy = Part.Dependences.emplace_back(*D);
      Copy.Source = Renumbered(D->Source);
      Copy.Target = Renumbered(D->Target);
    }
    return Part;
  }

  /// Tries a transformation that needs isl, once for each group and depth.
  Sketch attempt(Group G, unsigned Kind,
                 function_ref<std::optional<Proposal>()> Transform) {
    auto [Entry, IsNew] = Attempts.try_emplace({G, Path.size(), Kind});
    if (IsNew)
      Entry->second = Transform();
    Sketch Plan;
    if (Entry->second) {
      Plan.Members = G;
      Plan.Cycles = Entry->second->Cycles;
      Plan.Finished = &Entry->second->Root;
    }
    return Plan;
  }

  Sketch planStrips(Group G, const Active &Open) {
    if (!P.allowsTiles() || Open.empty() || !isSourcePrefix() ||
        Path.size() > Task.Depth + 1)
      return {};
    return attempt(G, 0, [&] {
      Problem Part = subproblem(G, Open);
      std::optional<Proposal> Blocked = blockUpdates(P, Part);
      if (!Blocked)
        Blocked = splitAtPivot(P, Part);
      return Blocked ? Blocked : tileTime(P, Part);
    });
  }

  /// For two loops that both carry a recurrence.
  Sketch planWavefront(Group G, const Active &Open, const Sketch &Best) {
    if (!P.Opts.PostOptimize || !Best.Loop || !isSourcePrefix() ||
        !sameLoops(G) || popcount(commonTo(G)) != 2 || hasVector(Best))
      return {};
    unsigned Outer = Path.size();
    const Statement &First = statementOf(countr_zero(G));
    // The rows of a band behave like jammed copies, with a loop's overhead.
    Path.push_back({First.Loops[Outer], Outer, 0, 1, WavefrontRows / 2});
    Path.push_back({First.Loops[Outer + 1], Outer + 1});
    SaveAndRestore<const Active *> NoRecurrence(Carried, nullptr);
    double Cycles = 1.6 * costBody(G, {}).Cycles;
    Path.pop_back_n(2);
    if (Cycles >= Best.Cycles)
      return {};
    Sketch Plan = attempt(
        G, 1, [&] { return skewIntoWavefront(P, subproblem(G, Open)); });
    if (Plan.isValid())
      Plan.Cycles = Cycles;
    return Plan;
  }

  Sketch planInside(Group G, const Active &Open, const Level &L) {
    Active Inner;
    for (const Dependence *D : Open)
      if ((D->Signs[L.Dimension] & Zero) || L.TileSize || L.Copies > 1)
        Inner.push_back(D);
    Path.push_back(L);
    SaveAndRestore Innermost(Carried, &Open);
    Sketch Plan;
    Plan.Children.push_back(plan(G, Inner));
    Path.pop_back();
    Plan.Members = G;
    Plan.Loop = L;
    Plan.Cycles =
        Plan.Children[0].Cycles *
        (L.TileSize || (L.Lanes == 1 && L.Copies > 1) ? ComplexityPenalty : 1);
    return Plan;
  }

  static bool canGoOutermost(const Active &Open, unsigned Dimension) {
    return none_of(Open, [&](const Dependence *D) {
      return (D->Signs[Dimension] & Negative) && !D->IsReduction;
    });
  }

  /// The loop along which an access of \p G is contiguous, for each access.
  DimensionSet contiguousDimensions(Group G) const {
    DimensionSet Found = 0;
    for (unsigned I : membersOf(G))
      for (const AccessProfile &A : Task.Profiles[I].Interior->Accesses)
        if (count(A.Strides, 0.0) + 1 < static_cast<int>(A.Strides.size()))
          for (auto [D, Stride] : enumerate(A.Strides))
            Found |=
                Stride != 0 && std::fabs(Stride) <= 2 * A.Bytes ? only(D) : 0;
    return Found;
  }

  /// Tiles the loops that different accesses would each like to be innermost.
  Sketch planTiles(Group G, const Active &Open) {
    DimensionSet Wanted = contiguousDimensions(G) & commonTo(G);
    bool IsAsked = P.asksForTiles();
    if (IsAsked)
      Wanted = commonTo(G);
    if (!P.allowsTiles() || popcount(Wanted) < 2 || Task.StripDepth > 0 ||
        !all_of(Path, [](const Level &L) { return L.isPlain(); }))
      return {};
    const PieceProfile &First = Task.Profiles[countr_zero(G)];
    SmallVector<Level, 4> Tiles, InnerTiles;
    for (unsigned D = 0, Position = 0; Wanted >> D; ++D) {
      if (!(Wanted & only(D)))
        continue;
      if (!canGoOutermost(Open, D))
        return {};
      unsigned Size =
          P.tileSize(Position, std::max(32U, 256 / First.Whole->WidestBytes));
      if (Size > 1 && (IsAsked || First.Trips[D] > 2 * Size))
        Tiles.push_back({First.statement().Loops[D], D, Size});
      unsigned Inner = sizeAt(P.Opts.SecondLevelTileSizes, Position++,
                              P.Opts.DefaultSecondLevelTileSize);
      if (P.Opts.SecondLevelTiling && Inner > 1 && (Inner < Size || Size == 1))
        InnerTiles.push_back({First.statement().Loops[D], D, Inner});
    }
    Tiles.append(InnerTiles);
    if (Tiles.empty())
      return {};
    Path.append(Tiles);
    Sketch Plan = plan(G, Open);
    Path.pop_back_n(Tiles.size());
    for (const Level &L : reverse(Tiles)) {
      Sketch Outer;
      Outer.Members = G;
      Outer.Loop = L;
      Outer.Cycles = Plan.Cycles * ComplexityPenalty;
      Outer.Children.push_back(std::move(Plan));
      Plan = std::move(Outer);
    }
    return Plan;
  }

  Sketch planLoops(Group G, const Active &Open) {
    DimensionSet Common = commonTo(G);
    Sketch Best;
    bool KeepsOrder = AsWritten || any_of(membersOf(G), [&](unsigned I) {
                        return Task.Profiles[I].IsTiled;
                      });
    if (!KeepsOrder && !isHurried()) {
      Best = planTiles(G, Open);
      if (Best.isValid() && P.asksForTiles())
        return Best;
    }
    // In a deep nest, a loop may only be overtaken by its neighbours.
    unsigned Tried = 0, Choices = popcount(Common) <= 4 ? 4 : 2;
    for (unsigned D = 0; Common >> D && Tried < Choices; ++D) {
      if (!(Common & only(D)) || !canGoOutermost(Open, D))
        continue;
      double Penalty = Tried++ == 0 ? 1 : ComplexityPenalty;
      for (const LoopForms::Choice &Form :
           Forms.of(G, Open, Path, D, isHurried())) {
        Sketch Plan = planInside(G, Open, Form);
        bool IsSettled = Form.IsAsked && Plan.isValid();
        Plan.Cycles *= Penalty;
        keepCheaper(Best, std::move(Plan));
        if (isHurried() && Best.isValid())
          return Best;
        if (IsSettled)
          break;
      }
      if (KeepsOrder)
        break;
    }
    return Best;
  }

  double latencyOf(const Dependence &D) {
    auto [Entry, IsNew] = Latencies.try_emplace({D.Target, D.TargetAccess});
    if (IsNew)
      Entry->second =
          CostModel::latencyFrom(statementOf(D.Target), D.TargetAccess);
    return Entry->second;
  }

  Sketch costBody(Group G, const Active &Open) {
    // Only jamming can leave a dependence that runs against the source order.
    if (any_of(Open, [](const Dependence *D) { return D->Source > D->Target; }))
      return {};
    ++Evaluations;
    Body B;
    for (unsigned I : membersOf(G))
      B.Pieces.push_back(&Task.Profiles[I]);
    B.Levels = Path;
    B.SharedLevels = SharedLevels;
    B.IsOriginal = AsWritten;
    bool HasReduction = false, HasOther = false;
    for (const Dependence *D : within(G, Carried ? *Carried : Active())) {
      if (Path.empty() || D->Signs.size() <= Path.back().Dimension)
        continue;
      const Level &Inner = Path.back();
      bool IsJammed = any_of(Path, [&](const Level &L) {
        return L.Copies > 1 && !(D->Signs[L.Dimension] & Zero);
      });
      B.JamSharesChain |= IsJammed && D->IsFlow && latencyOf(*D) > 0 &&
                          D->SourceAccess != D->TargetAccess;
      if (D->Signs[Inner.Dimension] == Zero)
        continue;
      (D->IsReduction ? HasReduction : HasOther) = true;
      if (D->IsFlow && D->Source >= D->Target) {
        B.JamSharesChain |= IsJammed;
        B.Recurrence = std::max(B.Recurrence, latencyOf(*D));
      }
    }
    B.IsReorderable =
        HasReduction && !HasOther &&
        all_of(Path, [](const Level &L) { return L.width() == 1; });
    Sketch Plan;
    Plan.Members = G;
    Plan.Cycles = P.Costs.cyclesOf(B);
    return Plan;
  }

  Planning &P;
  const Problem &Task;
  bool AsWritten;
  LoopForms Forms;
  Group Everything = 0;
  /// For each array, the pieces that access it.
  std::vector<Group> Users;

  SmallVector<Level, 16> Path;
  std::vector<uint8_t> SharedLevels;
  /// The dependences that were open when the innermost loop of Path began.
  const Active *Carried = nullptr;
  unsigned Evaluations = 0, Deadline = MaxEvaluations;

  std::map<std::pair<unsigned, DimensionSet>, std::optional<Contraction>>
      Kernels;
  std::map<std::tuple<Group, size_t, unsigned>, std::optional<Proposal>>
      Attempts;
  std::map<std::pair<unsigned, unsigned>, double> Latencies;
};

} // namespace

Proposal search(Planning &P, const Problem &Task) {
  // The sketch points into the search.
  Search Finder(P, Task, /*AsWritten=*/false);
  Sketch Best = Finder.run();
  if (!Best.isValid())
    return {{}, HUGE_VAL};
  return {realize(P, Task, Best), Best.Cycles};
}

double originalCycles(Planning &P, const Problem &Task) {
  return Search(P, Task, /*AsWritten=*/true).run().Cycles;
}

} // namespace polly
