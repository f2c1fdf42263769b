#include "polly/lower/Panels.h"

#include "polly/loopir/Traversal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

using Axis = Contract::Axis;

Coordinates Coordinates::with(VarId Counter, Expr Value) const {
  Coordinates Moved = *this;
  erase_if(Moved.Values,
           [&](const auto &Entry) { return Entry.first == Counter; });
  Moved.Values.emplace_back(Counter, std::move(Value));
  return Moved;
}

Coordinates Coordinates::ahead(VarId Counter, const Expr &Distance) const {
  return with(Counter, (*this)(exprOf(Counter)) + Distance);
}

Expr Coordinates::operator()(Expr E) const {
  for (const auto &[Counter, Value] : Values)
    E = E.substitute(numberOf(Counter), Value);
  return E;
}

Address Coordinates::operator()(Address Place) const {
  for (Expr &Subscript : Place.Subscripts)
    Subscript = (*this)(Subscript);
  return Place;
}

Instance Coordinates::operator()(Instance Own) const {
  for (const auto &[Counter, Value] : Values)
    substitute(Own, Counter, Value);
  return Own;
}

Expr tileCount(ArrayRef<Axis> Axes, unsigned Width) {
  Expr Count = ceilDiv(Axes.back().Range.count(), Width);
  for (const Axis &Own : Axes.drop_back())
    Count = Count * Own.Range.count();
  return Count;
}

Coordinates seekTile(BlockBuilder &B, Coordinates At, ArrayRef<Axis> Axes,
                     unsigned Width, Expr Tile) {
  for (; !Axes.empty(); Axes = Axes.drop_back(), Width = 1) {
    Expr Place = Tile;
    if (Axes.size() > 1) {
      Expr Extent = tileCount(Axes.back(), Width);
      Tile = B.let("quotient", floorDiv(Tile, Extent));
      Place = Place - Tile * Extent;
    }
    VarId Counter = Axes.back().Counter;
    At = At.with(Counter, B.let(B.P.Variables[numberOf(Counter)],
                                Axes.back().Range.Min + Place * Width));
  }
  return At;
}

Panels::Panels(BlockBuilder &B, const Contract &K, const Contract::Side &Side,
               const char *Name)
    : Side(Side), Memory(B.P.addBytes(Name)), B(B), K(K) {
  for (ValueId Operand : Side.Operands)
    StepBytes += Side.Width * B.P.bytesOf(K.Update[Operand].T.Element);
  if (&Side == &K.Rows && !Side.Operands.empty() &&
      K.Update[Side.Operands.back()].T.Element == Boolean) {
    Gate = Side.Operands.back();
    ++StepBytes;
  }
}

Address Panels::allOpen(const Expr &Panel, const Expr &Step) const {
  return {Memory, {Panel + (Step + 1) * StepBytes - 1}};
}

void Panels::flagSteps(const Coordinates &At, const Expr &Panel,
                       const ExprRange &Steps) const {
  B.loop("step", Steps, 1, [&](const Expr &Step) {
    Slice Flag(K.Update, "Flag");
    ValueId All = Flag.add({{}, Index{1}});
    for (unsigned Place = 0; Place < Side.Width; ++Place) {
      // The padding may as well be open.
      Expr Real = minimum(Place, At(lastPlace() - exprOf(counter())));
      ValueId Open = Flag.load(
          Boolean, operandsAt(Panel + Step * StepBytes, Real).back().Place);
      All = Flag.add({{}, Select(), {All, Open, All}});
    }
    Flag.store(allOpen(Panel, Step), All);
    B.add(Flag.take());
  });
}

Expr Panels::lastPlace() const {
  return minimum(exprOf(counter()) + (Side.Width - 1),
                 Side.Axes.back().Range.Max);
}

Expr Panels::isComplete() const {
  return atLeast(Side.Axes.back().Range.Max,
                 exprOf(counter()) + (Side.Width - 1));
}

Expr Panels::extremeOf(const Expr &Face, bool Lowest) const {
  bool Falls = Face.slope(numberOf(counter())).value_or(0).value() < 0;
  return Falls == Lowest ? Face.substitute(numberOf(counter()), lastPlace())
                         : Face;
}

Promotion Panels::operandsAt(const Expr &Start, const Expr &Place) const {
  Promotion All;
  Expr Offset = Start;
  for (ValueId Operand : Side.Operands) {
    int64_t Bytes = B.P.bytesOf(K.Update[Operand].T.Element);
    All.push_back({Operand, {Memory, {Offset + Place * Bytes}}});
    Offset = Offset + Side.Width * Bytes;
  }
  return All;
}

/// Whether \p Place walks through a matrix that is packed here.
bool Panels::isPacked(const Address &Place) const {
  auto Uses = [&](VarId Counter) {
    return any_of(Place.Subscripts,
                  [&](const Expr &E) { return E.uses(numberOf(Counter)); });
  };
  return Uses(counter()) && Uses(K.Reduction.back().Counter);
}

bool Panels::isAdjacent(const Address &Place) const {
  std::optional<Expr> Stride = B.P.offsetOf(Place).slope(numberOf(counter()));
  return Stride && Stride->isConstant() && !Stride->is(0) &&
         std::abs(Stride->value()) <= 8;
}

bool Panels::isAdjacent() const {
  return any_of(K.Update.Code, [&](const Instr &I) {
    return accessOf(I) && isPacked(accessOf(I)->Place) &&
           isAdjacent(accessOf(I)->Place);
  });
}

/// Packing reads runs that are too short for the processor's own prefetcher.
void Panels::prefetch(const Coordinates &At, const Expr &Step) const {
  Slice Hints(K.Update, "Prefetch");
  SmallVector<BufferId, 2> Done;
  for (const Instr &I : K.Update.Code) {
    const MemoryAccess *Access = accessOf(I);
    if (!Access || !isPacked(Access->Place) || K.Reduction.size() > 1 ||
        B.P[Access->Place.Buffer].K == Buffer::Kind::Rows)
      continue;
    // Joined steps lie side by side, unless the places of the tile do.
    if (!Side.InFullSteps.empty() && !isAdjacent(Access->Place) &&
        is_contained(Done, Access->Place.Buffer))
      continue;
    Done.push_back(Access->Place.Buffer);
    // A later step of this tile, or each row of the next tile in turn.
    auto Turn = static_cast<int64_t>(PowerOf2Ceil(Side.Width));
    Coordinates Later =
        isAdjacent(Access->Place)
            ? At.ahead(K.Reduction[0].Counter, StepsAtATime)
            : At.ahead(counter(),
                       Step - floorDiv(Step, Turn) * Turn + Side.Width);
    Hints.add({{}, Prefetch{Later(Access->Place)}});
  }
  if (Instance Own = Hints.take(); !Own.Code.empty())
    B.add(std::move(Own));
}

/// Without \p Sources, it stores zeros.
void Panels::storeOperands(const Coordinates &At, const Expr &Start,
                           const Expr &Place, ArrayRef<ValueId> Sources) const {
  Promotion Values = operandsAt(Start, Place);
  for (auto [Own, Source] : zip(Values, Sources))
    Own.Value = Source;
  Coordinates Here = At.ahead(counter(), Place);
  // The terms of an indirect address may list counters that it does not use.
  for (const Axis &Other : (&Side == &K.Rows ? K.Columns : K.Rows).Axes)
    Here = Here.with(Other.Counter, 0);
  B.add(Here(Sources.empty() ? clearPlaces(K.Update, Values)
                             : fillPlaces({K.Update, "Pack"}, Values)));
}

Expr Panels::needsPlaces(const Coordinates &At, bool All) const {
  Expr Holds = All ? isComplete() : 1;
  for (const Expr &Face : Side.Faces)
    Holds = Holds && atLeast(extremeOf(Face, /*Lowest=*/All), 0);
  return At(Holds);
}

void Panels::packWholeStep(const Coordinates &At, const Expr &Start,
                           bool IsFull) const {
  B.vector(Side.Width, [&](const Expr &Lane) {
    storeOperands(At, Start, Lane, IsFull ? Side.InFullSteps : Side.Operands);
  });
}

void Panels::packPartialStep(const Coordinates &At, const Expr &Start) const {
  Expr Here = 1;
  for (const Expr &Face : Side.Faces)
    Here = Here && atLeast(Face, 0);
  B.vector(Side.Width,
           [&](const Expr &Lane) { storeOperands(At, Start, Lane, {}); });
  B.when(needsPlaces(At, /*All=*/false), [&] {
    B.repeat("place", At(lastPlace() - exprOf(counter()) + 1),
             [&](const Expr &Place) {
               B.when(At.ahead(counter(), Place)(Here),
                      [&] { storeOperands(At, Start, Place, Side.Operands); });
             });
  });
}

/// Steps count through all reduction axes. The loop at \p Level counts through
/// those up to that one, within its entry of \p Prefixes, so that no step needs
/// a division.
void Panels::forEachStep(const Coordinates &At, size_t Level, const Expr &Outer,
                         ArrayRef<ExprRange> Prefixes, bool SplitsFull,
                         StepBody Body) const {
  const Axis &Own = K.Reduction[Level];
  Expr First = Outer * Own.Range.count();
  ExprRange Range = Prefixes[Level];
  if (Level > 0)
    Range = {maximum(Range.Min, First),
             minimum(Range.Max, First + Own.Range.count() - 1)};
  bool IsLast = Level + 1 == K.Reduction.size();
  auto AddLoop = [&](const ExprRange &Part, bool IsFull) {
    B.loop(B.P.Variables[numberOf(Own.Counter)], Part, 1,
           [&](const Expr &Prefix) {
             Coordinates Here =
                 At.with(Own.Counter, Own.Range.Min + Prefix - First);
             if (IsLast)
               Body(Here, Prefix, IsFull);
             else
               forEachStep(Here, Level + 1, Prefix, Prefixes, SplitsFull, Body);
           });
  };
  if (IsLast && SplitsFull) {
    AddLoop({Range.Min, minimum(Range.Max, First + K.FullSteps - 1)},
            /*IsFull=*/true);
    Range.Min = maximum(Range.Min, First + K.FullSteps);
  }
  AddLoop(Range, /*IsFull=*/false);
}

void Panels::pack(const Coordinates &At, const Expr &Panel,
                  const ExprRange &Steps) const {
  SmallVector<ExprRange, 4> Prefixes{Steps};
  for (const Axis &Own : reverse(drop_begin(K.Reduction))) {
    ExprRange Inner = Prefixes.front();
    Prefixes.insert(Prefixes.begin(),
                    {B.let("first", floorDiv(Inner.Min, Own.Range.count())),
                     B.let("last", floorDiv(Inner.Max, Own.Range.count()))});
  }
  auto PackIf = [&](function_ref<Expr(const Coordinates &)> IsWhole) {
    forEachStep(
        At, 0, 0, Prefixes, !Side.InFullSteps.empty() && IsWhole(At).is(1),
        [&](const Coordinates &Here, const Expr &Step, bool IsFull) {
          Expr Start = Panel + Step * StepBytes;
          prefetch(Here, Step);
          B.when(
              IsWhole(Here), [&] { packWholeStep(Here, Start, IsFull); },
              [&] { packPartialStep(Here, Start); });
        });
  };
  if (!Side.Faces.empty()) {
    PackIf([&](const Coordinates &Here) {
      return needsPlaces(Here, /*All=*/true);
    });
  } else {
    // A loop without a branch can be transposed in registers.
    B.when(
        At(isComplete()),
        [&] { PackIf([](const Coordinates &) { return 1; }); },
        [&] { PackIf([](const Coordinates &) { return 0; }); });
  }
  if (Gate)
    flagSteps(At, Panel, Steps);
}

} // namespace polly
