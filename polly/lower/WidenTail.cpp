// What the lanes must do in the order of the source.

#include "polly/lower/Widener.h"

#include "polly/loopir/Traversal.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

/// Whether it is `cell = cell + term`, in any order.
bool Widener::isIntegerSum() const {
  auto Places = to_vector(Facts.Tail.set_bits());
  if (IsScalar || Places.size() != 3 ||
      any_of(Places, [&](unsigned Place) { return Code[Place].Predicate; }) ||
      !updatesCells())
    return false;
  const Instr &Update = Code[Places[1]];
  const auto *Op = std::get_if<Compute>(&Update.Op);
  return Op && Op->Code == Opcode::Add && Op->IsReorderable &&
         count(Update.Operands, ValueId(Places[0])) == 1 &&
         Code[Places[2]].Operands == std::vector{ValueId(Places[1])} &&
         Code[Places[0]].is<Load>() && Code[Places[2]].is<Store>() &&
         accessOf(Code[Places[0]])->Place.Subscripts ==
             accessOf(Code[Places[2]])->Place.Subscripts;
}

/// Whether all lanes touch the same elements in it.
bool Widener::updatesCells() const {
  return all_of(Facts.Tail.set_bits(), [&](unsigned Place) {
    const Instr &I = Code[Place];
    return !accessOf(I) || (!accessOf(I)->IsIndirect && strideOf(I) == Expr(0));
  });
}

/// LLVM has patterns for such sums of narrow products and distances.
void Widener::addSum() {
  for (unsigned Place : Facts.Tail.set_bits()) {
    Instr I = Code[Place];
    for (ValueId &Operand : I.Operands)
      if (!Facts.Tail[numberOf(Operand)])
        Operand =
            asOld(Own.add({I.T, LaneSum(), {asVector(wholeOf(Operand))}}));
    Forms[Place] = {addWhole(std::move(I))};
  }
}

/// The values of which \p I picks one, if it does no more than that.
static ArrayRef<ValueId> choicesOf(const Instr &I) {
  const auto *Op = std::get_if<Compute>(&I.Op);
  if (I.is<Select>() || (Op && Op->Code == Opcode::Select))
    return ArrayRef(I.Operands).drop_front();
  return Op && infoOf(Op->Code).Reduces == Reduction::Extreme
             ? ArrayRef(I.Operands)
             : ArrayRef<ValueId>();
}

/// Whether \p Write may store what it has loaded from its element.
static bool mayKeepValue(ArrayRef<Instr> Code, const Instr &Write) {
  BitVector IsOld(Code.size());
  for (auto [Place, I] : enumerate(Code))
    IsOld[Place] =
        (I.is<Load>() &&
         accessOf(I)->Place.Buffer == accessOf(Write)->Place.Buffer &&
         accessOf(I)->Place.Subscripts == accessOf(Write)->Place.Subscripts) ||
        any_of(choicesOf(I), [&](ValueId Own) { return IsOld[numberOf(Own)]; });
  return IsOld[numberOf(Write.Operands[0])];
}

/// The part of the tail that tells whether a lane has any effect. Nothing if
/// each lane has one, or if that part cannot run for all lanes at once.
std::optional<BitVector> Widener::findTests() const {
  BitVector Tests(Code.size());
  auto IsCell = [&](const Instr &I) {
    return !I.Predicate && !accessOf(I)->IsIndirect && strideOf(I) == Expr(0);
  };
  auto Places = to_vector(Facts.Tail.set_bits());
  for (unsigned Place : reverse(Places)) {
    const Instr &I = Code[Place];
    bool HasEffect = !hasResult(I) || setsErrno(I);
    if (isPartOfRepeat(I) ||
        (Tests[Place] && !(I.is<Load>() ? IsCell(I) : isSpeculatable(I))) ||
        (HasEffect && !I.Predicate &&
         !(I.is<Store>() && IsCell(I) && mayKeepValue(Code, I))))
      return std::nullopt;
    if (I.Predicate && (HasEffect || Tests[Place]))
      Tests.set(numberOf(*I.Predicate));
    if (Tests[Place] || (HasEffect && !I.Predicate))
      for (ValueId Operand : I.Operands)
        Tests.set(numberOf(Operand));
  }
  return Tests &= Facts.Tail;
}

/// Whether any lane would have an effect, if those before it had none.
ValueId Widener::anyLaneActs(const BitVector &Tests) {
  ValueId Any = constant(false, {Boolean, Lanes});
  for (unsigned Place : Facts.Tail.set_bits()) {
    const Instr &I = Code[Place];
    if (Tests[Place]) {
      Form Made = widen(I);
      Forms[Place] = std::move(Made);
    }
    if (hasResult(I) && !setsErrno(I))
      continue;
    ValueId Acts =
        I.Predicate ? asVector(wholeOf(*I.Predicate))
                    : addWide({{},
                               Differs(),
                               {I.Operands[0],
                                asOld(addWhole({I.T, Load{*accessOf(I)}}))}});
    Any = Own.add({Own[Any].T, Select(), {Any, Any, Acts}});
  }
  return Own.add({{}, AnyLane(), {Any}});
}

/// Whether the tail compares with what it has stored, as a running maximum
/// does. Each change makes the next less likely.
bool Widener::keepsRecord(const BitVector &Tests) const {
  return any_of(Tests.set_bits(), [&](unsigned Place) {
    const auto *Op = std::get_if<Compute>(&Code[Place].Op);
    return Code[Place].T.Element == Boolean ||
           (Op && infoOf(Op->Code).Reduces == Reduction::Extreme);
  });
}

void Widener::addTail() {
  std::optional<BitVector> Tests = IsScalar ? std::nullopt : findTests();
  std::optional<ValueId> Gate;
  // Each lane also has to take its terms out of their vectors.
  if (Tests && Lanes * (Facts.Tail.count() + 1) >= WorthABranch)
    Gate = Own.add(
        {{},
         Skip{0, keepsRecord(*Tests) ? Skip::Share::Few : Skip::Share::Unknown},
         {anyLaneActs(*Tests)}});
  for (unsigned Lane = 0; Lane < Lanes; ++Lane)
    addInLane(to_vector(Facts.Tail.set_bits()), Lane);
  if (Gate)
    std::get<Skip>(Own.Code[numberOf(*Gate)].Op).Count =
        Own.Code.size() - numberOf(*Gate) - 1;
}

} // namespace polly
