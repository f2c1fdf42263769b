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

/// Whether any lane would change a cell, if those before it did not.
ValueId Widener::changesCells() {
  std::optional<ValueId> Changes;
  for (unsigned Place : Facts.Tail.set_bits()) {
    const Instr &I = Code[Place];
    const auto *Write = std::get_if<Store>(&I.Op);
    if (!Write) {
      Form Made = widen(I);
      Forms[Place] = std::move(Made);
      continue;
    }
    ValueId Old = asOld(addWhole({I.T, Load{*Write}}));
    ValueId Differ = addWide({{}, Differs(), {I.Operands[0], Old}});
    Changes =
        Changes
            ? Own.add({Own[Differ].T, Select(), {*Changes, *Changes, Differ}})
            : Differ;
  }
  return Own.add({{}, AnyLane(), {Changes.value_or(ValueId())}});
}

void Widener::addTail() {
  auto CanRunAhead = [&](unsigned Place) {
    const Instr &I = Code[Place];
    return !I.Predicate && !isPartOfRepeat(I) &&
           (accessOf(I) || isSpeculatable(I));
  };
  std::optional<ValueId> Gate;
  if (Own.RarelyChanges && !IsScalar && updatesCells() &&
      all_of(Facts.Tail.set_bits(), CanRunAhead))
    Gate = Own.add({{}, Skip(), {changesCells()}});
  for (unsigned Lane = 0; Lane < Lanes; ++Lane)
    addInLane(to_vector(Facts.Tail.set_bits()), Lane);
  if (Gate)
    Own.Code[numberOf(*Gate)].Op =
        Skip{static_cast<unsigned>(Own.Code.size() - numberOf(*Gate) - 1)};
}

} // namespace polly
