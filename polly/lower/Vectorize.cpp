#include "polly/lower/Vectorize.h"

#include "polly/loopir/Traversal.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include <map>

using namespace llvm;
using namespace polly::loopir;

namespace polly {

namespace {

class Widener {
public:
  Widener(Program &P, const Vector &Loop, Instance &Own)
      : P(P), Counter(Loop.Counter), Lanes(Loop.Lanes), Own(Own) {}

  void run() {
    std::vector<Instr> Code = std::exchange(Own.Code, {});
    BitVector Chain = chainOf(Code);
    std::vector<ValueId> Widened(Code.size());
    for (auto [Place, I] : enumerate(Code))
      if (!Chain[Place])
        Widened[Place] = widen(I, Widened);
    if (isIntegerSum(Code, Chain))
      addSum(Code, Chain, Widened);
    else if (Chain.any())
      addChain(Code, Chain, Widened);
    for (Expr &E : Own.Counters)
      E = inLane(E, 0);
  }

private:
  Expr inLane(const Expr &E, unsigned Lane) const {
    return E.substitute(numberOf(Counter), Lane);
  }
  std::optional<Expr> slopeOf(const Expr &E) const {
    return E.slope(numberOf(Counter));
  }

  /// The accesses to what all lanes store to, and all that depends on those.
  BitVector chainOf(ArrayRef<Instr> Code) const {
    std::vector<const Address *> Cells;
    for (const Instr &I : Code)
      if (const auto *Write = std::get_if<Store>(&I.Op);
          Write && !Write->IsIndirect && strideOf(I, *Write) == Expr(0))
        Cells.push_back(&Write->Place);
    BitVector Chain(Code.size());
    auto IsInChain = [&](ValueId Value) { return Chain.test(numberOf(Value)); };
    for (const auto &[Place, I] : enumerate(Code)) {
      const MemoryAccess *Access = accessOf(I);
      Chain[Place] = any_of(I.Operands, IsInChain) ||
                     (I.Predicate && IsInChain(*I.Predicate)) ||
                     (Access && any_of(Cells, [&](const Address *Cell) {
                        return Cell->Buffer == Access->Place.Buffer &&
                               Cell->Subscripts == Access->Place.Subscripts;
                      }));
    }
    return Chain;
  }

  /// Whether any lane would change a cell, if those before it did not.
  ValueId changesCells(ArrayRef<Instr> Code, const BitVector &Chain,
                       std::vector<ValueId> Widened) {
    std::optional<ValueId> Changes;
    for (unsigned Place : Chain.set_bits()) {
      const Instr &I = Code[Place];
      const auto *Write = std::get_if<Store>(&I.Op);
      if (!Write) {
        Widened[Place] = widen(I, Widened);
        continue;
      }
      ValueId Old = addFirstLane({I.T, Load{*Write}});
      ValueId Differ =
          addWide({{}, Differs(), {Widened[numberOf(I.Operands[0])], Old}});
      Changes = Changes ? addWide({{}, Select(), {*Changes, *Changes, Differ}})
                        : Differ;
    }
    return Own.add({{}, AnyLane(), {Changes.value_or(ValueId())}});
  }

  /// Whether the chain is `cell = cell + term`, in any order.
  static bool isIntegerSum(ArrayRef<Instr> Code, const BitVector &Chain) {
    auto Places = to_vector(Chain.set_bits());
    if (Places.size() != 3 ||
        any_of(Places, [&](unsigned Place) { return Code[Place].Predicate; }))
      return false;
    const Instr &Update = Code[Places[1]];
    const auto *Op = std::get_if<Compute>(&Update.Op);
    return Op && Op->Code == Opcode::Add && Op->IsReorderable &&
           count(Update.Operands, ValueId(Places[0])) == 1 &&
           Code[Places[2]].Operands == std::vector{ValueId(Places[1])} &&
           accessOf(Code[Places[2]]);
  }

  /// LLVM has patterns for such sums of narrow products and distances.
  void addSum(ArrayRef<Instr> Code, const BitVector &Chain,
              std::vector<ValueId> Values) {
    for (unsigned Place : Chain.set_bits()) {
      Instr I = Code[Place];
      for (ValueId &Operand : I.Operands) {
        ValueId Renamed = Values[numberOf(Operand)];
        Operand = Chain[numberOf(Operand)]
                      ? Renamed
                      : Own.add({I.T, LaneSum(), {asVector(Renamed)}});
      }
      Values[Place] = addFirstLane(std::move(I));
    }
  }

  /// Runs the chain for one lane after another.
  void addChain(ArrayRef<Instr> Code, const BitVector &Chain,
                std::vector<ValueId> Values) {
    auto CanRunAhead = [&](unsigned Place) {
      const auto *Op = std::get_if<Compute>(&Code[Place].Op);
      return !Code[Place].Predicate &&
             (!Op || infoOf(Op->Code).IsSpeculatable) &&
             !std::holds_alternative<Trace>(Code[Place].Op);
    };
    std::optional<ValueId> Gate;
    if (Own.RarelyChanges && all_of(Chain.set_bits(), CanRunAhead))
      Gate = Own.add({{}, Skip(), {changesCells(Code, Chain, Values)}});
    for (unsigned Lane = 0; Lane < Lanes; ++Lane) {
      for (unsigned Place : Chain.set_bits()) {
        Instr I = Code[Place];
        renameOperands(I, Values);
        Values[Place] = addLane(std::move(I), Lane);
      }
    }
    if (Gate)
      Own.Code[numberOf(*Gate)].Op =
          Skip{static_cast<unsigned>(Own.Code.size() - numberOf(*Gate) - 1)};
  }

  bool isVector(std::optional<ValueId> Value) const {
    return Value && Own[*Value].T.Lanes > 1;
  }

  ValueId asVector(ValueId Value) {
    if (isVector(Value))
      return Value;
    auto [Entry, IsNew] = Broadcasts.try_emplace(Value);
    if (IsNew)
      Entry->second =
          Own.add({{Own[Value].T.Element, Lanes}, Broadcast(), {Value}});
    return Entry->second;
  }

  ValueId laneOf(ValueId Value, unsigned Lane) {
    if (!isVector(Value))
      return Value;
    if (std::holds_alternative<Assemble>(Own[Value].Op))
      return Own[Value].Operands[Lane];
    return Own.add({{Own[Value].T.Element}, Extract{Lane}, {Value}});
  }

  ValueId addFirstLane(Instr I) {
    substitute(I, Counter, 0);
    return Own.add(std::move(I));
  }

  /// All operands become vectors.
  ValueId addWide(Instr I) {
    I.T.Lanes = Lanes;
    for (ValueId &Operand : I.Operands)
      Operand = asVector(Operand);
    return addFirstLane(std::move(I));
  }

  ValueId addLane(Instr I, unsigned Lane) {
    substitute(I, Counter, Lane);
    for (ValueId &Operand : I.Operands)
      Operand = laneOf(Operand, Lane);
    if (I.Predicate)
      I.Predicate = laneOf(*I.Predicate, Lane);
    return Own.add(std::move(I));
  }

  ValueId addEachLane(const Instr &I) {
    std::vector<ValueId> Scalars;
    Scalars.reserve(Lanes);
    for (unsigned Lane = 0; Lane < Lanes; ++Lane)
      Scalars.push_back(addLane(I, Lane));
    return hasResult(I) ? Own.add({{I.T.Element, Lanes}, Assemble(), Scalars})
                        : Scalars.back();
  }

  ValueId widenIndex(const Expr &Value, TypeId Element) {
    using Kind = Expr::Kind;
    if (std::optional<Expr> Slope = slopeOf(Value))
      return Slope->is(0) ? addFirstLane({{Element}, Index{Value}})
                          : addWide({{Element}, Ramp{Value, *Slope}});
    if (Element == Boolean && Value.kind() == Kind::AtLeast)
      if (Expr Slack = Value.operand(0) - Value.operand(1); slopeOf(Slack))
        return addWide({{}, NonNegative(), {widenIndex(Slack, P.indexType())}});
    if (Element == Boolean &&
        is_contained({Kind::And, Kind::Or}, Value.kind())) {
      ValueId First = widenIndex(Value.operand(0), Boolean),
              Second = widenIndex(Value.operand(1), Boolean);
      bool IsAnd = Value.kind() == Kind::And;
      return addWide({{},
                      Select(),
                      {First, IsAnd ? Second : First, IsAnd ? First : Second}});
    }
    return addEachLane({{Element}, Index{Value}});
  }

  /// The bytes from one lane to the next, if they are all the same.
  std::optional<Expr> strideOf(const Instr &I,
                               const MemoryAccess &Access) const {
    if (Access.IsIndirect) {
      if (!isVector(I.Operands.back()))
        return 0;
      ArrayRef<Expr> Terms = Access.AddressTerms;
      if (Terms.empty() || isVector(I.Predicate) ||
          any_of(Terms.drop_front(), [&](const Expr &Term) {
            return Term.uses(numberOf(Counter));
          }))
        return std::nullopt;
      return slopeOf(Terms.front());
    }
    if (P[Access.Place.Buffer].K == Buffer::Kind::Rows &&
        slopeOf(Access.Place.Subscripts[0]) != Expr(0))
      return std::nullopt;
    return slopeOf(P.offsetOf(Access.Place));
  }

  ValueId widenAccess(Instr I) {
    MemoryAccess &Access = *accessOf(I);
    std::optional<Expr> Stride = strideOf(I, Access);
    bool IsMasked = isVector(I.Predicate);
    if (Access.IsIndirect && Stride)
      I.Operands.back() = laneOf(I.Operands.back(), 0);
    if (Stride == Expr(0) &&
        (hasResult(I) || !(IsMasked || isVector(I.Operands[0])))) {
      if (I.Predicate && IsMasked)
        I.Predicate = Own.add({{}, AnyLane(), {*I.Predicate}});
      return addFirstLane(std::move(I));
    }
    int64_t Bytes = P.bytesOf(I.T.Element);
    bool IsDense = Stride == Expr(Bytes) || Stride == Expr(-Bytes);
    // A row's pointer may be read only if the row is.
    bool CanMask = IsDense && !(IsMasked &&
                                P[Access.Place.Buffer].K == Buffer::Kind::Rows);
    if (!Stride ||
        (Access.IsIndirect ? Stride->is(0) : I.Predicate && !CanMask))
      return addEachLane(I);
    Access.LaneStride = *Stride;
    if (!hasResult(I))
      I.Operands[0] = asVector(I.Operands[0]);
    I.T.Lanes = Lanes;
    return addFirstLane(std::move(I));
  }

  ValueId widen(Instr I, ArrayRef<ValueId> Widened) {
    renameOperands(I, Widened);
    if (accessOf(I))
      return widenAccess(std::move(I));
    if (const auto *Value = std::get_if<Index>(&I.Op))
      return widenIndex(Value->Value, I.T.Element);
    if (std::holds_alternative<Trace>(I.Op))
      return addEachLane(I);
    if (none_of(I.Operands, [&](ValueId Value) { return isVector(Value); }) &&
        !isVector(I.Predicate))
      return addFirstLane(std::move(I));
    if (const auto *Op = std::get_if<Compute>(&I.Op)) {
      VectorForm Form = infoOf(Op->Code).Vector;
      // The emitter must see which calls are one, to keep errno right, and
      // makes a loop of those that hardly ever run.
      if ((Form == VectorForm::PerLane && !setsErrno(Op->Code) &&
           Op->Code != Opcode::ComplexProduct) ||
          (Form == VectorForm::Lanewise && I.Predicate))
        return addEachLane(I);
    }
    if (std::holds_alternative<Select>(I.Op))
      return Own.add(
          {{I.T.Element, Lanes},
           Select(),
           {I.Operands[0], asVector(I.Operands[1]), asVector(I.Operands[2])}});
    return addWide(std::move(I));
  }

  Program &P;
  VarId Counter;
  unsigned Lanes;
  Instance &Own;
  std::map<ValueId, ValueId> Broadcasts;
};

} // namespace

void vectorize(Program &P) {
  rewrite(P.Body, [&](Stmt &S, Block &Out) {
    auto *Loop = S.as<Vector>();
    if (!Loop)
      return false;
    forEachInstance(Loop->Body,
                    [&](Instance &Own) { Widener(P, *Loop, Own).run(); });
    std::move(Loop->Body.begin(), Loop->Body.end(), std::back_inserter(Out));
    return true;
  });
}

} // namespace polly
