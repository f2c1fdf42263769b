#include "polly/gpu/StageTiles.h"

#include "polly/gpu/Grid.h"
#include "polly/gpu/Limits.h"
#include "polly/loopir/Traversal.h"
#include "llvm/ADT/STLExtras.h"
#include <set>

using namespace llvm;
using namespace polly::loopir;

namespace polly::gpu {
namespace {

/// A tile has a row for each thread, of one cache line.
constexpr int64_t Rows = 64, RowBytes = 128, LongestRow = 32;
/// The loads that a thread has in flight.
constexpr int64_t Batch = 8;

/// The loads of one element in a loop.
struct Stream {
  /// Whether an iteration makes any of them.
  Expr IsNeeded;
  std::vector<Instr *> Loads;
};

class TileStager {
public:
  TileStager(BlockBuilder &B, Kernel &K, Grid Own)
      : B(B), K(K), G(std::move(Own)), Lane(G.Axes.back().Counter) {
    forEachInstance(G.Body, [&](Instance &One) {
      for (const Instr &I : One.Code)
        if (accessOf(I) && !hasResult(I))
          Written.insert(accessOf(I)->Place.Buffer);
    });
  }

  bool run() {
    K.Threads = Rows;
    auto Turned = find_if(G.Axes, [&](const Grid::Axis &Axis) {
      std::vector<Stream> Found;
      findStreams(G.Body, Axis.Counter, 1, Found);
      return !Found.empty() && isLong(Axis.Extent);
    });
    if (Turned == G.Axes.end()) {
      First = G.tile(B, K, Rows)[0];
    } else {
      std::rotate(Turned, Turned + 1, G.Axes.end() - 1);
      std::vector<Expr> Starts = G.tile(B, K, {LongestRow, Rows});
      First = Starts[1];
      loopOver(G.Axes.end()[-2], Starts[0]);
    }
    B.add(Let{Lane, First + exprOf(K.Thread)});
    Last = minimum(First + (Rows - 1), G.Axes.back().Extent - 1);
    // The conditions bound the lane only from above.
    IsActive = G.isInside() && atLeast(Last, exprOf(Lane));
    B.when(IsActive.substitute(numberOf(Lane), First), [&] { stage(G.Body); });
    K.Note = "rows are loaded together, through shared memory";
    return Used > 0;
  }

private:
  static bool isLong(const Expr &Count) {
    return !Count.isConstant() || Count.value() >= Batch;
  }

  /// Makes \p Axis, from \p Start on, a loop in each thread.
  void loopOver(const Grid::Axis &Axis, const Expr &Start) {
    Expr IsInside = 1;
    erase_if(G.Conditions, [&](const Expr &Condition) {
      bool Moves = Condition.uses(numberOf(Axis.Counter));
      IsInside = IsInside && (Moves ? Condition : 1);
      return Moves;
    });
    G.Body = {For{Axis.Counter,
                  {Start, minimum(Start + (LongestRow - 1), Axis.Extent - 1)},
                  1,
                  {If{IsInside, G.Body}},
                  LoopHint::Unroll}};
  }

  void findStreams(Block &Body, VarId Along, const Expr &Runs,
                   std::vector<Stream> &Found) const {
    for (Stmt &S : Body) {
      if (auto *Branch = S.as<If>())
        findStreams(Branch->Then, Along, Runs && Branch->Condition, Found);
      auto *Own = S.as<Instance>();
      if (!Own)
        continue;
      for (Instr &I : Own->Code) {
        const auto *Read = std::get_if<Load>(&I.Op);
        if (!Read || I.Predicate || Written.count(Read->Place.Buffer) ||
            !movesBy(B.P, Read->Place, Along, B.P.bytesOf(I.T.Element)) ||
            !isStrided(B.P, I, Lane))
          continue;
        auto Same = find_if(Found, [&](const Stream &Known) {
          const Address &Place = accessOf(*Known.Loads[0])->Place;
          return Known.Loads[0]->T.Element == I.T.Element &&
                 Place.Buffer == Read->Place.Buffer &&
                 Place.Subscripts == Read->Place.Subscripts;
        });
        Stream &Into = Same == Found.end() ? Found.emplace_back() : *Same;
        Into.IsNeeded = Into.IsNeeded || Runs;
        Into.Loads.push_back(&I);
      }
    }
  }

  /// All threads run \p Body, of which only the active ones may have an effect.
  void stage(Block &Body) {
    for (Stmt &S : Body) {
      auto *Loop = S.as<For>();
      if (S.as<Allocate>()) {
        B.add(std::move(S));
      } else if (!(Loop && stripMine(*Loop)) && !stageInside(S)) {
        B.when(IsActive, [&] { B.add(std::move(S)); });
      }
    }
  }

  /// A barrier may go only where all threads take the same path.
  bool stageInside(const Stmt &S) {
    bool IsUniform = S.as<For>() || S.as<If>();
    forEachExpr(S,
                [&](const Expr &E) { IsUniform &= !E.uses(numberOf(Lane)); });
    if (!IsUniform)
      return false;
    int64_t Before = Used;
    Stmt Staged = S;
    forEachBody(Staged, [&](Block &Inner) {
      Inner = B.collect([&] { stage(Inner); });
    });
    if (Used > Before)
      B.add(std::move(Staged));
    return Used > Before;
  }

  bool stripMine(For &Loop) {
    constexpr int64_t TileBytes = Rows * (RowBytes + 8);
    std::vector<Stream> Streams;
    findStreams(Loop.Body, Loop.Counter, 1, Streams);
    Streams.resize(
        std::min<size_t>(Streams.size(), (SharedBytes - Used) / TileBytes));
    ExprRange Whole = Loop.Range;
    std::optional<Expr> Min = boundOf(Whole.Min, Lane, {First, Last}, false),
                        Max = boundOf(Whole.Max, Lane, {First, Last}, true);
    if (Streams.empty() || !Min || !Max || !isLong(Whole.count()))
      return false;
    Used += TileBytes * static_cast<int64_t>(Streams.size());

    int64_t Steps = LongestRow;
    for (const Stream &Own : Streams)
      Steps = std::min(Steps, RowBytes / B.P.bytesOf(Own.Loads[0]->T.Element));
    // The odd length keeps the threads in different banks.
    std::vector<BufferId> Tiles;
    Tiles.reserve(Streams.size());
    for (const Stream &Own : Streams)
      Tiles.push_back(allocate(B, "tile", Own.Loads[0]->T.Element,
                               Rows * (Steps + 1), Allocate::Space::Shared));
    Expr Counter = exprOf(Loop.Counter);
    Expr Runs =
        IsActive && atLeast(Counter, Whole.Min) && atLeast(Whole.Max, Counter);
    B.loop("strip", {*Min, *Max}, Steps, [&](const Expr &Strip) {
      for (auto [Own, Tile] : zip(Streams, Tiles)) {
        fill(Tile, *Own.Loads[0], Runs && Own.IsNeeded, Loop.Counter, Strip,
             Steps);
        for (Instr *I : Own.Loads)
          accessOf(*I)->Place = {
              Tile, {exprOf(K.Thread) * (Steps + 1) + Counter - Strip}};
      }
      B.add(Barrier());
      Loop.Range = {maximum(Whole.Min, Strip),
                    minimum(Whole.Max, Strip + (Steps - 1))};
      B.when(IsActive, [&] { B.add(std::move(Loop)); });
      B.add(Barrier());
    });
    return true;
  }

  void fill(BufferId Tile, const Instr &Load, const Expr &IsNeeded,
            VarId Counter, const Expr &Strip, int64_t Steps) {
    Expr Column = modulo(exprOf(K.Thread), Steps);
    B.repeat("batch", Steps / Batch, [&](const Expr &Number) {
      Instance Fill{"Stage", {}};
      std::vector<Instr> Stores;
      for (int64_t Copy = 0; Copy < Batch; ++Copy) {
        Expr Row = (Number * Batch + Copy) * (Rows / Steps) +
                   floorDiv(exprOf(K.Thread), Steps);
        Instr Test{{}, Index{IsNeeded}}, Moved = Load;
        for (Instr *I : {&Test, &Moved}) {
          substitute(*I, Lane, First + Row);
          substitute(*I, Counter, Strip + Column);
        }
        Moved.Predicate = Fill.add(Test);
        Stores.push_back({Load.T,
                          Store{{{Tile, {Row * (Steps + 1) + Column}}, 0}},
                          {Fill.add(Moved)}});
      }
      append_range(Fill.Code, Stores);
      B.add(std::move(Fill));
    });
  }

  BlockBuilder &B;
  Kernel &K;
  Grid G;
  /// The axis in which the threads of a block differ, and its range there.
  VarId Lane;
  Expr First, Last, IsActive;
  std::set<BufferId> Written;
  /// Of shared memory.
  int64_t Used = 0;
};

} // namespace

void stageTiles(Program &P) {
  mapKernels(P, [](BlockBuilder &B, Kernel &K, Grid G) {
    // A short axis would leave most of the block idle.
    return !G.Axes.empty() &&
           !(G.Axes.back().Extent.isConstant() &&
             G.Axes.back().Extent.value() < LongestRow) &&
           TileStager(B, K, std::move(G)).run();
  });
}

} // namespace polly::gpu
