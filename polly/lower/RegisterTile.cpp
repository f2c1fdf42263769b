#include "polly/lower/RegisterTile.h"

#include "polly/loopir/Traversal.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

RegisterTile::RegisterTile(BlockBuilder &B, const Contract &K,
                           const Panels &Rows, const Panels &Columns)
    : B(B), K(K), Rows(Rows), Columns(Columns), Current(B.P.addBytes("tile")),
      Spare(B.P.addBytes("spare_tile")), Sums(B.P.addBytes("sums")),
      ElementBytes(B.P.bytesOf(store().T.Element)),
      RowBytes(K.Columns.Width * ElementBytes) {
  B.add(Allocate{Spare, K.Rows.Width * RowBytes, Allocate::Space::Stack});
  // Its unused places take part in the arithmetic, where a denormal would be
  // slow.
  B.repeat("row", K.Rows.Width, [&](const Expr &Row) {
    B.vector(K.Columns.Width, [&](const Expr &Column) {
      Slice Clear(K.Update, "Clear");
      Clear.store(element(Spare, RowBytes, Row, Column),
                  Clear.add({store().T, Zero()}));
      B.add(Clear.take());
    });
  });
}

const Address &RegisterTile::output() const { return accessOf(store())->Place; }

Expr RegisterTile::extremeOf(const Expr &Face, bool Lowest) const {
  return Columns.extremeOf(Rows.extremeOf(Face, Lowest), Lowest);
}

Expr RegisterTile::holdOnTile(ArrayRef<Expr> Faces, bool Everywhere) const {
  Expr All = 1;
  for (const Expr &Face : Faces)
    All = All && atLeast(extremeOf(Face, Everywhere), 0);
  return All;
}

/// The steps at which all of the tile, or some of it, is inside the domain.
ExprRange RegisterTile::stepsInside(const Task &Own, bool Everywhere) const {
  ExprRange Steps = Own.Steps;
  for (const Expr &Face : K.Faces) {
    int64_t Slope =
        Face.slope(numberOf(K.Reduction[0].Counter)).value_or(0).value();
    Expr AtStart = atStep(Own, 0)(extremeOf(Face, Everywhere));
    if (Slope > 0)
      Steps.Min = maximum(Steps.Min, AtStart * -1);
    else if (Slope < 0)
      Steps.Max = minimum(Steps.Max, AtStart);
  }
  return {B.let("first", Steps.Min), B.let("last", Steps.Max)};
}

Coordinates RegisterTile::atStep(const Task &Own, const Expr &Step) const {
  Coordinates At = Own.At;
  Expr Rest = Step;
  for (const Contract::Axis &Axis : reverse(K.Reduction)) {
    Expr Outer =
        &Axis == K.Reduction.data() ? 0 : floorDiv(Rest, Axis.Range.count());
    At = At.with(Axis.Counter,
                 Axis.Range.Min + Rest - Outer * Axis.Range.count());
    Rest = Outer;
  }
  return At;
}

Address RegisterTile::element(BufferId Tile, const Expr &Pitch, const Expr &Row,
                              const Expr &Column) const {
  return {Tile, {Pitch * Row + Column * ElementBytes}};
}

/// One step for the place of the tile whose sum is at \p Sum.
Instance RegisterTile::update(const Task &Own, const Expr &Step,
                              const Expr &Row, const Expr &Column,
                              const Address &Sum, const Expr &IsInside,
                              bool IsOpen) const {
  Slice Next(K.Update, K.Update.Name);
  Columns.provide(Next, Own.ColumnPanel, Step, Column);
  Rows.provide(Next, Own.RowPanel, Step, Row);
  if (IsOpen && Rows.Gate)
    Next.provide(*Rows.Gate, Next.add({{}, Index{1}}));
  ValueId Old = Next.load(store().T.Element, Sum);
  Next.provide(K.Accumulator, Old);
  ValueId New = Next.copy(store().Operands[0]);
  if (std::optional<ValueId> Runs = store().Predicate)
    New = Next.add({store().T, Select(), {Next.copy(*Runs), New, Old}});
  if (!IsInside.is(1))
    New = Next.add(
        {store().T, Select(), {Next.add({{}, Index{IsInside}}), New, Old}});
  Next.store(Sum, New);
  Instance Result = Next.take();
  Result.Counters = K.Update.Counters;
  return atStep(Own, Step)
      .ahead(Rows.counter(), Row)
      .ahead(Columns.counter(), Column)(std::move(Result));
}

void RegisterTile::copy(const Address &From, const Address &To,
                        bool OnlyChanges) {
  Slice Copy(K.Update, "Copy");
  ValueId Value = Copy.load(store().T.Element, From);
  std::optional<ValueId> Changes;
  if (OnlyChanges)
    Changes =
        Copy.add({{}, Differs(), {Value, Copy.load(store().T.Element, To)}});
  Copy.store(To, Value, Changes);
  B.add(Copy.take());
}

/// Copies the sums that exist between the output and the spare tile.
void RegisterTile::copySpare(const Task &Own, const Expr &IsWhole,
                             bool IsBack) {
  auto PlacesIn = [&](const Panels &Side) {
    return Own.At(Side.lastPlace() - exprOf(Side.counter()) + 1);
  };
  B.repeat("row", PlacesIn(Rows), [&](const Expr &Row) {
    auto Place = [&](const Expr &Column) {
      return Own.At.ahead(Rows.counter(), Row).ahead(Columns.counter(), Column);
    };
    auto CopyOne = [&](const Expr &Column) {
      Address InOutput = Place(Column)(output()),
              InSpare = element(Spare, RowBytes, Row, Column);
      // An element that a conditional store does not change must not be
      // written.
      if (IsBack)
        copy(InSpare, InOutput, store().Predicate.has_value());
      else
        copy(InOutput, InSpare);
    };
    B.when(
        IsWhole, [&] { B.vector(K.Columns.Width, CopyOne); },
        [&] {
          B.repeat("column", PlacesIn(Columns), [&](const Expr &Column) {
            Expr Exists = 1;
            for (const Expr &Face : K.OutputFaces)
              Exists = Exists && atLeast(Face, 0);
            B.when(Place(Column)(Exists), [&] { CopyOne(Column); });
          });
        });
  });
}

/// One branch then stands for that of each row.
Expr RegisterTile::areAllOpen(const Task &Own, const Expr &Step) {
  if (!Rows.Gate)
    return 1;
  Slice Flag(K.Update, "Flag");
  Flag.load(Boolean, Rows.allOpen(Own.RowPanel, Step));
  Instance Test = Flag.take();
  VarId Open = B.P.addVariable("open");
  Test.Defines = Open;
  B.add(std::move(Test));
  return equal(exprOf(Open), 1);
}

void RegisterTile::addWholeSteps(const Task &Own, const ExprRange &Steps,
                                 const Expr &Pitch) {
  auto ForEachSum =
      [&](function_ref<void(const Expr &, const Expr &, const Address &)>
              Body) {
        B.jam(K.Rows.Width, [&](const Expr &Row) {
          B.jam(K.Columns.Width / K.Lanes, [&](const Expr &Number) {
            B.vector(K.Lanes, [&](const Expr &Lane) {
              Expr Column = Number * K.Lanes + Lane;
              Body(Row, Column, element(Sums, RowBytes, Row, Column));
            });
          });
        });
      };
  auto MoveSums = [&](bool IsBack) {
    auto Move = [&](bool InOutput) {
      ForEachSum([&](const Expr &Row, const Expr &Column, const Address &Sum) {
        Address Place = InOutput
                            ? Own.At.ahead(Rows.counter(), Row)
                                  .ahead(Columns.counter(), Column)(output())
                            : element(Current, Pitch, Row, Column);
        copy(IsBack ? Sum : Place, IsBack ? Place : Sum);
      });
    };
    B.when(
        IsDirect, [&] { Move(/*InOutput=*/true); },
        [&] { Move(/*InOutput=*/false); });
  };
  // A function of its own keeps register allocation quick and good, and serves
  // all kernels with the same arithmetic.
  B.add(Outline{
      "tile", B.collect([&] {
        B.add(Allocate{Sums, K.Rows.Width * RowBytes, Allocate::Space::Stack});
        MoveSums(/*IsBack=*/false);
        // The next tile is to the right, and its sums are the first thing it
        // needs.
        B.jam(K.Rows.Width, [&](const Expr &Row) {
          Slice Hint(K.Update, "Prefetch");
          Hint.add({{},
                    Prefetch{element(Current, Pitch, Row,
                                     int64_t(2) * K.Columns.Width)}});
          B.add(Hint.take());
        });
        B.loop(
            B.P.Variables[numberOf(K.Reduction.back().Counter)], Steps, 1,
            [&](const Expr &Step) {
              auto Update = [&](bool IsOpen) {
                ForEachSum([&](const Expr &Row, const Expr &Column,
                               const Address &Sum) {
                  B.add(update(Own, Step, Row, Column, Sum, 1, IsOpen));
                });
              };
              B.when(
                  areAllOpen(Own, Step), [&] { Update(true); },
                  [&] { Update(false); });
            },
            Rows.Gate ? LoopHint::Final : LoopHint::UnrollByFour);
        MoveSums(/*IsBack=*/true);
      })});
}

void RegisterTile::addSteps(const Task &Own, const ExprRange &Steps,
                            const Expr &Pitch) {
  Expr IsInside = 1;
  for (const Expr &Face : K.Faces)
    if (Face.uses(numberOf(K.Reduction[0].Counter)))
      IsInside = IsInside && atLeast(Face, 0);
  if (IsInside.is(1))
    return addWholeSteps(Own, Steps, Pitch);

  ExprRange Whole = stepsInside(Own, /*Everywhere=*/true);
  Whole.Min = B.let("begin", minimum(Whole.Min, Steps.Max + 1));
  Whole.Max = B.let("end", maximum(Whole.Max, Whole.Min - 1));
  // Masked steps come before and after those that the whole tile takes.
  B.repeat("side", 2, [&](const Expr &Side) {
    Expr IsBefore = equal(Side, 0);
    ExprRange Border{select(IsBefore, Steps.Min, Whole.Max + 1),
                     select(IsBefore, Whole.Min - 1, Steps.Max)};
    B.loop("border", Border, 1, [&](const Expr &Step) {
      B.repeat("row", K.Rows.Width, [&](const Expr &Row) {
        B.vector(K.Columns.Width, [&](const Expr &Column) {
          B.add(update(Own, Step, Row, Column,
                       element(Current, Pitch, Row, Column), IsInside));
        });
      });
    });
    B.when(IsBefore && atLeast(Whole.Max, Whole.Min),
           [&] { addWholeSteps(Own, Whole, Pitch); });
  });
}

void RegisterTile::add(const Task &Own) {
  ExprRange Steps = stepsInside(Own, /*Everywhere=*/false);
  Expr HasWork = Own.At(holdOnTile(K.OutputFaces, /*Everywhere=*/false));
  B.when(K.Faces.empty() ? 1 : atLeast(Steps.Max, Steps.Min) && HasWork, [&] {
    Expr Offset = B.P.offsetOf(output());
    auto SelectsRow = [&](const Panels &Side) {
      return B.P[output().Buffer].K == Buffer::Kind::Rows &&
             output().Subscripts[0].uses(numberOf(Side.counter()));
    };
    bool IsContiguous =
        !SelectsRow(Columns) && !store().Predicate &&
        Offset.slope(numberOf(Columns.counter())) == Expr(ElementBytes);
    std::optional<Expr> OutputPitch = Offset.slope(numberOf(Rows.counter()));
    bool HasPitch = OutputPitch && !SelectsRow(Rows);
    Expr IsWhole = B.let(
        "is_whole", Own.At(Expr(IsContiguous) && Rows.isComplete() &&
                           Columns.isComplete() &&
                           holdOnTile(K.OutputFaces, /*Everywhere=*/true)));
    Expr IsInPlace = HasPitch ? IsWhole : 0;
    IsDirect = !HasPitch && K.Faces.empty() ? IsWhole : 0;
    Expr Pitch = B.let(
        "pitch", select(IsInPlace, Own.At(OutputPitch.value_or(0)), RowBytes));
    B.add(View{Current, IsInPlace, Own.At(output()), {Spare, {0}}});
    auto CopySpare = [&](bool IsBack) {
      B.when(!(IsInPlace || IsDirect), [&] {
        copySpare(Own, HasPitch || K.Faces.empty() ? 0 : IsWhole, IsBack);
      });
    };
    CopySpare(/*IsBack=*/false);
    addSteps(Own, Steps, Pitch);
    CopySpare(/*IsBack=*/true);
  });
}

} // namespace polly
