#include "polly/model/OrderedTail.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace polly::isl;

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

static bool staysPut(const Access &A, unsigned Dimension) {
  return none_of(A.Subscripts, [&](const PwAff &F) {
    return dimensionsOf(F) & only(Dimension);
  });
}

static bool rarelyChanges(const Statement &S, const BitVector &Chain,
                          unsigned Dimension) {
  // A shorter chain is as quick as the test, and data can defeat the test.
  constexpr unsigned ShortestChain = 4;
  unsigned Length = 0;
  for (unsigned Number : Chain.set_bits()) {
    const Operation &Op = S.Operations[Number];
    if (!Op.info().IsSpeculatable || Op.Predicate != NoIndex ||
        (Op.K == Kind::Store && !selects(S, Op)) ||
        (Op.isAccess() && (S.Accesses[Op.Source].IsIndirect ||
                           !staysPut(S.Accesses[Op.Source], Dimension))))
      return false;
    // These take several instructions, for the sake of NaN.
    Length += isExtreme(Op) ? ShortestChain : !Op.isAccess();
  }
  return Length >= ShortestChain;
}

/// Whether \p Second touches what \p First does, a fixed number of steps of
/// \p Dimension later.
static bool follows(const Statement &S, const AccessTable &Elements,
                    unsigned First, unsigned Second, unsigned Dimension) {
  bool IsLater = false;
  for (unsigned D = 0; D < S.Accesses[First].Subscripts.size(); ++D) {
    std::optional<int64_t> Gap = Elements.gap(First, Second, D);
    if (Gap == 0 && !(Elements.dimensionsOf(First, D) & only(Dimension)))
      continue;
    int64_t Slope = Elements.slopeOf(First, D, Dimension).value_or(0);
    if (!Gap || Slope == 0 || *Gap % Slope != 0 || *Gap / Slope <= 0)
      return false;
    IsLater = true;
  }
  return IsLater;
}

/// Whether one subscript gives each lane a row of the array to itself.
static bool hasRowForEachLane(const Statement &S, const AccessTable &Elements,
                              unsigned Written, unsigned Dimension) {
  const Access &Store = S.Accesses[Written];
  return any_of(seq<unsigned>(Store.Subscripts.size()), [&](unsigned D) {
    return Elements.slopeOf(Written, D, Dimension).value_or(0) != 0 &&
           all_of(enumerate(S.Accesses), [&](const auto &Entry) {
             return Entry.value().Array != Store.Array ||
                    Elements.gap(Written, Entry.index(), D) == 0;
           });
  });
}

static bool lanesMayMeet(const Statement &S, const AccessTable &Elements,
                         unsigned Written, unsigned Dimension) {
  return !(Elements.dimensionsOf(Written) & only(Dimension)) ||
         any_of(enumerate(S.Accesses), [&](const auto &Entry) {
           const Access &A = Entry.value();
           return A.Array == S.Accesses[Written].Array &&
                  (A.IsIndirect ||
                   (!A.IsWrite &&
                    follows(S, Elements, Written, Entry.index(), Dimension)));
         });
}

OrderedTail orderedTail(const Statement &S, const AccessTable &Elements,
                        unsigned Dimension) {
  OrderedTail Tail{{}, BitVector(S.Operations.size())};
  auto IsOrdered = [&](const Operation &Op) {
    return Op.isAccess() &&
           is_contained(Tail.Arrays, S.Accesses[Op.Source].Array);
  };
  auto IsInTail = [&](unsigned Number) {
    return Number != NoIndex && Tail.Operations.test(Number);
  };
  for (const Operation &Op : S.Operations)
    if (Op.K == Kind::Store && !IsOrdered(Op) &&
        lanesMayMeet(S, Elements, Op.Source, Dimension) &&
        !hasRowForEachLane(S, Elements, Op.Source, Dimension))
      Tail.Arrays.push_back(S.Accesses[Op.Source].Array);
  for (size_t Closed = 0; Closed < Tail.Arrays.size();) {
    Closed = Tail.Arrays.size();
    for (const auto &[Number, Op] : enumerate(S.Operations)) {
      if (!IsOrdered(Op) && !IsInTail(Op.Predicate) &&
          none_of(Op.Operands, IsInTail))
        continue;
      Tail.Operations.set(Number);
      if (Op.K == Kind::Store && !IsOrdered(Op))
        Tail.Arrays.push_back(S.Accesses[Op.Source].Array);
    }
  }
  Tail.RarelyChanges = rarelyChanges(S, Tail.Operations, Dimension);
  return Tail;
}

} // namespace polly
