#include "polly/gpu/SharedPanels.h"

#include "polly/gpu/Grid.h"
#include "polly/gpu/Limits.h"
#include "polly/loopir/Traversal.h"
#include "llvm/ADT/STLExtras.h"
#include <set>

using namespace llvm;
using namespace polly::loopir;

namespace polly::gpu {

/// Adds a load of \p Lanes elements at \p From, and stores them to \p Into from
/// its element \p First on.
static void loadVector(const Program &P, Slice &Code, TypeId Element,
                       unsigned Lanes, Address From, BufferId Into,
                       int64_t First) {
  int64_t Bytes = P.bytesOf(Element);
  auto Alignment = unsigned(std::min(Bytes * Lanes, WidestLoadBytes));
  ValueId All =
      Code.add({{Element, Lanes}, Load{{std::move(From), Bytes, Alignment}}});
  for (unsigned Lane = 0; Lane < Lanes; ++Lane)
    Code.store({Into, {First + Lane}},
               Lanes == 1 ? All : Code.add({{Element}, Extract{Lane}, {All}}));
}

SharedPanels::SharedPanels(BlockBuilder &B, const Contract &K,
                           const Contract::Side &Side, Expr Thread, Expr First)
    : Side(Side), B(B), K(K), Thread(std::move(Thread)),
      First(std::move(First)), Count(tileCount(Side.Axes, 1)),
      IsColumns(&Side == &K.Columns), Width(Side.Width * ThreadsPerSide),
      Share(Width * K.BlockDepth / BlockThreads),
      Chunk(std::min<int64_t>(Side.Width, WidestLoad)) {
  for (ValueId Value : Side.Operands) {
    TypeId Element = K.Update[Value].T.Element;
    Chunk = Element == Boolean
                ? 1
                : std::min(Chunk, WidestLoadBytes / B.P.bytesOf(Element));
  }
  findLoads();
  std::string Name = IsColumns ? "column" : "row";
  using Space = Allocate::Space;
  for (ValueId Value : Side.Operands) {
    TypeId Element = K.Update[Value].T.Element;
    Operands.push_back(
        {Value, Element,
         allocate(B, Name + "_panels", Element,
                  2 * K.BlockDepth * (Width + Chunk), Space::Shared),
         allocate(B, Name + "s_fetched", Element, Share, Space::Registers),
         allocate(B, Name + "s", Element, Side.Width, Space::Registers)});
  }
  FetchesAlongSteps = loadsAlong(K.Reduction.back().Counter).size() >
                      loadsAlong(Side.Axes.back().Counter).size();
}

void SharedPanels::findLoads() {
  std::set<ValueId> Needed(Side.Operands.begin(), Side.Operands.end());
  for (size_t Place = K.Update.Code.size(); Place-- > 0;) {
    const Instr &I = K.Update.Code[Place];
    if (!Needed.count(ValueId(Place)))
      continue;
    Needed.insert(I.Operands.begin(), I.Operands.end());
    if (accessOf(I))
      Loads.push_back(ValueId(Place));
  }
}

std::vector<ValueId> SharedPanels::loadsAlong(VarId Counter) const {
  std::vector<ValueId> Found;
  copy_if(Loads, std::back_inserter(Found), [&](ValueId Value) {
    const Instr &I = K.Update[Value];
    return I.T.Element != Boolean &&
           movesBy(B.P, accessOf(I)->Place, Counter, B.P.bytesOf(I.T.Element));
  });
  return Found;
}

Expr SharedPanels::placeOf(unsigned Number) const {
  if (IsColumns)
    return First + modulo(Thread, ThreadsPerSide) + Number * ThreadsPerSide;
  return First + floorDiv(Thread, ThreadsPerSide) * Chunk +
         (Number / Chunk * Chunk * ThreadsPerSide + Number % Chunk);
}

/// In shared memory, the elements of a thread lie in whole chunks.
Expr SharedPanels::positionOf(const Expr &Place) const {
  if (!IsColumns)
    return Place;
  Expr Number = floorDiv(Place, ThreadsPerSide);
  return (floorDiv(Number, Chunk) * ThreadsPerSide +
          modulo(Place, ThreadsPerSide)) *
             Chunk +
         modulo(Number, Chunk);
}

ExprRange SharedPanels::range() const {
  const ExprRange &Whole = Side.Axes.back().Range;
  return {Whole.Min + First,
          minimum(Whole.Min + First + (Width - 1), Whole.Max)};
}

std::pair<Expr, Expr> SharedPanels::shareOf(int64_t Number) const {
  int64_t Threads = (FetchesAlongSteps ? K.BlockDepth : Width) / Share;
  Expr Along = modulo(Thread, Threads) * Share + Number,
       Across = floorDiv(Thread, Threads);
  return FetchesAlongSteps ? std::pair(Across, Along)
                           : std::pair(Along, Across);
}

/// The padding keeps the steps of one place in different banks.
Address SharedPanels::slot(const Operand &Own, const Expr &Half,
                           const Expr &Step, const Expr &Position) const {
  return {Own.Shared,
          {(Half * K.BlockDepth + Step) * (Width + Chunk) + Position}};
}

Expr SharedPanels::meetsFaces(const Coordinates &At) const {
  Expr All = 1;
  for (const Expr &Face : Side.Faces)
    All = All && atLeast(At(Face), 0);
  return All;
}

Promotion SharedPanels::placesIn(BufferId Operand::*Buffer,
                                 int64_t Number) const {
  Promotion All;
  for (const Operand &Own : Operands)
    All.push_back({Own.Value, {Own.*Buffer, {Number}}});
  return All;
}

void SharedPanels::fetchVectors(const Coordinates &At,
                                ArrayRef<ValueId> Wide) const {
  std::vector<BufferId> Loaded;
  Slice Vectors(K.Update, "FetchVector");
  for (ValueId Value : Wide) {
    const Instr &I = K.Update[Value];
    Loaded.push_back(
        allocate(B, "vector", I.T.Element, Share, Allocate::Space::Registers));
    loadVector(B.P, Vectors, I.T.Element, Share, At(accessOf(I)->Place),
               Loaded.back(), 0);
  }
  B.add(Vectors.take());
  VarId Along = (FetchesAlongSteps ? K.Reduction : Side.Axes).back().Counter;
  for (int64_t Number = 0; Number < Share; ++Number) {
    Slice Values(K.Update, "Fetch");
    for (auto [Value, Vector] : zip(Wide, Loaded))
      Values.provide(
          Value, Values.load(K.Update[Value].T.Element, {Vector, {Number}}));
    B.add(At.ahead(Along, Number)(
        fillPlaces(std::move(Values), placesIn(&Operand::Fetched, Number))));
  }
}

void SharedPanels::fetch(const Expr &Step, const Expr &LastStep) const {
  auto IsInside = [&](int64_t Number) {
    auto [Place, Own] = shareOf(Number);
    return exists(First + Place) && atLeast(LastStep, Step + Own);
  };
  auto Locate = [&](int64_t Number) {
    auto [Place, Own] = shareOf(Number);
    return seekTile(B, seekTile(B, {}, Side.Axes, 1, First + Place),
                    K.Reduction, 1, Step + Own);
  };
  auto FetchEach = [&] {
    for (int64_t Number = 0; Number < Share; ++Number) {
      Coordinates At = Locate(Number);
      Promotion Values = placesIn(&Operand::Fetched, Number);
      B.when(
          IsInside(Number) && meetsFaces(At),
          [&] { B.add(At(fillPlaces({K.Update, "Fetch"}, Values))); },
          [&] { B.add(clearPlaces(K.Update, Values)); });
    }
  };
  const Contract::Axis &Along =
      (FetchesAlongSteps ? K.Reduction : Side.Axes).back();
  std::vector<ValueId> Wide = loadsAlong(Along.Counter);
  erase_if(Wide, [&](ValueId Value) { return K.Update[Value].Predicate; });
  if (Wide.empty() || Share == 1)
    return FetchEach();

  Coordinates At = Locate(0), End = At.ahead(Along.Counter, Share - 1);
  Expr IsWhole = IsInside(Share - 1) && meetsFaces(At) && meetsFaces(End) &&
                 atLeast(Along.Range.Max, End(exprOf(Along.Counter)));
  for (ValueId Value : Wide) {
    const Instr &I = K.Update[Value];
    IsWhole = IsWhole && equal(modulo(B.P.offsetOf(At(accessOf(I)->Place)),
                                      std::min(Share * B.P.bytesOf(I.T.Element),
                                               WidestLoadBytes)),
                               0);
  }
  B.when(IsWhole, [&] { fetchVectors(At, Wide); }, FetchEach);
}

void SharedPanels::put(const Expr &Half) const {
  Slice Stores(K.Update, "Put");
  for (int64_t Number = 0; Number < Share; ++Number) {
    auto [Place, Step] = shareOf(Number);
    for (const Operand &Own : Operands)
      Stores.store(slot(Own, Half, Step, positionOf(Place)),
                   Stores.load(Own.Element, {Own.Fetched, {Number}}));
  }
  B.add(Stores.take());
}

void SharedPanels::take(const Expr &Half, const Expr &Step) const {
  Expr Owner = IsColumns ? modulo(Thread, ThreadsPerSide)
                         : floorDiv(Thread, ThreadsPerSide);
  Slice Vectors(K.Update, "Take");
  for (const Operand &Own : Operands)
    for (int64_t Number = 0; Number < Side.Width; Number += Chunk)
      loadVector(B.P, Vectors, Own.Element, Chunk,
                 slot(Own, Half, Step, Owner * Chunk + Number * ThreadsPerSide),
                 Own.Taken, Number);
  B.add(Vectors.take());
}

} // namespace polly::gpu
