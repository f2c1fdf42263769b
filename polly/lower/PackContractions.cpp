#include "polly/lower/PackContractions.h"

#include "polly/loopir/Traversal.h"
#include "polly/lower/OutputLoops.h"
#include "polly/lower/RegisterTile.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

namespace {

/// Tiles of one side: Count of them, from First on, every Step.
struct Tiles {
  Expr First, Step, Count;
};

class BlockedProduct {
public:
  BlockedProduct(BlockBuilder &B, const Contract &K,
                 ArrayRef<OutputLoops> Before, ArrayRef<OutputLoops> After)
      : B(B), K(K), Before(Before), After(After),
        Rows(B, K, K.Rows, "row_panels"),
        Columns(B, K, K.Columns, "column_panels"), Tile(B, K, Rows, Columns) {}

  void run() {
    for (const Panels *Side : {&Columns, &Rows})
      B.add(Allocate{Side->Memory, Side->Side.PackedBytes});
    Tiles OwnRows{0, 1,
                  B.let("row_tiles", tileCount(K.Rows.Axes, K.Rows.Width))};
    Tiles OwnColumns{
        0, 1,
        B.let("column_tiles", tileCount(K.Columns.Axes, K.Columns.Width))};
    if (!K.Workers.is(1))
      takeShare(OwnRows, OwnColumns);
    // With one block of columns, each panel of rows can replace the last.
    Expr KeepsRows = B.let("keeps_rows",
                           atLeast(OwnColumns.Count, K.Columns.BlockTiles + 1));
    Expr Depth = B.let("depth", tileCount(K.Reduction, 1));
    forEachBlock("row_block", {0, OwnRows.Count - 1}, K.Rows.BlockTiles,
                 [&](const ExprRange &RowBlock) {
                   forEachBlock(
                       "step_block", {0, Depth - 1}, K.BlockDepth,
                       [&](const ExprRange &Steps) {
                         forEachBlock(
                             "column_block", {0, OwnColumns.Count - 1},
                             K.Columns.BlockTiles,
                             [&](const ExprRange &ColumnBlock) {
                               addBlock(part(OwnRows, RowBlock),
                                        part(OwnColumns, ColumnBlock), Steps,
                                        equal(ColumnBlock.Min, 0), KeepsRows);
                             });
                       });
                 });
  }

private:
  /// The columns of the grid of workers in which the busiest is done first.
  /// Each packs its own operands, which a square share has least of.
  Expr gridColumns(const Expr &RowTiles, const Expr &ColumnTiles) {
    // To pack an operand takes about as long as this many updates.
    constexpr int64_t PackWeight = 16;
    auto TimeWith = [&](const Expr &Across) {
      Expr Height =
          B.let("height",
                ceilDiv(RowTiles, floorDiv(K.Workers, Across)) * K.Rows.Width);
      Expr Width =
          B.let("width", ceilDiv(ColumnTiles, Across) * K.Columns.Width);
      return B.let("time", Height * Width + (Height + Width) * PackWeight);
    };
    Expr Best = 1, Least = TimeWith(1);
    for (const Expr &Wanted :
         {Expr(2), Expr(3), Expr(4), Expr(6), Expr(8), K.Workers}) {
      Expr Across = B.let("across", minimum(Wanted, K.Workers)),
           Time = TimeWith(Across);
      // Workers side by side share cache lines, so a tie goes to fewer.
      Expr IsWorse =
          B.let("is_worse", atLeast(Time + floorDiv(Time, 32), Least));
      Best = B.let("grid_columns", select(IsWorse, Best, Across));
      Least = B.let("least", select(IsWorse, Least, Time));
    }
    return Best;
  }

  /// Part \p Number of \p Count tiles. Taking turns evens out a triangle.
  Tiles shareOf(const Expr &Count, const Expr &Number, const Expr &Parts) {
    if (!K.Faces.empty())
      return {Number, Parts, ceilDiv(maximum(Count - Number, 0), Parts)};
    Expr First = B.let("own_first", floorDiv(Count * Number, Parts));
    return {First, 1, floorDiv(Count * (Number + 1), Parts) - First};
  }

  void takeShare(Tiles &OwnRows, Tiles &OwnColumns) {
    Expr Across = gridColumns(OwnRows.Count, OwnColumns.Count);
    Expr Down = B.let("grid_rows", floorDiv(K.Workers, Across));
    Expr Row = B.let("grid_row", floorDiv(K.Worker, Across));
    OwnRows = shareOf(OwnRows.Count, Row, Down);
    OwnColumns = shareOf(OwnColumns.Count,
                         B.let("grid_column", K.Worker - Row * Across), Across);
    OwnRows.Count =
        B.let("own_rows", select(atLeast(Row, Down), 0, OwnRows.Count));
    OwnColumns.Count = B.let("own_columns", OwnColumns.Count);
  }

  static Tiles part(const Tiles &Whole, const ExprRange &Block) {
    return {Whole.First + Block.Min * Whole.Step, Whole.Step, Block.count()};
  }

  /// Blocks are of equal size, so that the last is not a sliver.
  void forEachBlock(const std::string &Name, const ExprRange &Whole,
                    int64_t Most, function_ref<void(const ExprRange &)> Body) {
    Expr Count = maximum(Whole.count(), 1);
    Expr Size = B.let(Name + "_size", ceilDiv(Count, ceilDiv(Count, Most)));
    B.loop(Name, Whole, Size, [&](const Expr &First) {
      Body(
          {First, B.let(Name + "_last", minimum(First + Size - 1, Whole.Max))});
    });
  }

  /// \p Body gets the tile's start, and the offset that step 0 has in its
  /// panel.
  void forEachTile(const Panels &Side, const Tiles &Some,
                   const Coordinates &Outer, const ExprRange &Steps,
                   const Expr &KeepsAll,
                   function_ref<void(const Coordinates &, const Expr &)> Body) {
    std::string Name = &Side == &Rows ? "row" : "column";
    B.repeat(Name + "_tile", Some.Count, [&](const Expr &Number) {
      Coordinates At = seekTile(B, Outer, Side.Side.Axes, Side.Side.Width,
                                Some.First + Number * Some.Step);
      Body(At, B.let(Name + "_panel",
                     (select(KeepsAll, Number, 0) * Steps.count() - Steps.Min) *
                         Side.StepBytes));
    });
  }

  /// For the tile of rows at \p Row.
  void addOutputLoops(ArrayRef<OutputLoops> Nests, const Expr &IsDue,
                      const Coordinates &Row, const Tiles &Some) {
    if (Nests.empty())
      return;
    SmallVector<ExprRange, 4> Ranges;
    for (const Contract::Axis &Axis : K.Rows.Axes)
      Ranges.push_back({Row(exprOf(Axis.Counter)), Row(exprOf(Axis.Counter))});
    Ranges.back().Max = Row(Rows.lastPlace());
    const ExprRange &All = K.Columns.Axes[0].Range;
    Expr First = All.Min + Some.First * K.Columns.Width;
    Ranges.push_back(
        {First, minimum(First + Some.Count * K.Columns.Width - 1, All.Max)});
    B.when(IsDue, [&] {
      for (const OutputLoops &Own : Nests)
        B.add(Own.within(Ranges));
    });
  }

  void addBlock(const Tiles &RowTiles, const Tiles &ColumnTiles,
                const ExprRange &Steps, const Expr &PacksRows,
                const Expr &KeepsRows) {
    auto PackColumns = [&](const ExprRange &Some) {
      forEachTile(Columns, ColumnTiles, {}, Steps, 1,
                  [&](const Coordinates &At, const Expr &Panel) {
                    Columns.pack(At, Panel, Some);
                  });
    };
    // In the kernel's own function, LLVM would hoist a pointer for each row of
    // a panel out of all loops, and spill kilobytes of them.
    auto Apart = [&](function_ref<void()> Packing) {
      B.add(Outline{"pack", B.collect(Packing)});
    };
    Apart([&] {
      // Memory is read along its rows, a few at a time.
      if (K.Reduction.size() == 1 && Columns.isAdjacent())
        forEachBlock("strip", Steps, StepsAtATime, PackColumns);
      else
        PackColumns(Steps);
    });
    forEachTile(
        Rows, RowTiles, {}, Steps, KeepsRows,
        [&](const Coordinates &Row, const Expr &RowPanel) {
          B.when(PacksRows,
                 [&] { Apart([&] { Rows.pack(Row, RowPanel, Steps); }); });
          addOutputLoops(Before, equal(Steps.Min, 0), Row, ColumnTiles);
          forEachTile(Columns, ColumnTiles, Row, Steps, 1,
                      [&](const Coordinates &At, const Expr &ColumnPanel) {
                        Tile.add({At, RowPanel, ColumnPanel, Steps});
                      });
          addOutputLoops(After, equal(Steps.Max + 1, tileCount(K.Reduction, 1)),
                         Row, ColumnTiles);
        });
  }

  BlockBuilder &B;
  const Contract &K;
  ArrayRef<OutputLoops> Before, After;
  Panels Rows, Columns;
  RegisterTile Tile;
};

} // namespace

/// Those of \p Siblings, from the nearest on, that may run inside \p K along
/// with \p Taken. Adds them to that.
template <typename Range>
static void takeOutputLoops(const Program &P, const Contract &K,
                            const Range &Siblings,
                            std::vector<OutputLoops> &Taken) {
  if (!K.Faces.empty() || K.Columns.Axes.size() > 1)
    return;
  for (const Stmt &Sibling : Siblings) {
    std::optional<OutputLoops> Own = OutputLoops::match(Sibling, K);
    if (!Own)
      return;
    Taken.push_back(std::move(*Own));
    if (!OutputLoops::areElementwise(P, K, Taken))
      return Taken.pop_back();
  }
}

static void packContractions(Program &P, Block &Body) {
  Block Out;
  for (auto Next = Body.begin(); Next != Body.end();) {
    Stmt &S = *Next++;
    const auto *K = S.as<Contract>();
    if (!K) {
      forEachBody(S, [&](Block &Inner) { packContractions(P, Inner); });
      Out.push_back(std::move(S));
      continue;
    }
    std::vector<OutputLoops> Nests;
    takeOutputLoops(P, *K, reverse(Out), Nests);
    std::reverse(Nests.begin(), Nests.end());
    auto Before = static_cast<ptrdiff_t>(Nests.size());
    Out.erase(Out.end() - Before, Out.end());
    takeOutputLoops(P, *K, make_range(Next, Body.end()), Nests);
    Next += static_cast<ptrdiff_t>(Nests.size()) - Before;
    Outline Kernel{"kernel",
                   {},
                   formatv("packed: tiles of {0} x {1}, in blocks of {2} x {3} "
                           "tiles and {4} steps",
                           K->Rows.Width, K->Columns.Width, K->Rows.BlockTiles,
                           K->Columns.BlockTiles, K->BlockDepth)};
    BlockBuilder B(P, Kernel.Body);
    BlockedProduct(B, *K, ArrayRef(Nests).take_front(Before),
                   ArrayRef(Nests).drop_front(Before))
        .run();
    Out.emplace_back(std::move(Kernel));
  }
  Body = std::move(Out);
}

void packContractions(Program &P) { packContractions(P, P.Body); }

} // namespace polly
