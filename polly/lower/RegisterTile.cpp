#include "polly/lower/RegisterTile.h"

#include "polly/loopir/Traversal.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

RegisterTile::RegisterTile(BlockBuilder &B, const Contract &K,
                           const Panels &Rows, const Panels &Columns)
    : B(B), K(K), Rows(Rows), Columns(Columns) {
  for (const Instr &Store : K.Update.Code) {
    if (!Store.is<loopir::Store>())
      continue;
    int64_t Bytes = B.P.bytesOf(Store.T.Element);
    Sums.push_back({K.Accumulators[Sums.size()], &Store, B.P.addBytes("tile"),
                    B.P.addBytes("spare_tile"), B.P.addBytes("sums"), Bytes,
                    K.Columns.Width * Bytes});
    const Sum &Part = Sums.back();
    B.add(Allocate{Part.Spare, K.Rows.Width * Part.RowBytes,
                   Allocate::Space::Stack});
    // Its unused places take part in the arithmetic, where a denormal would be
    // slow.
    B.repeat("row", K.Rows.Width, [&](const Expr &Row) {
      B.vector(K.Columns.Width, [&](const Expr &Column) {
        B.add(clearPlaces(K.Update,
                          {{Part.Load, Part.at(Part.Spare, Row, Column)}}));
      });
    });
  }
}

const Address &RegisterTile::Sum::output() const {
  return accessOf(*Store)->Place;
}

Address RegisterTile::Sum::at(BufferId Tile, const Expr &Row,
                              const Expr &Column) const {
  return {Tile,
          {(Tile == Current ? Pitch : RowBytes) * Row + Column * ElementBytes}};
}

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

/// One step for one place of the tile.
Instance RegisterTile::update(const Task &Own, const Expr &Step,
                              const Expr &Row, const Expr &Column,
                              function_ref<Address(const Sum &)> PlaceOf,
                              const Expr &IsInside, bool IsOpen) const {
  Slice Next(K.Update, K.Update.Name);
  Promotion Operands = Columns.operandsAt(
                Own.ColumnPanel + Step * Columns.StepBytes, Column),
            Held;
  Operands.append(Rows.operandsAt(Own.RowPanel + Step * Rows.StepBytes, Row));
  if (IsOpen && Rows.Gate)
    Next.provide(Operands.pop_back_val().Value, Next.add({{}, Index{1}}));
  for (const Sum &Part : Sums)
    Held.push_back({Part.Load, PlaceOf(Part)});
  Instance Result = promote(std::move(Next), Operands, Held, IsInside);
  Result.Counters = K.Update.Counters;
  return atStep(Own, Step)
      .ahead(Rows.counter(), Row)
      .ahead(Columns.counter(), Column)(std::move(Result));
}

void RegisterTile::copy(const Sum &Part, const Address &From, const Address &To,
                        bool OnlyChanges) {
  B.add(copyPlace(Part.Store->T, {From, 0}, {To, 0}, OnlyChanges));
}

Expr RegisterTile::placesIn(const Task &Own, const Panels &Side) const {
  return Own.At(Side.lastPlace() - exprOf(Side.counter()) + 1);
}

bool RegisterTile::hasNarrowForm() const {
  return K.Faces.empty() && K.Columns.Width > K.Lanes;
}

/// Copies the sums that exist between the output and the spare tile.
void RegisterTile::copySpare(const Task &Own, const Sum &Part, bool IsBack) {
  B.repeat("row", placesIn(Own, Rows), [&](const Expr &Row) {
    auto Place = [&](const Expr &Column) {
      return Own.At.ahead(Rows.counter(), Row).ahead(Columns.counter(), Column);
    };
    auto CopyOne = [&](const Expr &Column) {
      Address InOutput = Place(Column)(Part.output()),
              InSpare = Part.at(Part.Spare, Row, Column);
      // An element that a conditional store does not change must not be
      // written.
      if (IsBack)
        copy(Part, InSpare, InOutput, Part.Store->Predicate.has_value());
      else
        copy(Part, InOutput, InSpare);
    };
    B.when(
        Part.HasWholeRows, [&] { B.vector(K.Columns.Width, CopyOne); },
        [&] {
          B.repeat("column", placesIn(Own, Columns), [&](const Expr &Column) {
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

/// One step for a row that holds only the RowOffset.
Instance RegisterTile::sumOffsets(const Task &Own, const Expr &Step,
                                  const Expr &Column,
                                  const Address &Total) const {
  Slice Next(K.Update, "Offset");
  Next.provide(K.Rows.Operands[0],
               Next.add({Sums[0].Store->T, Index{K.RowOffset}}));
  return promote(
      std::move(Next),
      Columns.operandsAt(Own.ColumnPanel + Step * Columns.StepBytes, Column),
      Promoted{Sums[0].Load, Total}, 1);
}

/// For \p Width columns of the tile.
void RegisterTile::addWholeSteps(const Task &Own, const ExprRange &Steps,
                                 const Expr &FirstColumn, unsigned Width) {
  auto ForEachColumn = [&](function_ref<void(const Expr &)> Body) {
    B.jam(Width / K.Lanes, [&](const Expr &Number) {
      B.vector(K.Lanes, [&](const Expr &Lane) {
        Body(FirstColumn + Number * K.Lanes + Lane);
      });
    });
  };
  auto ForEachPlace = [&](function_ref<void(const Expr &, const Expr &)> Body) {
    B.jam(K.Rows.Width, [&](const Expr &Row) {
      ForEachColumn([&](const Expr &Column) { Body(Row, Column); });
    });
  };
  auto InRegisters = [&](const Sum &Part, const Expr &Row, const Expr &Column) {
    return Part.at(Part.Registers, Row, Column - FirstColumn);
  };
  // The sums of the offsets are one more row.
  auto Excess = [&](const Expr &Column) {
    return InRegisters(Sums[0], K.Rows.Width, Column);
  };
  auto MoveSums = [&](const Sum &Part, bool IsBack) {
    auto Move = [&](bool InOutput) {
      ForEachPlace([&](const Expr &Row, const Expr &Column) {
        Address Held = InRegisters(Part, Row, Column),
                Place = InOutput ? Own.At.ahead(Rows.counter(), Row)
                                       .ahead(Columns.counter(),
                                              Column)(Part.output())
                                 : Part.at(Part.Current, Row, Column);
        copy(Part, IsBack ? Held : Place, IsBack ? Place : Held);
      });
    };
    B.when(
        Part.IsDirect, [&] { Move(/*InOutput=*/true); },
        [&] { Move(/*InOutput=*/false); });
  };
  auto AddStep = [&](const Expr &Step) {
    auto Update = [&](bool IsOpen) {
      ForEachPlace([&](const Expr &Row, const Expr &Column) {
        B.add(update(
            Own, Step, Row, Column,
            [&](const Sum &Part) { return InRegisters(Part, Row, Column); }, 1,
            IsOpen));
      });
    };
    B.when(
        areAllOpen(Own, Step), [&] { Update(true); }, [&] { Update(false); });
    if (K.RowOffset)
      ForEachColumn([&](const Expr &Column) {
        B.add(sumOffsets(Own, Step, Column, Excess(Column)));
      });
  };
  auto Begin = [&](const Sum &Part) {
    B.add(Allocate{Part.Registers,
                   (K.Rows.Width + (K.RowOffset != 0)) * Part.RowBytes,
                   Allocate::Space::Stack});
    MoveSums(Part, /*IsBack=*/false);
    if (K.RowOffset)
      ForEachColumn([&](const Expr &Column) {
        B.add(clearPlaces(K.Update, {{Part.Load, Excess(Column)}}));
      });
    // The next tile is to the right, and its sums are the first thing it needs.
    if (Width == K.Columns.Width)
      B.jam(K.Rows.Width, [&](const Expr &Row) {
        Slice Hint(K.Update, "Prefetch");
        Hint.add(
            {{}, Prefetch{Part.at(Part.Current, Row, int64_t(2) * Width)}});
        B.add(Hint.take());
      });
  };
  auto End = [&](const Sum &Part) {
    if (K.RowOffset)
      ForEachPlace([&](const Expr &Row, const Expr &Column) {
        Slice Fix(K.Update, "Offset");
        Type T = Part.Store->T;
        Address Held = InRegisters(Part, Row, Column);
        Fix.store(Held, Fix.add({T,
                                 Minus(),
                                 {Fix.load(T.Element, Held),
                                  Fix.load(T.Element, Excess(Column))}}));
        B.add(Fix.take());
      });
    MoveSums(Part, /*IsBack=*/true);
  };
  bool Unrolls = !Rows.Gate && Sums.size() == 1 && Width == K.Columns.Width;
  // A function of its own keeps register allocation quick and good, and serves
  // all kernels with the same arithmetic.
  B.add(Outline{"tile", B.collect([&] {
                  for_each(Sums, Begin);
                  B.loop(B.P.Variables[numberOf(K.Reduction.back().Counter)],
                         Steps, 1, AddStep,
                         Unrolls ? LoopHint::UnrollByFour : LoopHint::Final);
                  for_each(Sums, End);
                })});
}

void RegisterTile::addSteps(const Task &Own, const ExprRange &Steps) {
  Expr IsInside = 1;
  for (const Expr &Face : K.Faces)
    if (Face.uses(numberOf(K.Reduction[0].Counter)))
      IsInside = IsInside && atLeast(Face, 0);
  if (IsInside.is(1)) {
    Expr Places = placesIn(Own, Columns);
    return B.when(
        hasNarrowForm() ? atLeast(Places, K.Columns.Width - K.Lanes + 1) : 1,
        [&] { addWholeSteps(Own, Steps, 0, K.Columns.Width); },
        [&] {
          B.loop("column", {0, Places - 1}, K.Lanes, [&](const Expr &Column) {
            addWholeSteps(Own, Steps, Column, K.Lanes);
          });
        });
  }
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
          B.add(update(
              Own, Step, Row, Column,
              [&](const Sum &Part) {
                return Part.at(Part.Current, Row, Column);
              },
              IsInside));
        });
      });
    });
    B.when(IsBefore && atLeast(Whole.Max, Whole.Min),
           [&] { addWholeSteps(Own, Whole, 0, K.Columns.Width); });
  });
}

/// Decides whether the tile of \p Part is used where it lies in the output.
void RegisterTile::locate(const Task &Own, Sum &Part) {
  const Address &Output = Part.output();
  Expr Offset = B.P.offsetOf(Output);
  auto SelectsRow = [&](const Panels &Side) {
    return B.P[Output.Buffer].K == Buffer::Kind::Rows &&
           Output.Subscripts[0].uses(numberOf(Side.counter()));
  };
  bool IsContiguous =
      !SelectsRow(Columns) && !Part.Store->Predicate &&
      Offset.slope(numberOf(Columns.counter())) == Expr(Part.ElementBytes);
  std::optional<Expr> OutputPitch = Offset.slope(numberOf(Rows.counter()));
  bool HasPitch = OutputPitch && !SelectsRow(Rows);
  Expr Places = placesIn(Own, Columns);
  Expr HasWholeVectors =
      hasNarrowForm() ? equal(floorDiv(Places, K.Lanes) * K.Lanes, Places)
                      : Own.At(Columns.isComplete());
  Expr IsWhole =
      B.let("is_whole",
            Own.At(Expr(IsContiguous) && Rows.isComplete() && HasWholeVectors &&
                   holdOnTile(K.OutputFaces, /*Everywhere=*/true)));
  Expr IsInPlace = HasPitch ? IsWhole : 0;
  Part.IsDirect = !HasPitch && K.Faces.empty() ? IsWhole : 0;
  Part.IsCopied = !(IsInPlace || Part.IsDirect);
  Part.HasWholeRows = HasPitch || K.Faces.empty() ? 0 : IsWhole;
  Part.Pitch = B.let("pitch", select(IsInPlace, Own.At(OutputPitch.value_or(0)),
                                     Part.RowBytes));
  B.add(View{Part.Current, IsInPlace, Own.At(Output), {Part.Spare, {0}}});
}

void RegisterTile::add(const Task &Own) {
  ExprRange Steps = stepsInside(Own, /*Everywhere=*/false);
  Expr HasWork = Own.At(holdOnTile(K.OutputFaces, /*Everywhere=*/false));
  B.when(K.Faces.empty() ? 1 : atLeast(Steps.Max, Steps.Min) && HasWork, [&] {
    for (Sum &Part : Sums) {
      locate(Own, Part);
      B.when(Part.IsCopied, [&] { copySpare(Own, Part, /*IsBack=*/false); });
    }
    addSteps(Own, Steps);
    for (const Sum &Part : Sums)
      B.when(Part.IsCopied, [&] { copySpare(Own, Part, /*IsBack=*/true); });
  });
}

} // namespace polly
