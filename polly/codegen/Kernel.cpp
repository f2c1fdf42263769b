#include "polly/codegen/Kernel.h"

#include "polly/codegen/Operations.h"
#include "polly/codegen/Threads.h"
#include "polly/codegen/Tile.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Transforms/Utils/FunctionComparator.h"

using namespace llvm;

namespace polly {
namespace {

/// A kernel does many instances in a cycle, so a team needs more of them.
constexpr int64_t LeastSharedWork = 1 << 20;

constexpr int64_t StepsAtATime = 8;

/// The tiles of one side that a thread takes: Count, from First on, every Step.
struct Share {
  Value *First, *Step, *Count;
};

/// For each block of rows and of reduction steps, the rows are packed once. For
/// each block of columns, the columns are packed, and all tiles run row by row.
class BlockedProduct {
public:
  BlockedProduct(Emitter &E, const Code &Call, Closure Tile)
      : E(E), B(E.B), Call(Call), K(Call.Product), Tile(std::move(Tile)),
        Rows(E, Call, true), Columns(E, Call, false),
        Output(
            Call.Body.Addresses[Call.Body.Operations[K.Blocks.Store].Source]),
        Sum(E.IR.Types[Call.Body.Operations[K.Blocks.Store].Type]) {}

  void run(Value *Thread, Value *Team) {
    Value *RowTiles = countOf(K.Rows, Rows.Width),
          *ColumnTiles = countOf(K.Columns, Columns.Width);
    Share OwnRows{B.integer(0), B.integer(1), RowTiles};
    Share OwnColumns{B.integer(0), B.integer(1), ColumnTiles};
    if (Team) {
      // Each thread packs all of the side that is not shared out. Taking turns
      // evens out a triangle.
      Value *ByRows = B.CreateICmpSGE(B.CreateShl(RowTiles, 1), ColumnTiles);
      auto Divide = [&](Share &Own, Value *IsShared) {
        Own.First = B.CreateSelect(IsShared, Thread, B.integer(0));
        Own.Step = B.CreateSelect(IsShared, Team, B.integer(1));
        Own.Count = B.ceilDiv(
            B.max(B.CreateSub(Own.Count, Own.First), B.integer(0)), Own.Step);
      };
      Divide(OwnRows, ByRows);
      Divide(OwnColumns, B.CreateNot(ByRows));
    }
    Outputs = B.local(B.getPtrTy(), Rows.Width);
    Scratch = B.local(Sum, Rows.Width * Columns.Width);
    Scratch->setAlignment(Align(BufferAlignment));
    B.CreateMemSet(Scratch, B.getInt8(0),
                   B.module().getDataLayout().getTypeAllocSize(
                       Scratch->getAllocatedType()),
                   Scratch->getAlign());

    Value *Depth = countOf(K.Reduction, 1);
    Value *ColumnBytes = B.CreateMul(
        B.CreateMul(B.min(Depth, B.integer(K.Blocks.BlockDepth)),
                    B.min(OwnColumns.Count, B.integer(Columns.BlockTiles))),
        B.integer(Columns.StepBytes));
    RowPanels = B.CreatePtrAdd(E.Packed, ColumnBytes);
    KeepsRows =
        B.CreateICmpSGT(OwnColumns.Count, B.integer(Columns.BlockTiles));
    forEachBlock("rows", OwnRows.Count, Rows.BlockTiles,
                 [&](Value *FirstRow, Value *RowCount) {
                   forEachBlock(
                       "depth", Depth, K.Blocks.BlockDepth,
                       [&](Value *First, Value *Count) {
                         FirstStep = First;
                         Steps = Count;
                         forEachBlock(
                             "columns", OwnColumns.Count, Columns.BlockTiles,
                             [&](Value *FirstColumn, Value *ColumnCount) {
                               emitBlock(
                                   part(OwnRows, FirstRow, RowCount),
                                   part(OwnColumns, FirstColumn, ColumnCount),
                                   B.CreateIsNull(FirstColumn));
                             });
                       });
                 });
  }

private:
  Value *&variable(const Kernel::Axis &Axis) {
    return E.Variables[Axis.Variable];
  }

  /// Of the last axis in tiles of \p Width, and of the others in points.
  static Expr extentOf(ArrayRef<Kernel::Axis> Axes, unsigned Number,
                       unsigned Width) {
    Expr Count = Axes[Number].Range.count();
    return Number + 1 == Axes.size() ? floorDiv(Count + (Width - 1), Width)
                                     : Count;
  }

  Value *countOf(ArrayRef<Kernel::Axis> Axes, unsigned Width) {
    Expr Count = 1;
    for (unsigned Number = 0; Number < Axes.size(); ++Number)
      Count = Count * extentOf(Axes, Number, Width);
    return E.integer(Count);
  }

  /// Sets the variables of \p Axes to the start of tile \p Index.
  void seek(ArrayRef<Kernel::Axis> Axes, unsigned Width, Value *Index) {
    for (unsigned Number = Axes.size(); Number-- > 0;) {
      Value *Place = Index;
      if (Number > 0) {
        Value *Extent = E.integer(extentOf(Axes, Number, Width));
        Place = B.CreateURem(Index, Extent);
        Index = B.CreateUDiv(Index, Extent);
      }
      if (Number + 1 == Axes.size())
        Place = B.CreateMul(Place, B.integer(Width));
      variable(Axes[Number]) =
          B.CreateAdd(E.integer(Axes[Number].Range.Min), Place);
    }
  }

  Share part(const Share &Whole, Value *First, Value *Count) {
    return {B.CreateAdd(Whole.First, B.CreateMul(First, Whole.Step)),
            Whole.Step, Count};
  }

  /// Blocks are of equal size, so that the last is not a sliver.
  void forEachBlock(StringRef Name, Value *Count, int64_t Most,
                    function_ref<void(Value *, Value *)> Body) {
    Value *AtLeastOne = B.max(Count, B.integer(1));
    Value *Size = B.ceilDiv(AtLeastOne, B.ceilDiv(AtLeastOne, B.integer(Most)));
    B.loop(Name, B.integer(0), B.CreateSub(Count, B.integer(1)), Size,
           [&](Value *First) {
             Body(First, B.min(Size, B.CreateSub(Count, First)));
           });
  }

  void forEachTile(const Side &Of, const Share &Tiles,
                   function_ref<void(Value *)> Body) {
    Value *Panels = &Of == &Rows ? RowPanels : E.Packed;
    B.repeat(&Of == &Rows ? "row" : "column", Tiles.Count, [&](Value *Number) {
      seek(Of.Axes, Of.Width,
           B.CreateAdd(Tiles.First, B.CreateMul(Number, Tiles.Step)));
      if (&Of == &Rows)
        Number = B.CreateSelect(KeepsRows, Number, B.integer(0));
      Body(stepIn(Of, Panels, B.CreateMul(Number, Steps)));
    });
  }

  Value *stepIn(const Side &Of, Value *Panel, Value *Step) {
    return B.CreatePtrAdd(Panel, B.CreateMul(Step, B.integer(Of.StepBytes)));
  }

  static bool isAdjacent(const Address &A, const Kernel::Axis &Along) {
    std::optional<Expr> Stride = A.Offset.slope(Along.Variable);
    return Stride && Stride->isConstant() && Stride->value() != 0 &&
           std::abs(Stride->value()) <= 8;
  }

  /// Whether \p A walks through a matrix that is packed for \p Of.
  bool isPackedFor(const Side &Of, const Address &A) const {
    auto Uses = [&](const Kernel::Axis &Axis) {
      return A.Offset.uses(Axis.Variable) || A.TableOffset.uses(Axis.Variable);
    };
    return Uses(Of.Axes.back()) && Uses(K.Reduction.back());
  }

  bool areColumnsAdjacent() const {
    return any_of(Call.Body.Addresses, [&](const Address &A) {
      return isPackedFor(Columns, A) && isAdjacent(A, K.Columns.back());
    });
  }

  /// Packing reads runs that are too short for the processor's own prefetcher.
  void prefetchOperands(const Side &Of, Value *Step) {
    for (const Address &A : Call.Body.Addresses) {
      if (!isPackedFor(Of, A) || K.Reduction.size() > 1 ||
          E.S.Arrays[A.Array].K == Array::Kind::Rows)
        continue;
      // A later step of this tile, or each row of the next tile in turn.
      bool IsAcross = isAdjacent(A, Of.Axes.back());
      Value *Ahead =
          IsAcross ? B.integer(StepsAtATime)
                   : B.CreateAdd(B.CreateAnd(Step, PowerOf2Ceil(Of.Width) - 1),
                                 B.integer(Of.Width));
      Value *&Moved = variable(IsAcross ? K.Reduction[0] : Of.Axes.back());
      SaveAndRestore Later(Moved, B.CreateAdd(Moved, Ahead));
      B.prefetch(E.pointerTo(A));
    }
  }

  void emitBlock(const Share &RowTiles, const Share &ColumnTiles,
                 Value *IsFirst) {
    auto PackColumns = [&](Value *First, Value *Count) {
      forEachTile(Columns, ColumnTiles,
                  [&](Value *Panel) { pack(Columns, Panel, First, Count); });
    };
    // Memory is read along its rows, a few at a time.
    if (K.Reduction.size() == 1 && areColumnsAdjacent())
      forEachBlock("pack", Steps, StepsAtATime, PackColumns);
    else
      PackColumns(B.integer(0), Steps);
    forEachTile(Rows, RowTiles, [&](Value *RowPanel) {
      B.ifThen(IsFirst, [&] { pack(Rows, RowPanel, B.integer(0), Steps); });
      forEachTile(Columns, ColumnTiles,
                  [&](Value *ColumnPanel) { emitTile(RowPanel, ColumnPanel); });
    });
  }

  /// The last place of the current tile of \p Of that is inside the box.
  static Expr lastOf(const Side &Of) {
    const Kernel::Axis &Axis = Of.Axes.back();
    return minimum(Expr::variable(Axis.Variable) + (Of.Width - 1),
                   Axis.Range.Max);
  }

  static Expr isComplete(const Side &Of) {
    const Kernel::Axis &Axis = Of.Axes.back();
    return atLeast(Axis.Range.Max,
                   Expr::variable(Axis.Variable) + (Of.Width - 1));
  }

  Value *placesIn(const Side &Of) {
    return E.integer(lastOf(Of) - Expr::variable(Of.Axes.back().Variable) + 1);
  }

  /// The lowest or highest value of \p Face on the current tiles.
  Expr extremeOf(Expr Face, bool Lowest) const {
    for (const Side *Of : {&Rows, &Columns}) {
      unsigned Variable = Of->Axes.back().Variable;
      if ((Face.slope(Variable).value_or(0).value() < 0) == Lowest)
        Face = Face.substitute(Variable, lastOf(*Of));
    }
    return Face;
  }

  Expr holdOnTile(ArrayRef<Expr> Faces, bool Everywhere) const {
    Expr All = 1;
    for (const Expr &Face : Faces)
      All = All && atLeast(extremeOf(Face, Everywhere), 0);
    return All;
  }

  /// Runs \p Body for each place of the current tile that \p Faces admit.
  void forEachPlace(const Side &Of, ArrayRef<Expr> Faces,
                    function_ref<void(Value *)> Body) {
    Value *&Variable = variable(Of.Axes.back());
    Value *First = Variable;
    Expr IsInside = 1;
    for (const Expr &Face : Faces)
      IsInside = IsInside && atLeast(Face, 0);
    B.repeat("place", placesIn(Of), [&](Value *Place) {
      Variable = B.CreateAdd(First, Place);
      B.ifThen(E.condition(IsInside), [&] { Body(Place); });
    });
    Variable = First;
  }

  /// Runs \p Body for some steps of the block, with the reduction variables
  /// set.
  void forEachStep(Value *First, Value *Count,
                   function_ref<void(Value *)> Body) {
    seek(K.Reduction, 1, B.CreateAdd(FirstStep, First));
    SmallVector<Value *, 4> Counters;
    for (const Kernel::Axis &Axis : K.Reduction) {
      Counters.push_back(B.local(B.getInt64Ty()));
      B.CreateStore(variable(Axis), Counters.back());
    }
    B.repeat("step", Count, [&](Value *Step) {
      Value *Carry = B.getTrue();
      for (unsigned Number = Counters.size(); Number-- > 0;) {
        const Kernel::Axis &Axis = K.Reduction[Number];
        variable(Axis) = B.CreateLoad(B.getInt64Ty(), Counters[Number]);
        Value *Next =
            B.CreateAdd(variable(Axis), B.CreateZExt(Carry, B.getInt64Ty()));
        if (Number > 0) {
          Carry = B.CreateICmpSGT(Next, E.integer(Axis.Range.Max));
          Next = B.CreateSelect(Carry, E.integer(Axis.Range.Min), Next);
        }
        B.CreateStore(Next, Counters[Number]);
      }
      Body(B.CreateAdd(First, Step));
    });
  }

  /// Places outside the domain get zeros. No sum that is kept depends on them.
  void pack(const Side &Of, Value *Panel, Value *First, Value *Count) {
    forEachStep(First, Count, [&](Value *Step) {
      prefetchOperands(Of, Step);
      Value *Start = stepIn(Of, Panel, Step);
      auto Store = [&](Value *Place, VectorShape Shape) {
        OperationEmitter Operands(E, Call.Body, std::move(Shape));
        SmallVector<Value *, 2> Values;
        for (unsigned Operand : Of.Operands)
          Values.push_back(Operands.vectorOf(Operand));
        for (auto [Number, V] : enumerate(Values))
          B.CreateAlignedStore(V, Of.pointerTo(E, Start, Number, Place),
                               Align(1));
      };
      B.ifThen(
          E.condition(isComplete(Of) && holdOnTile(Of.Faces, true)),
          [&] {
            Store(B.integer(0),
                  Of.Width > 1
                      ? VectorShape{{Of.Axes.back().Variable}, Of.Width}
                      : VectorShape());
          },
          [&] {
            B.CreateMemSet(Start, B.getInt8(0), Of.StepBytes, Align(1));
            B.ifThen(E.condition(holdOnTile(Of.Faces, false)), [&] {
              forEachPlace(Of, Of.Faces,
                           [&](Value *Place) { Store(Place, {}); });
            });
          });
    });
  }

  /// The steps of the block at which some, or all, of the tile is inside.
  std::pair<Value *, Value *> stepsInside(bool Everywhere) {
    Value *First = B.integer(0), *Last = B.CreateSub(Steps, B.integer(1));
    const Kernel::Axis &Axis = K.Reduction[0];
    variable(Axis) = B.CreateAdd(E.integer(Axis.Range.Min), FirstStep);
    for (const Expr &Face : K.Faces) {
      int64_t Slope = Face.slope(Axis.Variable).value_or(0).value();
      if (Slope > 0)
        First = B.max(First, E.integer(extremeOf(Face, Everywhere) * -1));
      else if (Slope < 0)
        Last = B.min(Last, E.integer(extremeOf(Face, Everywhere)));
    }
    return {First, Last};
  }

  void emitMaskedSteps(Value *RowPanel, Value *ColumnPanel, Value *First,
                       Value *Last) {
    Value *&Row = variable(K.Rows[0]), *&Reduction = variable(K.Reduction[0]);
    Value *FirstRow = Row, *Start = Reduction;
    B.loop("border", First, Last, B.integer(1), [&](Value *Step) {
      Reduction = B.CreateAdd(Start, Step);
      B.repeat("row", B.integer(Rows.Width), [&](Value *Place) {
        Row = B.CreateAdd(FirstRow, Place);
        OperationEmitter Lanes(E, Call.Body,
                               {{K.Columns[0].Variable}, Columns.Width});
        Value *Mask = nullptr;
        for (const Expr &Face : K.Faces) {
          if (!Face.uses(K.Reduction[0].Variable))
            continue;
          Value *Inside = B.CreateIsNotNeg(Lanes.lanesOf(Face, B.getInt64Ty()));
          if (!Inside->getType()->isVectorTy() && Columns.Width > 1)
            Inside = B.CreateVectorSplat(Columns.Width, Inside);
          Mask = Mask ? B.CreateAnd(Mask, Inside) : Inside;
        }
        emitMaskedRow(E, Call,
                      B.CreateLoad(B.getPtrTy(),
                                   B.CreateGEP(B.getPtrTy(), Outputs, Place)),
                      stepIn(Rows, RowPanel, Step),
                      stepIn(Columns, ColumnPanel, Step), Place, Mask);
      });
    });
    Row = FirstRow;
    Reduction = Start;
  }

  void emitSteps(Value *RowPanel, Value *ColumnPanel, Value *First,
                 Value *Last) {
    if (none_of(K.Faces, [&](const Expr &Face) {
          return Face.uses(K.Reduction[0].Variable);
        })) {
      B.call(Tile, {Outputs, RowPanel, ColumnPanel, Steps});
      return;
    }
    Value *One = B.integer(1);
    auto [AllFirst, AllLast] = stepsInside(true);
    Value *Begin = B.min(AllFirst, B.CreateAdd(Last, One));
    Value *End = B.max(B.CreateAdd(AllLast, One), Begin);
    // Masked steps come before and after those that the whole tile takes.
    B.repeat("side", B.integer(2), [&](Value *Side) {
      Value *IsBefore = B.CreateIsNull(Side);
      emitMaskedSteps(RowPanel, ColumnPanel,
                      B.CreateSelect(IsBefore, First, End),
                      B.CreateSelect(IsBefore, B.CreateSub(Begin, One), Last));
      B.ifThen(B.CreateAnd(IsBefore, B.CreateICmpSLT(Begin, End)), [&] {
        B.call(Tile,
               {Outputs, stepIn(Rows, RowPanel, Begin),
                stepIn(Columns, ColumnPanel, Begin), B.CreateSub(End, Begin)});
      });
    });
  }

  /// If so, an element that does not change must not be written.
  bool isConditional() const {
    return Call.Body.Operations[K.Blocks.Store].Predicate != NoIndex;
  }

  /// Copies the sums that exist between memory and the scratch tile.
  void copyEdge(bool IsBack) {
    forEachPlace(Rows, {}, [&](Value *Row) {
      forEachPlace(Columns, K.OutputFaces, [&](Value *Column) {
        Value *From = E.pointerTo(Output);
        Value *To = B.CreateGEP(
            Sum, Scratch,
            B.CreateAdd(B.CreateMul(Row, B.integer(Columns.Width)), Column));
        if (IsBack)
          std::swap(From, To);
        Type *Bits = B.getIntNTy(Sum->getPrimitiveSizeInBits());
        Value *Copied = B.CreateAlignedLoad(Bits, From, Align(1));
        Value *MustStore = B.getTrue();
        if (IsBack && isConditional())
          MustStore =
              B.CreateICmpNE(Copied, B.CreateAlignedLoad(Bits, To, Align(1)));
        B.ifThen(MustStore,
                 [&] { B.CreateAlignedStore(Copied, To, Align(1)); });
      });
    });
  }

  void emitTile(Value *RowPanel, Value *ColumnPanel) {
    std::pair<Value *, Value *> Inside = stepsInside(false);
    Value *HasWork = B.CreateAnd(B.CreateICmpSLE(Inside.first, Inside.second),
                                 E.condition(holdOnTile(K.OutputFaces, false)));
    B.ifThen(HasWork, [&] {
      unsigned Column = K.Columns.back().Variable;
      bool IsContiguous = !Output.TableOffset.uses(Column) &&
                          Output.Offset.slope(Column) ==
                              Expr(Sum->getPrimitiveSizeInBits() / 8);
      Value *IsWhole = E.condition(Expr(IsContiguous && !isConditional()) &&
                                   isComplete(Rows) && isComplete(Columns) &&
                                   holdOnTile(K.OutputFaces, true));
      auto PointAt = [&](function_ref<Value *(int64_t)> RowStart) {
        for (unsigned Row = 0; Row < Rows.Width; ++Row)
          B.CreateStore(RowStart(Row),
                        B.CreateConstGEP1_64(B.getPtrTy(), Outputs, Row));
      };
      B.ifThen(
          IsWhole,
          [&] {
            Value *&Variable = variable(K.Rows.back());
            Value *First = Variable;
            PointAt([&](int64_t Row) {
              Variable = B.CreateAdd(First, B.integer(Row));
              return E.pointerTo(Output);
            });
            Variable = First;
          },
          [&] {
            PointAt([&](int64_t Row) {
              return B.CreateConstGEP1_64(Sum, Scratch, Row * Columns.Width);
            });
            copyEdge(/*IsBack=*/false);
          });
      emitSteps(RowPanel, ColumnPanel, Inside.first, Inside.second);
      B.ifThen(B.CreateNot(IsWhole), [&] { copyEdge(/*IsBack=*/true); });
    });
  }

  Emitter &E;
  Builder &B;
  const Code &Call;
  const Kernel &K;
  Closure Tile;
  Side Rows, Columns;
  const Address &Output;
  Type *Sum;

  /// The pointers to the rows of the current tile, and the tile for edges.
  AllocaInst *Outputs = nullptr, *Scratch = nullptr;
  /// The panels of columns come first in the packing space.
  Value *RowPanels = nullptr;
  /// With one block of columns, each panel of rows can replace the last.
  Value *KeepsRows = nullptr;
  /// The current block of the reduction.
  Value *FirstStep = nullptr, *Steps = nullptr;
};

} // namespace

Closure KernelEmitter::tileFor(const Code &Call) {
  Closure Tile = outlineTile(E, Call);
  if (!Tile.Captured.empty())
    return Tile;
  for (Function *Earlier : Tiles) {
    GlobalNumberState Numbers;
    if (FunctionComparator(Earlier, Tile.Callee, &Numbers).compare() == 0) {
      E.B.Functions.pop_back();
      Tile.Callee->eraseFromParent();
      return {Earlier, {}};
    }
  }
  Tiles.push_back(Tile.Callee);
  return Tile;
}

void KernelEmitter::emit(const Code &Call) {
  BlockedProduct Product(E, Call, tileFor(Call));
  if (Call.IsParallel)
    return emitTeam(
        E, Call.Work, LeastSharedWork,
        [&](Value *Thread, Value *Team) { Product.run(Thread, Team); });
  // A function of its own keeps register allocation quick and good.
  E.B.call(E.B.outline("kernel", E.B.getVoidTy(), {}, [&](ArrayRef<Value *>) {
    Product.run(nullptr, nullptr);
    E.B.CreateRetVoid();
  }));
}

} // namespace polly
