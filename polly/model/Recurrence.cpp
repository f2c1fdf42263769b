#include "polly/model/Recurrence.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace polly {

using Kind = Operation::Kind;

static bool isExtreme(const Operation &Op) {
  return Op.info().Reduces == Reduction::Extreme &&
         Op.info().Cost == CostClass::FloatArithmetic;
}

/// Whether \p Store may leave its element as it is.
static bool selects(const Statement &S, const Operation &Store) {
  const Operation &Value = S.Operations[Store.Operands[0]];
  auto IsOld = [&](unsigned Number) {
    const Operation &Old = S.Operations[Number];
    return Old.K == Kind::Load &&
           sameElement(S.Accesses[Old.Source], S.Accesses[Store.Source]);
  };
  return (Value.K == Kind::Select || Value.Code == Opcode::Select ||
          isExtreme(Value)) &&
         any_of(Value.Operands, IsOld) &&
         none_of(Value.Operands, [&](unsigned Number) {
           return S.Operations[Number].info().Reduces != Reduction::None &&
                  any_of(S.Operations[Number].Operands, IsOld);
         });
}

static bool rarelyChanges(const Statement &S, const BitVector &Chain) {
  // A shorter chain is as quick as the test, and data can defeat the test.
  constexpr unsigned ShortestChain = 4;
  unsigned Length = 0;
  for (unsigned Number : Chain.set_bits()) {
    const Operation &Op = S.Operations[Number];
    if (!Op.info().IsSpeculatable || Op.Predicate != NoIndex ||
        (Op.K == Kind::Store && !selects(S, Op)))
      return false;
    // These take several instructions, for the sake of NaN.
    Length += isExtreme(Op) ? ShortestChain : !Op.isAccess();
  }
  return Length >= ShortestChain;
}

std::optional<Recurrence> recurrenceOf(const Statement &S, unsigned Dimension) {
  Recurrence Found{{}, BitVector(S.Operations.size())};
  for (const Operation &Op : S.Operations) {
    if (Op.K != Kind::Store)
      continue;
    const Access &Cell = S.Accesses[Op.Source];
    if (Cell.IsIndirect || any_of(Cell.Subscripts, [&](const isl::PwAff &F) {
          return dimensionsOf(F) & only(Dimension);
        }))
      continue;
    if (any_of(S.Accesses, [&](const Access &A) {
          return A.Array == Cell.Array && !sameElement(A, Cell);
        }))
      return std::nullopt;
    Found.Cells.push_back(Cell.Array);
  }
  if (Found.Cells.empty())
    return std::nullopt;
  for (const auto &[Number, Op] : enumerate(S.Operations)) {
    bool IsOfCell =
        Op.isAccess() && is_contained(Found.Cells, S.Accesses[Op.Source].Array);
    bool Depends =
        (Op.Predicate != NoIndex && Found.Chain[Op.Predicate]) ||
        any_of(Op.Operands, [&](unsigned Own) { return Found.Chain[Own]; });
    if (Depends && !IsOfCell && (Op.isAccess() || Op.setsErrno()))
      return std::nullopt;
    Found.Chain[Number] = IsOfCell || Depends;
  }
  Found.RarelyChanges = rarelyChanges(S, Found.Chain);
  return Found;
}

} // namespace polly
