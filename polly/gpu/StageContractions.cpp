#include "polly/gpu/StageContractions.h"

#include "polly/gpu/Grid.h"
#include "polly/gpu/Limits.h"
#include "polly/gpu/SharedPanels.h"
#include "polly/loopir/Traversal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly::gpu {
namespace {

/// The work of one block.
class BlockProduct {
public:
  BlockProduct(BlockBuilder &B, const Contract &K, const Expr &Thread,
               const Expr &FirstRow, const Expr &FirstColumn)
      : B(B), K(K), Rows(B, K, K.Rows, Thread, FirstRow),
        Columns(B, K, K.Columns, Thread, FirstColumn),
        Element(K.Update[K.Accumulators[0]].T.Element),
        Sums(allocate(B, "sums", Element,
                      int64_t(K.Rows.Width) * K.Columns.Width,
                      Allocate::Space::Registers)),
        Steps{0, tileCount(K.Reduction, 1) - 1} {}

  void run() {
    Expr HasWork = narrowSteps();
    B.when(HasWork && atLeast(Steps.count(), 1), [&] {
      moveSums(/*IsLoad=*/true);
      // The first round only fetches.
      B.loop("step", {Steps.Min - K.BlockDepth, Steps.Max}, K.BlockDepth,
             [&](const Expr &Step) { addRound(Step); });
      moveSums(/*IsLoad=*/false);
    });
  }

private:
  /// The highest or lowest value of \p Face in the tile, for any one step.
  Expr extremeOf(Expr Face, bool IsUpper) const {
    for (const SharedPanels *Own : {&Rows, &Columns})
      Face = boundOf(Face, Own->Side.Axes.back().Counter, Own->range(), IsUpper)
                 .value_or(IsUpper ? 0 : -1);
    return Face;
  }

  /// Leaves out the steps that a triangle does not have in this tile. Returns
  /// whether it has any of the tile.
  Expr narrowSteps() {
    const Contract::Axis &Axis = K.Reduction.back();
    Expr HasWork = 1;
    for (const Expr &Face : K.Faces) {
      Expr Highest = extremeOf(Face, /*IsUpper=*/true);
      Expr Slope = Highest.slope(numberOf(Axis.Counter)).value_or(0);
      Expr AtFirst = Highest.substitute(numberOf(Axis.Counter), Axis.Range.Min);
      if (Slope.is(1))
        Steps.Min = maximum(Steps.Min, AtFirst * -1);
      else if (Slope.is(-1))
        Steps.Max = minimum(Steps.Max, AtFirst);
      else
        HasWork = HasWork && atLeast(AtFirst, 0);
    }
    Steps = {B.let("first_step", Steps.Min), B.let("last_step", Steps.Max)};
    return HasWork;
  }

  Address sumOf(unsigned Row, unsigned Column) const {
    return {Sums, {Row * K.Columns.Width + Column}};
  }

  static Expr allHold(ArrayRef<Expr> Faces) {
    Expr All = 1;
    for (const Expr &Face : Faces)
      All = All && atLeast(Face, 0);
    return All;
  }

  /// The coordinates of the thread's elements along one side.
  std::vector<Coordinates> locate(const SharedPanels &Own) {
    std::vector<Coordinates> All;
    All.reserve(Own.Side.Width);
    for (unsigned Number = 0; Number < Own.Side.Width; ++Number)
      All.push_back(seekTile(B, {}, Own.Side.Axes, 1, Own.placeOf(Number)));
    return All;
  }

  /// A branch for each row keeps the conditions of all elements from living in
  /// registers throughout.
  void moveSums(bool IsLoad) {
    std::vector<Coordinates> Down = locate(Rows), Across = locate(Columns);
    for (unsigned Row = 0; Row < Down.size(); ++Row) {
      Promotion Padding;
      for (unsigned Column = 0; Column < Across.size(); ++Column)
        Padding.push_back({K.Accumulators[0], sumOf(Row, Column)});
      if (IsLoad)
        B.add(clearPlaces(K.Update, Padding));
      B.when(Rows.exists(Rows.placeOf(Row)), [&] {
        for (auto [Column, At] : enumerate(Across))
          B.add(Down[Row](At(moveSum(Row, Column, IsLoad))));
      });
    }
  }

  Instance moveSum(unsigned Row, unsigned Column, bool IsLoad) const {
    Slice Move(K.Update, IsLoad ? "Start" : "Finish");
    Instr Access = IsLoad ? K.Update[K.Accumulators[0]] : K.Update.Code.back();
    Access.Predicate =
        Move.add({{},
                  Index{Columns.exists(Columns.placeOf(Column)) &&
                        allHold(K.OutputFaces)}});
    if (IsLoad) {
      Move.store(sumOf(Row, Column), Move.add(std::move(Access)));
    } else {
      Access.Operands = {Move.load(Element, sumOf(Row, Column))};
      Move.add(std::move(Access));
    }
    return Move.take();
  }

  void addRound(const Expr &Step) {
    Expr Next = Step + K.BlockDepth;
    Expr Half =
        B.let("half", modulo(floorDiv(Next - Steps.Min, K.BlockDepth), 2));
    for (const SharedPanels *Own : {&Rows, &Columns})
      Own->fetch(Next, Steps.Max);

    const Contract::Axis &Axis = K.Reduction.back();
    Expr IsWhole = atLeast(Steps.Max, Next - 1);
    for (const Expr &Face : K.Faces)
      for (const Expr &End : {Step, Next - 1})
        IsWhole = IsWhole && atLeast(extremeOf(Face, /*IsUpper=*/false)
                                         .substitute(numberOf(Axis.Counter),
                                                     Axis.Range.Min + End),
                                     0);
    auto Whole = [&] {
      for (int64_t Own = 0; Own < K.BlockDepth; ++Own)
        update(Half, Own, 1);
    };
    auto Partial = [&] {
      B.repeat("place", minimum(Steps.Max - Step + 1, K.BlockDepth),
               [&](const Expr &Own) {
                 update(
                     Half, Own,
                     allHold(K.Faces).substitute(numberOf(Axis.Counter),
                                                 Axis.Range.Min + Step + Own));
               });
    };
    B.when(atLeast(Step, Steps.Min), [&] { B.when(IsWhole, Whole, Partial); });

    for (const SharedPanels *Own : {&Rows, &Columns})
      Own->put(1 - Half);
    B.add(Barrier());
  }

  /// Takes one step with each sum for whose row and column \p Runs holds.
  void update(const Expr &Half, const Expr &Step, const Expr &Runs) {
    Rows.take(Half, Step);
    Columns.take(Half, Step);
    auto At = [](const Expr &E, const SharedPanels &Own, unsigned Number) {
      const Contract::Axis &Axis = Own.Side.Axes.back();
      return E.substitute(numberOf(Axis.Counter),
                          Axis.Range.Min + Own.placeOf(Number));
    };
    for (unsigned Row = 0; Row < K.Rows.Width; ++Row) {
      for (unsigned Column = 0; Column < K.Columns.Width; ++Column) {
        Promotion Operands = Rows.taken(Row);
        Operands.append(Columns.taken(Column));
        B.add(promote({K.Update, K.Update.Name}, Operands,
                      {{K.Accumulators[0], sumOf(Row, Column)}},
                      At(At(Runs, Rows, Row), Columns, Column)));
      }
    }
  }

  BlockBuilder &B;
  const Contract &K;
  SharedPanels Rows, Columns;
  TypeId Element;
  BufferId Sums;
  ExprRange Steps;
};

} // namespace

void stageContractions(Program &P) {
  mapKernels(P, [&](BlockBuilder &B, Kernel &K, Grid G) {
    const auto *Product =
        G.Body.size() == 1 ? G.Body[0].as<Contract>() : nullptr;
    VarId Row = P.addVariable("row"), Column = P.addVariable("column");
    if (!Product || !G.addAxis(Row, tileCount(Product->Rows.Axes, 1)) ||
        !G.addAxis(Column, tileCount(Product->Columns.Axes, 1)))
      return false;
    int64_t Height = Product->Rows.Width * ThreadsPerSide,
            Width = Product->Columns.Width * ThreadsPerSide;
    K.Threads = BlockThreads;
    K.Note = formatv("a product in tiles of {0} x {1}, through shared memory",
                     Height, Width);
    std::vector<Expr> Starts = G.tile(B, K, {Height, Width});
    B.add(Let{Row, Starts[0]});
    B.add(Let{Column, Starts[1]});
    B.when(G.isInside(), [&] {
      BlockProduct(B, *Product, exprOf(K.Thread), Starts[0], Starts[1]).run();
    });
    return true;
  });
  rewrite(P.Body, [](Stmt &S, Block &Out) {
    if (const auto *Left = S.as<Contract>())
      append_range(Out, loopsOf(*Left));
    return S.as<Contract>() != nullptr;
  });
}

} // namespace polly::gpu
