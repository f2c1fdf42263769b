#include "polly/codegen/Tile.h"

#include "polly/codegen/Operations.h"

using namespace llvm;

namespace polly {

Side::Side(const Emitter &E, const Code &Call, bool IsRows)
    : Axes(IsRows ? Call.Product.Rows : Call.Product.Columns),
      Operands(IsRows ? Call.Product.Blocks.RowOperands
                      : Call.Product.Blocks.ColumnOperands),
      Faces(IsRows ? Call.Product.RowFaces : Call.Product.ColumnFaces),
      Width(IsRows ? Call.Product.Blocks.TileRows
                   : Call.Product.Blocks.tileColumns()),
      BlockTiles(IsRows ? Call.Product.Blocks.BlockRowTiles
                        : Call.Product.Blocks.BlockColumnTiles),
      StepBytes(panelStepBytes(E.S, Call.Body.Operations, Operands, Width)) {
  for (unsigned Number : Operands)
    Types.push_back(E.IR.Types[Call.Body.Operations[Number].Type]);
}

Value *Side::pointerTo(Emitter &E, Value *Step, unsigned Operand,
                       Value *Place) const {
  for (Type *Earlier : ArrayRef(Types).take_front(Operand))
    Step = E.B.CreateConstGEP1_64(Earlier, Step, Width);
  return E.B.CreateGEP(Types[Operand], Step, Place);
}

namespace {

using Operands = SmallVector<Value *, 2>;

Type *vectorOf(Type *T, unsigned Lanes) {
  return Lanes == 1 ? T : FixedVectorType::get(T, Lanes);
}

Operands loadOperands(Emitter &E, const Side &From, Value *Step, Value *Place,
                      unsigned Lanes) {
  Operands Loaded;
  for (auto [Number, T] : enumerate(From.Types))
    Loaded.push_back(E.B.CreateAlignedLoad(
        vectorOf(T, Lanes), From.pointerTo(E, Step, Number, Place), Align(1)));
  return Loaded;
}

/// The next value of a vector of sums.
Value *update(Emitter &E, const Code &Call, unsigned Lanes, Value *Sums,
              ArrayRef<Value *> OfRow, ArrayRef<Value *> OfColumns) {
  const Contraction &C = Call.Product.Blocks;
  OperationEmitter Step(E, Call.Body, {{}, Lanes});
  Step.provide(C.Accumulator, Sums);
  for (auto [Number, V] : zip(C.RowOperands, OfRow))
    Step.provide(Number, V);
  for (auto [Number, V] : zip(C.ColumnOperands, OfColumns))
    Step.provide(Number, V);
  const Operation &Store = Call.Body.Operations[C.Store];
  Value *Next = Step.vectorOf(Store.Operands[0]);
  return Store.Predicate == NoIndex
             ? Next
             : E.B.CreateSelect(Step.valueOf(Store.Predicate), Next, Sums);
}

Type *sumType(const Emitter &E, const Code &Call) {
  return E.IR.Types[Call.Body.Operations[Call.Product.Blocks.Store].Type];
}

} // namespace

Closure outlineTile(Emitter &E, const Code &Call) {
  Builder &B = E.B;
  const Contraction &C = Call.Product.Blocks;
  Side Rows(E, Call, true), Columns(E, Call, false);
  Type *Pointer = B.getPtrTy(), *Sums = vectorOf(sumType(E, Call), C.Lanes);
  return B.outline(
      "tile", B.getVoidTy(), {Pointer, Pointer, Pointer, B.getInt64Ty()},
      [&](ArrayRef<Value *> Arguments) {
        auto ForEachVector = [&](function_ref<void(unsigned, Value *)> Visit) {
          for (unsigned Row = 0; Row < C.TileRows; ++Row) {
            Value *Output = B.CreateLoad(
                Pointer, B.CreateConstGEP1_64(Pointer, Arguments[0], Row));
            for (unsigned Vector = 0; Vector < C.TileVectors; ++Vector)
              Visit(Row * C.TileVectors + Vector,
                    B.CreateConstGEP1_64(Sums, Output, Vector));
          }
        };
        SmallVector<Value *, 32> Registers;
        ForEachVector([&](unsigned Number, Value *Output) {
          Registers.push_back(B.local(Sums));
          B.CreateStore(B.CreateAlignedLoad(Sums, Output, Align(1)),
                        Registers.back());
          // The next tile is to the right, and its sums are the first thing it
          // needs.
          if ((Number + 1) % C.TileVectors == 0)
            B.prefetch(B.CreateConstGEP1_64(Sums, Output, C.TileVectors + 1));
        });
        B.repeat(
            "step", Arguments[3],
            [&](Value *Step) {
              Value *RowStep = B.CreatePtrAdd(
                  Arguments[1], B.CreateMul(Step, B.integer(Rows.StepBytes)));
              Value *ColumnStep = B.CreatePtrAdd(
                  Arguments[2],
                  B.CreateMul(Step, B.integer(Columns.StepBytes)));
              SmallVector<Operands, 4> OfColumns;
              for (int64_t Vector = 0; Vector < C.TileVectors; ++Vector)
                OfColumns.push_back(loadOperands(E, Columns, ColumnStep,
                                                 B.integer(Vector * C.Lanes),
                                                 C.Lanes));
              for (unsigned Row = 0; Row < C.TileRows; ++Row) {
                Operands OfRow =
                    loadOperands(E, Rows, RowStep, B.integer(Row), 1);
                for (unsigned Vector = 0; Vector < C.TileVectors; ++Vector) {
                  Value *Register = Registers[Row * C.TileVectors + Vector];
                  B.CreateStore(update(E, Call, C.Lanes,
                                       B.CreateLoad(Sums, Register), OfRow,
                                       OfColumns[Vector]),
                                Register);
                }
              }
            },
            LoopFreedom::UnrollByFour);
        ForEachVector([&](unsigned Number, Value *Output) {
          B.CreateAlignedStore(B.CreateLoad(Sums, Registers[Number]), Output,
                               Align(1));
        });
        B.CreateRetVoid();
      });
}

void emitMaskedRow(Emitter &E, const Code &Call, Value *Output, Value *RowStep,
                   Value *ColumnStep, Value *Row, Value *Mask) {
  Builder &B = E.B;
  unsigned Lanes = Call.Product.Blocks.tileColumns();
  Value *Old =
      B.CreateAlignedLoad(vectorOf(sumType(E, Call), Lanes), Output, Align(1));
  Operands OfRow = loadOperands(E, Side(E, Call, true), RowStep, Row, 1);
  Operands OfColumns =
      loadOperands(E, Side(E, Call, false), ColumnStep, B.integer(0), Lanes);
  Value *New = update(E, Call, Lanes, Old, OfRow, OfColumns);
  B.CreateAlignedStore(B.CreateSelect(Mask, New, Old), Output, Align(1));
}

} // namespace polly
