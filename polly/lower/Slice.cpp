#include "polly/lower/Slice.h"

using namespace polly::loopir;

namespace polly {

ValueId Slice::load(TypeId Element, Address Place) {
  return add({{Element}, Load{{std::move(Place), 0, 1, false}}});
}

void Slice::store(Address Place, ValueId Value,
                  std::optional<ValueId> Predicate) {
  add({Built[Value].T,
       Store{{std::move(Place), 0, 1, false}},
       {Value},
       Predicate});
}

ValueId Slice::copy(ValueId Value) {
  if (std::optional<ValueId> Known = Copies[numberOf(Value)])
    return *Known;
  Instr I = Source[Value];
  if (I.is<Select>())
    if (const auto *Known = std::get_if<Index>(&Built[copy(I.Operands[0])].Op);
        Known && Known->Value.is(1))
      return copy(I.Operands[1]);
  for (ValueId &Operand : I.Operands)
    Operand = copy(Operand);
  if (I.Predicate)
    I.Predicate = copy(*I.Predicate);
  ValueId Own = add(std::move(I));
  provide(Value, Own);
  return Own;
}

} // namespace polly
