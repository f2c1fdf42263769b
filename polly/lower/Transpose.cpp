#include "polly/lower/Transpose.h"

#include "polly/loopir/BlockBuilder.h"
#include "polly/loopir/Traversal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

namespace {

/// The instructions that the copies of a loop's body may have in all.
constexpr size_t MostInstructions = 1200;
/// What does not fit the registers takes stack, of which a thread may have
/// little.
constexpr int64_t MostWindowBytes = 4096;
constexpr int64_t PrefetchBytes = 192;

/// Transposes the square matrix \p Rows. Each shuffle is one instruction on
/// x86, whose vectors are halves of 16 bytes, and on Arm.
void transpose(Instance &Own, MutableArrayRef<ValueId> Rows,
               unsigned ElementBytes) {
  unsigned Size = Rows.size(), Half = std::min(Size, 16 / ElementBytes);
  auto Mix = [&](ValueId First, ValueId Second,
                 function_ref<unsigned(unsigned)> LaneAt) {
    Shuffle Op;
    for (unsigned Lane = 0; Lane < Size; ++Lane)
      Op.Lanes.push_back(LaneAt(Lane));
    return Own.add({Own[First].T, std::move(Op), {First, Second}});
  };
  for (unsigned Row = 0; Row + Half < Size; ++Row) {
    ValueId Upper = Rows[Row], Lower = Rows[Row + Half];
    for (unsigned Start : {0U, Half})
      Rows[Row + Start] = Mix(Upper, Lower, [&](unsigned Lane) {
        return Lane / Half * Size + Start + Lane % Half;
      });
  }
  // Interleaving the rows of a block that often transposes it.
  for (unsigned Round = 1; Round < Half; Round *= 2) {
    SmallVector<ValueId, 8> Old(Rows);
    for (unsigned Row = 0; Row < Size; ++Row) {
      unsigned First = Row / Half * Half + Row % Half / 2;
      Rows[Row] = Mix(Old[First], Old[First + Half / 2], [&](unsigned Lane) {
        return Lane % 2 * Size + Lane / Half * Half + Row % 2 * Half / 2 +
               Lane % Half / 2;
      });
    }
  }
}

/// The accesses of a loop to the same rows. Column c is what Leader touches c
/// iterations later, and the others are a few columns behind it.
struct Window {
  Type T;
  MemoryAccess Leader;
  bool Rises = true;
  /// Whether a column is read before it is written, and whether it is written.
  bool IsLoaded = false, IsStored = false;
  int64_t Lag = 0;
  BufferId Columns{};
};

class Transposer {
public:
  /// \p Copies, if not null, is the Jam whose copies are further rows.
  Transposer(BlockBuilder &B, const For &Loop, const Jam *Copies, bool MayStore)
      : B(B), P(B.P), Loop(Loop), Copies(Copies), MayStore(MayStore) {}

  bool run() {
    if (!collectAccesses() || !findWindows())
      return false;
    Expr First = B.let("first", Loop.Range.Min),
         Last = B.let("last", Loop.Range.Max);
    Expr Rest = B.let(
        "rest", First + floorDiv(maximum(Last - First + 1, 0), Steps) * Steps);
    B.when(atLeast(Rest, First + 1), [&] {
      for (Window &W : Windows)
        begin(W, First);
      For Blocks{Loop.Counter, {First, Rest - 1}, Steps, B.collect([&] {
                   addSteps();
                 })};
      Blocks.Notes = {"// rows are transposed in registers"};
      B.add(std::move(Blocks));
    });
    B.add(For{Loop.Counter, {Rest, Last}, 1, Loop.Body});
    return true;
  }

private:
  /// False unless the body is straight-line code in vectors of one kind.
  bool collectAccesses() {
    for (const Stmt &S : Loop.Body) {
      const auto *Wide = S.as<Vector>();
      if (const auto *Scalar = S.as<Instance>();
          S.as<Allocate>() ||
          (Scalar &&
           none_of(Scalar->Code, [](const Instr &I) { return accessOf(I); })))
        continue;
      if (!Wide || (Rows && Rows->Counter != Wide->Counter))
        return false;
      Rows = Wide;
      for (const Stmt &Inner : Wide->Body) {
        const auto *Own = Inner.as<Instance>();
        if (!Own)
          return false;
        Instructions += Own->Code.size();
        for (const Instr &I : Own->Code) {
          if (I.is<Skip>() || I.is<Trace>() || I.is<Repeat>())
            return false;
          if (accessOf(I))
            Accesses.push_back(&I);
          bool IsDense = accessOf(I) && hasUnitStride(P, I, Wide->Counter);
          // It may become a test, a branch and a scalar for each lane.
          Instructions += I.Predicate && !IsDense ? 3 * Wide->Lanes : 0;
        }
      }
    }
    return Rows;
  }

  /// Whether \p I walks along a row of its own in each lane.
  bool walksRows(const Instr &I) const {
    const MemoryAccess &Access = *accessOf(I);
    if (I.Predicate || Access.IsIndirect ||
        !P.Types[numberOf(I.T.Element)].IsPlainNumber)
      return false;
    int64_t Bytes = P.bytesOf(I.T.Element);
    Expr Offset = P.offsetOf(Access.Place),
         Step = Offset.slope(numberOf(Loop.Counter)).value_or(0);
    if (Bytes > 8 || !has_single_bit<uint64_t>(Bytes) ||
        (!Step.is(Bytes) && !Step.is(-Bytes)))
      return false;
    return hasRowInEachLane(P, I, Rows->Counter) &&
           !(P[Access.Place.Buffer].K == Buffer::Kind::Rows &&
             Access.Place.Subscripts[0].uses(numberOf(Loop.Counter)));
  }

  /// The column of \p W that \p I touches, if it is a near one.
  std::optional<int64_t> columnOf(const Instr &I, const Window &W) const {
    const Address &Place = accessOf(I)->Place;
    if (Place.Buffer != W.Leader.Place.Buffer || I.T.Element != W.T.Element ||
        !walksRows(I) ||
        (P[Place.Buffer].K == Buffer::Kind::Rows &&
         Place.Subscripts[0] != W.Leader.Place.Subscripts[0]))
      return std::nullopt;
    Expr Distance = P.offsetOf(Place) - P.offsetOf(W.Leader.Place);
    int64_t Step = W.Rises ? P.bytesOf(W.T.Element) : -P.bytesOf(W.T.Element);
    if (!Distance.isConstant() || Distance.value() % Step != 0 ||
        std::abs(Distance.value() / Step) > Steps)
      return std::nullopt;
    return Distance.value() / Step;
  }

  Window windowAt(const Instr &I) const {
    const MemoryAccess &Access = *accessOf(I);
    return {I.T, Access,
            P.offsetOf(Access.Place)
                    .slope(numberOf(Loop.Counter))
                    .value_or(0)
                    .value() > 0};
  }

  /// The window that \p Leader leads, if it can have one.
  std::optional<Window> windowLedBy(const Instr &Leader) const {
    Window W = windowAt(Leader);
    auto IsOfBuffer = [&](const Instr *I) {
      return accessOf(*I)->Place.Buffer == W.Leader.Place.Buffer;
    };
    bool IsWritten = any_of(Accesses, [&](const Instr *I) {
      return IsOfBuffer(I) && !hasResult(*I);
    });
    if (IsWritten && (!MayStore || Rows->Lanes % Steps != 0))
      return std::nullopt;
    for (const Instr *I : make_filter_range(Accesses, IsOfBuffer)) {
      std::optional<int64_t> Column = columnOf(*I, W);
      // Memory is out of date while the columns are in registers.
      if (Column > 0 ||
          (IsWritten && (!Column || (!hasResult(*I) && Column != 0))))
        return std::nullopt;
      W.Lag = std::max(W.Lag, -Column.value_or(0));
      W.IsLoaded |= Column == 0 && hasResult(*I) && !W.IsStored;
      W.IsStored |= !hasResult(*I);
    }
    return W;
  }

  const Window *windowOf(const Instr &I) const {
    auto Found =
        find_if(Windows, [&](const Window &W) { return columnOf(I, W); });
    return Found == Windows.end() ? nullptr : &*Found;
  }

  bool findWindows() {
    constexpr int64_t MostSteps = 8, WidestVector = 32;
    auto Candidates = to_vector(make_filter_range(
        Accesses, [&](const Instr *I) { return walksRows(*I); }));
    Steps = std::min<int64_t>(bit_ceil(Rows->Lanes), MostSteps);
    for (const Instr *I : Candidates)
      Steps = std::min(Steps, WidestVector / P.bytesOf(I->T.Element));
    Expr Trips = Loop.Range.count();
    if (Instructions * Steps * copyCount() > MostInstructions ||
        (Trips.isConstant() && Trips.value() < Steps))
      return false;
    for (const Instr *I : Candidates)
      if (std::optional<Window> W =
              windowOf(*I) ? std::nullopt : windowLedBy(*I))
        Windows.push_back(*W);
    int64_t Bytes = 0;
    for (const Window &W : Windows)
      Bytes += bytesOf(W);
    return !Windows.empty() && Bytes <= MostWindowBytes;
  }

  int64_t bytesOf(const Window &W) const {
    return copyCount() * (W.Lag + Steps) * Rows->Lanes * P.bytesOf(W.T.Element);
  }

  int64_t copyCount() const { return Copies ? Copies->Copies : 1; }

  MemoryAccess inRegisters(const Window &W, int64_t Column,
                           const Expr &Row) const {
    Expr Copy = Copies ? exprOf(Copies->Counter) : 0;
    Expr Place =
        (Copy * (W.Lag + Steps) + (W.Lag + Column)) * Rows->Lanes + Row;
    return {{W.Columns, {Place * P.bytesOf(W.T.Element)}}, 0};
  }

  MemoryAccess inMemory(const Window &W, const Expr &Counter,
                        const Expr &Row) const {
    MemoryAccess Access = W.Leader;
    for (Expr &E : Access.Place.Subscripts)
      E = E.substitute(numberOf(Loop.Counter), Counter)
              .substitute(numberOf(Rows->Counter), Row);
    return Access;
  }

  void copyColumn(const Window &W, const MemoryAccess &From,
                  const MemoryAccess &To) {
    Instance Copy{"Column", {}};
    ValueId Value = Copy.add({W.T, Load{From}});
    Copy.add({W.T, Store{To}, {Value}});
    B.add(Vector{Rows->Counter, Rows->Lanes, {std::move(Copy)}});
  }

  void begin(Window &W, const Expr &First) {
    W.Columns = P.addBytes("columns");
    B.add(Allocate{W.Columns, bytesOf(W), Allocate::Space::Stack});
    Expr Lane = exprOf(Rows->Counter);
    for (int64_t Column = -W.Lag; Column < 0; ++Column)
      copyColumn(W, inMemory(W, First + Column, Lane),
                 inRegisters(W, Column, Lane));
  }

  /// Moves the squares of a block between memory and the registers.
  void moveBlock(const Window &W, bool IsBack) {
    auto Size = static_cast<unsigned>(Steps);
    int64_t Bytes = P.bytesOf(W.T.Element);
    auto Dense = [&](MemoryAccess Access) {
      Access.LaneStride = Bytes;
      return Access;
    };
    Instance Move{"Transpose", {}};
    for (unsigned Top = 0; Top < Rows->Lanes; Top += Size) {
      // A square that lacks rows repeats its last.
      unsigned Height = std::min(Size, Rows->Lanes - Top);
      auto Row = [&](unsigned Number) {
        return Dense(inMemory(W,
                              exprOf(Loop.Counter) + (W.Rises ? 0 : Steps - 1),
                              Top + std::min(Number, Height - 1)));
      };
      auto Column = [&](unsigned Number) {
        return Dense(
            inRegisters(W, W.Rises ? Number : Steps - 1 - Number, Top));
      };
      SmallVector<ValueId, 8> Square;
      for (unsigned Number = 0; Number < Size; ++Number)
        Square.push_back(
            Move.add({{W.T.Element, Size},
                      Load{IsBack ? Column(Number) : Row(Number)}}));
      // The processor's own prefetcher follows only a few rows.
      for (unsigned Number = 0; !IsBack && MayStore && Number < Height;
           ++Number)
        Move.add(
            {{},
             Prefetch{inMemory(W, exprOf(Loop.Counter) + PrefetchBytes / Bytes,
                               Top + Number)
                          .Place}});
      transpose(Move, Square, Bytes);
      for (auto [Number, Value] : enumerate(Square)) {
        Type T{W.T.Element, Height};
        if (Height == 1)
          Value = Move.add({T, Extract{0}, {Value}});
        else if (Height < Size)
          Value = Move.add({T,
                            Shuffle{{seq(Height).begin(), seq(Height).end()}},
                            {Value, Value}});
        Move.add({T, Store{IsBack ? Row(Number) : Column(Number)}, {Value}});
      }
    }
    B.add(std::move(Move));
  }

  void addSteps() {
    for (const Window &W : Windows)
      if (W.IsLoaded)
        moveBlock(W, /*IsBack=*/false);
    Expr Lane = exprOf(Rows->Counter);
    for (int64_t Step = 0; Step < Steps; ++Step) {
      Block Body = Loop.Body;
      forEachInstance(Body, [&](Instance &Own) {
        for (Instr &I : Own.Code)
          if (const Window *W = accessOf(I) ? windowOf(I) : nullptr)
            *accessOf(I) =
                inRegisters(*W, Step + columnOf(I, *W).value_or(0), Lane);
      });
      substitute(Body, Loop.Counter, exprOf(Loop.Counter) + Step);
      for (Stmt &S : Body)
        B.add(std::move(S));
    }
    for (const Window &W : Windows) {
      if (W.IsStored)
        moveBlock(W, /*IsBack=*/true);
      for (int64_t Column = -W.Lag; Column < 0; ++Column)
        copyColumn(W, inRegisters(W, Column + Steps, Lane),
                   inRegisters(W, Column, Lane));
    }
  }

  BlockBuilder &B;
  Program &P;
  const For &Loop;
  const Jam *Copies;
  bool MayStore;
  /// One of the body's.
  const Vector *Rows = nullptr;
  /// In the order in which they run.
  std::vector<const Instr *> Accesses;
  size_t Instructions = 0;
  /// The iterations of a block.
  int64_t Steps = 0;
  std::vector<Window> Windows;
};

/// Returns whether any loop in \p Body changed.
bool transposeLoops(Program &P, Block &Body, const Jam *Copies, bool MayStore) {
  bool HasChanged = false;
  rewrite(Body, [&](Stmt &S, Block &Out) {
    const auto *Loop = S.as<For>();
    BlockBuilder B(P, Out);
    bool IsReplaced = Loop && Loop->Step.is(1) && !Loop->Resume &&
                      Transposer(B, *Loop, Copies, MayStore).run();
    HasChanged |= IsReplaced;
    return IsReplaced;
  });
  return HasChanged;
}

/// For a vector of outer iterations, which is first moved inside its loops.
std::optional<Block> transposeInside(Program &P, const Vector &Rows,
                                     const Jam *Copies) {
  if (!contains<For>(Rows.Body))
    return std::nullopt;
  Block Body = Rows.Body;
  rewrite(Body, [&](Stmt &S, Block &Out) {
    if (S.as<Instance>())
      Out.emplace_back(Vector{Rows.Counter, Rows.Lanes, {S}});
    return S.as<Instance>() != nullptr;
  });
  if (contains<Jam>(Body) ||
      !transposeLoops(P, Body, Copies, /*MayStore=*/true))
    return std::nullopt;
  return Body;
}

/// Goes into no Jam but that of a vector's own copies, since the others may
/// depend on each other.
void transposeAll(Program &P, Block &Body) {
  Block New;
  for (Stmt &S : Body) {
    std::optional<Block> Parts;
    if (auto *Copies = S.as<Jam>()) {
      if (const auto *Rows = Copies->Body.size() == 1
                                 ? Copies->Body.front().as<Vector>()
                                 : nullptr)
        Copies->Body = transposeInside(P, *Rows, Copies).value_or(Copies->Body);
    } else if (const auto *Rows = S.as<Vector>()) {
      Parts = transposeInside(P, *Rows, nullptr);
    } else if (const auto *Loop = S.as<For>();
               Loop && !contains<For>(Loop->Body)) {
      transposeLoops(P, Parts.emplace(Block{S}), nullptr, /*MayStore=*/false);
    } else {
      forEachBody(S, [&](Block &Inner) { transposeAll(P, Inner); });
    }
    if (Parts)
      append_range(New, *Parts);
    else
      New.push_back(std::move(S));
  }
  Body = std::move(New);
}

} // namespace

bool hasUnitStride(const Program &P, const Instr &I, VarId Lane) {
  return P.offsetOf(accessOf(I)->Place).slope(numberOf(Lane)) ==
         Expr(P.bytesOf(I.T.Element));
}

bool hasRowInEachLane(const Program &P, const Instr &I, VarId Lane) {
  const Address &Place = accessOf(I)->Place;
  if (P[Place.Buffer].K == Buffer::Kind::Rows)
    return Place.Subscripts[0].uses(numberOf(Lane));
  std::optional<Expr> Pitch = P.offsetOf(Place).slope(numberOf(Lane));
  // As when spare lanes repeat the last row.
  if (!Pitch)
    return hasResult(I);
  for (auto [Stride, Value] : P.Likely)
    Pitch = Pitch->substitute(numberOf(Stride), Value);
  return !Pitch->isConstant() ||
         std::abs(Pitch->value()) > WidestInterleave * P.bytesOf(I.T.Element);
}

void transposeInRegisters(Program &P) { transposeAll(P, P.Body); }

} // namespace polly
