#include "polly/schedule/NextLoop.h"

#include <cmath>

using namespace llvm;

namespace polly {

static bool canGoOutermost(const Active &Open, unsigned Dimension) {
  return none_of(Open, [&](const Dependence *D) {
    return (D->Signs[Dimension] & Negative) && !D->IsReduction;
  });
}

/// The loop along which an access of \p G is contiguous, for each access.
static DimensionSet contiguousDimensions(const Problem &Task, Group G) {
  DimensionSet Found = 0;
  for (unsigned I : membersOf(G))
    for (const AccessProfile &A : Task.Profiles[I].Interior->Accesses)
      if (count(A.Strides, 0.0) + 1 < static_cast<int>(A.Strides.size()))
        for (auto [D, Stride] : enumerate(A.Strides))
          Found |=
              Stride != 0 && std::fabs(Stride) <= 2 * A.Bytes ? only(D) : 0;
  return Found;
}

static Sketch around(const Level &L, Sketch Inner) {
  Sketch Plan;
  Plan.Members = Inner.Members;
  Plan.Loop = L;
  Plan.Cycles =
      Inner.Cycles *
      (L.TileSize || (L.Lanes == 1 && L.Copies > 1) ? ComplexityPenalty : 1);
  Plan.Children.push_back(std::move(Inner));
  return Plan;
}

static bool isIndependent(const Active &Open, unsigned Dimension) {
  return all_of(
      Open, [&](const Dependence *D) { return D->Signs[Dimension] == Zero; });
}

/// The plan with \p L as the next loop. \p Inner is that of its body.
static Sketch withLoop(Searcher &Search, const Subnest &N, Level L,
                       function_ref<Sketch(const Level &)> Inner) {
  constexpr double FewestShares = 4;
  const PieceProfile &First = Search.Task.Profiles[countr_zero(N.Members)];
  L.IsShared = Search.mayShare(N) && isIndependent(N.Open, L.Dimension) &&
               First.Trips[L.Dimension] >=
                   FewestShares * std::max(L.TileSize, L.width()) &&
               none_of(N.Path, [&](const Level &Outer) {
                 return Outer.Dimension == L.Dimension;
               });
  Sketch Plan = around(L, Inner(L));
  if (L.IsShared)
    Plan.Cycles = Search.shared(N, Plan.Cycles);
  return Plan;
}

static Sketch planInside(Searcher &Search, const Subnest &N, const Level &L) {
  return withLoop(Search, N, L, [&](const Level &Own) {
    Subnest Inner{N.Members, {}, N.Path, N.SharedLevels, &N.Open};
    for (const Dependence *D : N.Open)
      if ((D->Signs[L.Dimension] & Zero) || L.width() > 1)
        Inner.Open.push_back(D);
    Inner.Path.push_back(Own);
    return Search.plan(Inner);
  });
}

static Sketch planInTiles(Searcher &Search, const Subnest &N,
                          ArrayRef<Level> Tiles) {
  if (Tiles.empty())
    return Search.plan(N);
  return withLoop(Search, N, Tiles.front(), [&](const Level &Own) {
    Subnest Inner = N;
    Inner.Path.push_back(Own);
    return planInTiles(Search, Inner, Tiles.drop_front());
  });
}

/// Tiles the loops that different accesses would each like to be innermost.
static SmallVector<Level, 4> tilesFor(const Searcher &Search,
                                      const Subnest &N) {
  const Planning &P = Search.P;
  const Problem &Task = Search.Task;
  bool IsAsked = P.asksForTiles();
  DimensionSet Wanted = Search.commonTo(N.Members, N.Path);
  if (!IsAsked)
    Wanted &= contiguousDimensions(Task, N.Members);
  if (!P.allowsTiles() || popcount(Wanted) < 2 || Task.StripDepth > 0 ||
      !N.hasPlainPath())
    return {};
  const PieceProfile &First = Task.Profiles[countr_zero(N.Members)];
  SmallVector<Level, 4> Tiles, InnerTiles;
  for (unsigned D = 0, Position = 0; Wanted >> D; ++D) {
    if (!(Wanted & only(D)))
      continue;
    if (!canGoOutermost(N.Open, D))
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
  return Tiles;
}

static void offerTiles(Searcher &Search, const Subnest &N, Choice &Pick) {
  SmallVector<Level, 4> Tiles = tilesFor(Search, N);
  if (Tiles.empty())
    return;
  Sketch Plan = planInTiles(Search, N, Tiles);
  for (const Level &L : Tiles) {
    // Under a slanted bound, a sum also restarts in many partial tiles.
    if (!N.Open.empty() &&
        Search.Task.Profiles[countr_zero(N.Members)].Coupled[L.Dimension])
      Plan.Cycles *= ComplexityPenalty;
    // Without tiles, a transposition is fast at some shapes only.
    if (N.Open.empty())
      Plan.Cycles /= ComplexityPenalty * ComplexityPenalty;
  }
  Pick.offer({"tiles", std::move(Plan), nullptr, Search.P.asksForTiles()});
}

/// Lines that each have a copy of a scratch array run a few at a time, so that
/// their statements can have loops of their own and the copies stay small.
static void offerStrips(Searcher &Search, const Subnest &N, Choice &Pick) {
  constexpr unsigned Lines = 16;
  DimensionSet Common = Search.commonTo(N.Members, N.Path);
  if (Common == 0 || has_single_bit(N.Members) || !Search.P.allowsTiles() ||
      Search.Task.StripDepth > 0 || !N.hasSourcePath())
    return;
  unsigned D = countr_zero(Common);
  const PieceProfile &First = Search.Task.Profiles[countr_zero(N.Members)];
  Level Strip{First.statement().Loops[D], D, Lines};
  auto UsesCopy = [&](unsigned I) {
    return any_of(Search.statementOf(I).Accesses, [&](const Access &A) {
      const std::vector<unsigned> &Loops = Search.P.S.Arrays[A.Array].Loops;
      return Loops.size() == D + 1 && A.Subscripts.size() > Loops.size();
    });
  };
  if (First.Trips[D] <= 2 * Lines || none_of(membersOf(N.Members), UsesCopy) ||
      !isIndependent(N.Open, D))
    return;
  Pick.offer({"strips", planInTiles(Search, N, Strip)});
}

/// A loop that has to be innermost can still give each thread a part of each
/// row.
static void offerShares(Searcher &Search, const Subnest &N, Choice &Pick) {
  constexpr unsigned Narrow = 512, Wide = 2048;
  DimensionSet Common = Search.commonTo(N.Members, N.Path);
  if (!Search.mayShare(N) || !Search.P.allowsTiles() || !N.hasPlainPath() ||
      N.Open.empty())
    return;
  const PieceProfile &First = Search.Task.Profiles[countr_zero(N.Members)];
  for (DimensionSet Left =
           Common & contiguousDimensions(Search.Task, N.Members);
       Left; Left &= Left - 1) {
    unsigned D = countr_zero(Left);
    for (unsigned Bytes : {Narrow, Wide})
      if (Level Share{First.statement().Loops[D], D,
                      Bytes / First.Whole->WidestBytes};
          isIndependent(N.Open, D) && First.Trips[D] > 2 * Share.TileSize)
        Pick.offer({"shares of " + std::to_string(Share.TileSize),
                    planInTiles(Search, N, Share)});
  }
}

static void offerLoops(const Situation &In, bool KeepsOrder, Choice &Pick) {
  Searcher &Search = In.Search;
  const Subnest &N = In.Nest;
  DimensionSet Common = Search.commonTo(N.Members, N.Path);
  // In a deep nest, a loop may only be overtaken by its neighbours.
  unsigned Tried = 0, Most = KeepsOrder ? 1 : popcount(Common) <= 4 ? 4 : 2;
  for (unsigned D = 0; Common >> D && Tried < Most; ++D) {
    if (!(Common & only(D)) || !canGoOutermost(N.Open, D) ||
        (In.Cycles.size() > 1 && Search.P.Opts.Fuse != Fusion::Max &&
         Search.Forms.spansCut(N.Members, D)))
      continue;
    double Penalty = Tried++ == 0 ? 1 : ComplexityPenalty;
    for (const LoopForms::Form &Form :
         Search.Forms.of(N.Members, N.Open, N.Path, D, Search.isOverBudget())) {
      Sketch Plan = planInside(Search, N, Form);
      bool IsGranted = Form.IsAsked && Plan.isValid();
      Plan.Cycles *= Penalty;
      Pick.offer(
          {Search.P.Trace ? nameOf(Search.P.S, Form) : "", std::move(Plan)});
      if (Search.isOverBudget() && Pick.best().isValid())
        return;
      if (IsGranted)
        break;
    }
  }
}

Candidates nextLoop(const Situation &In) {
  Searcher &Search = In.Search;
  const Subnest &N = In.Nest;
  // A stencil that is tiled in time already walks along its rows.
  bool KeepsOrder = Search.AsWritten || Search.Task.StepsInCache > 1 ||
                    any_of(membersOf(N.Members), [&](unsigned I) {
                      return Search.Task.Profiles[I].IsTiled;
                    });
  Choice Pick(Search.AsWritten ? nullptr : Search.P.traceOf("loops"));
  if (!KeepsOrder && !Search.isOverBudget()) {
    offerStrips(Search, N, Pick);
    offerShares(Search, N, Pick);
    offerTiles(Search, N, Pick);
  }
  if (!Pick.isSettled())
    offerLoops(In, KeepsOrder, Pick);
  Sketch Best =
      Pick.finish([&] { return "the next loop of " + Search.describe(N); })
          .Plan;
  return {{"one more loop", std::move(Best), nullptr,
           In.Cycles.size() > 1 && Search.P.Opts.Fuse == Fusion::Max}};
}

} // namespace polly
