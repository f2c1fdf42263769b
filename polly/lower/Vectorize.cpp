#include "polly/lower/Vectorize.h"

#include "polly/loopir/Traversal.h"
#include "polly/lower/Branches.h"
#include "polly/lower/DeferChecks.h"
#include "polly/lower/Widener.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

/// Drops the loads and the arithmetic that nothing uses.
static void removeDeadCode(Instance &Own) {
  std::vector<Instr> Code = std::exchange(Own.Code, {});
  BitVector IsLive(Code.size());
  for (size_t Place = Code.size(); Place-- > 0;) {
    const Instr &I = Code[Place];
    if (!IsLive[Place] && hasResult(I) && !setsErrno(I) && !I.is<Carried>())
      continue;
    IsLive.set(Place);
    for (ValueId Operand : I.Operands)
      IsLive.set(numberOf(Operand));
    if (I.Predicate)
      IsLive.set(numberOf(*I.Predicate));
  }
  std::vector<ValueId> Moved(Code.size());
  for (unsigned Place : IsLive.set_bits()) {
    if (auto *Gate = std::get_if<Skip>(&Code[Place].Op))
      Gate->Count = count_if(seq(Gate->Count), [&](unsigned Ahead) {
        return IsLive[Place + 1 + Ahead];
      });
    renameOperands(Code[Place], Moved);
    Moved[Place] = Own.add(std::move(Code[Place]));
  }
}

void Widener::run() {
  widenRange(0, Code.size());
  IsInTail = true;
  if (isIntegerSum())
    addSum();
  else if (Facts.Tail.any())
    addTail();
  removeDeadCode(Own);
  for (Expr &E : Own.Counters)
    E = E.substitute(numberOf(Counter), 0);
}

std::optional<Expr> Widener::slopeOf(const Expr &E) const {
  return E.slope(numberOf(Counter));
}

bool Widener::varies(std::optional<ValueId> Old) const {
  if (!Old)
    return false;
  const std::optional<ValueId> &Whole = Forms[numberOf(*Old)].Whole;
  return !Whole || isVector(*Whole);
}

ValueId Widener::wholeOf(ValueId Old) const {
  const std::optional<ValueId> &Whole = Forms[numberOf(Old)].Whole;
  assert(Whole && "it has only lanes");
  return Whole.value_or(ValueId());
}

/// Lets a new value stand where an old one is expected.
ValueId Widener::asOld(ValueId New) {
  Forms.push_back({New});
  return ValueId(Forms.size() - 1);
}

ValueId Widener::asVector(ValueId New) {
  if (isVector(New))
    return New;
  auto [Entry, IsNew] = Broadcasts.try_emplace(New);
  if (IsNew)
    Entry->second = Own.add({{Own[New].T.Element, Lanes}, Broadcast(), {New}});
  return Entry->second;
}

ValueId Widener::laneOf(ValueId Old, unsigned Lane) {
  if (const Values &Scalars = Forms[numberOf(Old)].Lanes; !Scalars.empty())
    return Scalars[Lane];
  ValueId Whole = wholeOf(Old);
  return isVector(Whole)
             ? Own.add({{Own[Whole].T.Element}, Extract{Lane}, {Whole}})
             : Whole;
}

/// The second matters only where the first is true.
ValueId Widener::both(ValueId First, ValueId Second) {
  return Own.add({Own[First].T, Select(), {First, Second, First}});
}

/// \p I has new operands.
ValueId Widener::add(Instr I, unsigned Lane) {
  substitute(I, Counter, Lane);
  if (mayAlias(I) && !IsInTail && accessOf(I)->Overlap != Aliasing::Deferred)
    accessOf(I)->Overlap = Aliasing::Checked;
  return Own.add(std::move(I));
}

std::vector<Expr> Widener::ranksInLanes(ArrayRef<Expr> Rank) const {
  std::vector<Expr> All;
  for (unsigned Lane : seq(Lanes))
    for (const Expr &Digit : Rank)
      All.push_back(Digit.substitute(numberOf(Counter), Lane));
  return All;
}

/// For one call that stands for those of all lanes. Ranks rise or fall along
/// the lanes.
std::vector<Expr> Widener::highestOf(ArrayRef<Expr> Rank) const {
  auto In = [&](const Expr &Digit, unsigned Lane) {
    return Digit.substitute(numberOf(Counter), Lane);
  };
  Expr Rises = 1;
  for (const Expr &Digit : reverse(Rank)) {
    Expr Growth = In(Digit, Lanes - 1) - In(Digit, 0);
    Rises = select(equal(Growth, 0), Rises, atLeast(Growth, 0));
  }
  std::vector<Expr> Highest;
  for (const Expr &Digit : Rank)
    Highest.push_back(select(Rises, In(Digit, Lanes - 1), In(Digit, 0)));
  return Highest;
}

/// Takes each operand as it is, or as a vector if it is among the first
/// \p Widened.
ValueId Widener::addWhole(Instr I, size_t Widened) {
  for (auto [Place, Operand] : enumerate(I.Operands))
    Operand = Place < Widened ? asVector(wholeOf(Operand)) : wholeOf(Operand);
  if (I.Predicate)
    I.Predicate = wholeOf(*I.Predicate);
  if (auto *Op = std::get_if<Compute>(&I.Op))
    Op->Rank = I.T.Lanes > 1 ? ranksInLanes(Op->Rank) : highestOf(Op->Rank);
  return add(std::move(I), 0);
}

ValueId Widener::addWide(Instr I) {
  I.T.Lanes = Lanes;
  return addWhole(I, I.Operands.size());
}

ValueId Widener::addLane(Instr I, unsigned Lane) {
  for (ValueId &Operand : I.Operands)
    Operand = laneOf(Operand, Lane);
  if (I.Predicate)
    I.Predicate = laneOf(*I.Predicate, Lane);
  return add(std::move(I), Lane);
}

Widener::Form Widener::addEachLane(const Instr &I) {
  Form Made;
  for (unsigned Lane = 0; Lane < Lanes; ++Lane)
    Made.Lanes.push_back(addLane(I, Lane));
  if (hasResult(I) && !IsScalar)
    Made.Whole = Own.add({{I.T.Element, Lanes},
                          Assemble(),
                          {Made.Lanes.begin(), Made.Lanes.end()}});
  return Made;
}

Widener::Form Widener::widenIndex(const Expr &Value, TypeId Element) {
  using Kind = Expr::Kind;
  auto Part = [&](const Expr &E, TypeId Type) {
    Forms.push_back(widenIndex(E, Type));
    return ValueId(Forms.size() - 1);
  };
  if (std::optional<Expr> Slope = slopeOf(Value))
    return {Slope->is(0) ? addWhole({{Element}, Index{Value}})
                         : addWide({{Element}, Ramp{Value, *Slope}})};
  if (Element == Boolean && Value.kind() == Kind::AtLeast)
    if (Expr Slack = Value.operand(0) - Value.operand(1); slopeOf(Slack))
      return {addWide({{}, NonNegative(), {Part(Slack, P.indexType())}})};
  if (Element == Boolean && is_contained({Kind::And, Kind::Or}, Value.kind())) {
    ValueId First = Part(Value.operand(0), Boolean),
            Second = Part(Value.operand(1), Boolean);
    bool IsAnd = Value.kind() == Kind::And;
    return {addWide({{},
                     Select(),
                     {First, IsAnd ? Second : First, IsAnd ? First : Second}})};
  }
  return addEachLane({{Element}, Index{Value}});
}

/// Whether an address has its stride also in the lanes that do not use it.
bool Widener::holdsInIdleLanes(ValueId Old) const {
  if (!varies(Old))
    return true;
  const Instr &I = Code[numberOf(Old)];
  const auto *Op = std::get_if<Compute>(&I.Op);
  return (I.is<Index>() || I.is<PointerAdd>() ||
          (Op && Op->Code == Opcode::GetElementPtr)) &&
         all_of(I.Operands,
                [&](ValueId Value) { return holdsInIdleLanes(Value); });
}

/// The bytes from one lane to the next, if they are all the same.
std::optional<Expr> Widener::strideOf(const Instr &I) const {
  const MemoryAccess &Access = *accessOf(I);
  if (Access.IsIndirect) {
    if (!varies(I.Operands.back()))
      return 0;
    ArrayRef<Expr> Terms = Access.AddressTerms;
    if (Terms.empty() ||
        (varies(I.Predicate) && !holdsInIdleLanes(I.Operands.back())) ||
        any_of(Terms.drop_front(),
               [&](const Expr &Term) { return Term.uses(numberOf(Counter)); }))
      return std::nullopt;
    return slopeOf(Terms.front());
  }
  if (P[Access.Place.Buffer].K == Buffer::Kind::Rows &&
      slopeOf(Access.Place.Subscripts[0]) != Expr(0))
    return std::nullopt;
  return slopeOf(P.offsetOf(Access.Place));
}

Widener::Form Widener::widenAccess(Instr I) {
  MemoryAccess &Access = *accessOf(I);
  std::optional<Expr> Stride = strideOf(I);
  bool IsMasked = varies(I.Predicate);
  int64_t Bytes = P.bytesOf(I.T.Element);
  bool IsDense = Stride == Expr(Bytes) || Stride == Expr(-Bytes);
  // A row's pointer may be read only if the row is.
  bool CanMask = IsDense && P[Access.Place.Buffer].K != Buffer::Kind::Rows;
  if (HasGathers && Access.IsIndirect && !Stride && hasResult(I) &&
      Access.Overlap == Aliasing::None && Bytes >= 4 &&
      P.Types[numberOf(I.T.Element)].IsPlainNumber) {
    Access.AddressTerms.clear();
    return {addWide(std::move(I))};
  }
  if (Access.IsIndirect && IsMasked && !CanMask && varies(I.Operands.back()))
    return addEachLane(I);
  if (Access.IsIndirect && Stride)
    I.Operands.back() = asOld(laneOf(I.Operands.back(), 0));
  if (Stride == Expr(0) &&
      (hasResult(I) || !(IsMasked || varies(I.Operands[0])))) {
    if (I.Predicate && IsMasked)
      I.Predicate = asOld(addWhole({{}, AnyLane(), {*I.Predicate}}));
    return {addWhole(std::move(I))};
  }
  if (!Stride || (Access.IsIndirect && Stride->is(0)) || (IsMasked && !CanMask))
    return addEachLane(I);
  Access.LaneStride = *Stride;
  I.T.Lanes = Lanes;
  return {addWhole(I, hasResult(I) ? 0 : 1)};
}

Widener::Form Widener::widen(const Instr &I) {
  if (accessOf(I))
    return widenAccess(I);
  if (const auto *Value = std::get_if<Index>(&I.Op))
    return widenIndex(Value->Value, I.T.Element);
  if (!I.is<Trace>() &&
      none_of(I.Operands, [&](ValueId Value) { return varies(Value); }) &&
      !varies(I.Predicate))
    return {addWhole(I)};
  if (I.is<Trace>() || I.is<CheckRange>())
    return addEachLane(I);
  if (const auto *Op = std::get_if<Compute>(&I.Op)) {
    VectorForm Kind = Op->vectorForm();
    // The emitter makes a loop of the calls under a mask.
    bool IsLoop =
        isRare(I) ||
        (varies(I.Predicate) && Op->Code != Opcode::FRem &&
         infoOf(Op->Code).Cost == CostClass::Call && I.T.Element != Boolean);
    if ((Kind == VectorForm::PerLane && !IsLoop &&
         !(HasGathers && Op->Code == Opcode::GetElementPtr)) ||
        (Kind == VectorForm::Lanewise && I.Predicate))
      return addEachLane(I);
  }
  if (!I.is<Select>())
    return {addWide(I)};
  ValueId Then = asVector(wholeOf(I.Operands[1]));
  ValueId Else = asVector(wholeOf(I.Operands[2]));
  return {Own.add(
      {{I.T.Element, Lanes}, Select(), {wholeOf(I.Operands[0]), Then, Else}})};
}

Widener::Form Widener::widenAt(unsigned Place) {
  Instr I = Code[Place];
  if (IsScalar)
    return Facts.Varying[Place] || varies(I.Predicate) || I.is<Trace>() ||
                   any_of(I.Operands,
                          [&](ValueId Value) { return varies(Value); })
               ? addEachLane(I)
               : Form{addWhole(I)};
  // What is the same in all lanes may run, since one of them is active.
  if (Active && !isSpeculatable(I) &&
      (Facts.Varying[Place] || varies(I.Predicate)))
    I.Predicate = I.Predicate
                      ? asOld(both(*Active, asVector(wholeOf(*I.Predicate))))
                      : asOld(*Active);
  if (const auto *Op = std::get_if<Compute>(&I.Op);
      Op && Op->QuietOperand && Active && Facts.Varying[Place]) {
    ValueId &Operand = I.Operands[*Op->QuietOperand];
    ValueId Mask = *Active, Wide = asVector(wholeOf(Operand));
    Operand = asOld(
        Own.add({Own[Wide].T, Select{/*IsQuiet=*/true}, {Mask, Wide, Wide}}));
  }
  Form Made = widen(I);
  if (Facts.Scalarized[Place] && Made.Lanes.empty() && Made.Whole &&
      isVector(*Made.Whole) && !I.Predicate)
    Made.Lanes = addEachLane(I).Lanes;
  return Made;
}

void Widener::widenRange(unsigned Place, unsigned End) {
  for (; Place < End; ++Place) {
    if (Facts.Tail[Place] || widenFields(Place))
      continue;
    if (!Code[Place].is<Repeat>()) {
      Form Made = widenAt(Place);
      Forms[Place] = std::move(Made);
      continue;
    }
    RepeatParts Loop = partsOf(Code, Place);
    if (!Facts.Varying[Place])
      addUniformLoop(Loop);
    else
      addDivergentLoop(Loop);
    Place = Loop.End - 1;
  }
}

/// Copies the instructions at \p Places for one lane.
void Widener::addInLane(ArrayRef<unsigned> Places, unsigned Lane) {
  std::vector<Instr> Copies;
  for (unsigned Place : Places) {
    Instr &I = Copies.emplace_back(Code[Place]);
    // These stand in a row, so take their lanes out of vectors first.
    if ((I.is<Carried>() || I.is<After>()) &&
        !is_contained(Places, numberOf(I.Operands[0])))
      I.Operands[0] = asOld(laneOf(I.Operands[0], Lane));
  }
  for (auto [Place, I] : zip(Places, Copies)) {
    // In the tail, loads are in order.
    if (IsInTail && I.is<CheckRange>())
      continue;
    ValueId Made = addLane(I, Lane);
    Forms[Place].Whole.reset();
    Forms[Place].Lanes.resize(Lanes);
    Forms[Place].Lanes[Lane] = Made;
  }
}

void vectorize(Program &P, bool HasGathers) {
  rewrite(P.Body, [&](Stmt &S, Block &Out) {
    auto *Loop = S.as<Vector>();
    if (!Loop)
      return false;
    forEachInstance(Loop->Body, [&](Instance &Own) {
      if (any_of(Own.Code, mayAlias))
        deferChecks(Own);
      Widener(P, *Loop, Own, HasGathers).run();
    });
    std::move(Loop->Body.begin(), Loop->Body.end(), std::back_inserter(Out));
    return true;
  });
  forEachInstance(P.Body, addBranches);
}

} // namespace polly
