#include "polly/model/OrderedTail.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

using Kind = Operation::Kind;

/// Whether each store of \p Tail depends on a comparison with what is stored.
static bool keepsRecord(const Statement &S, const BitVector &Tail) {
  // The values that are what was loaded, unless such a comparison says no.
  BitVector IsKept(Tail.size());
  for (unsigned Number : Tail.set_bits()) {
    const Operation &Op = S.Operations[Number];
    bool Picks = Op.info().Reduces == Reduction::Extreme ||
                 ((Op.K == Kind::Select || Op.Code == Opcode::Select) &&
                  Tail[Op.Operands[0]]);
    IsKept[Number] = Op.K == Kind::Load
                         ? Op.Operands.empty()
                         : Picks && any_of(Op.Operands, [&](unsigned Own) {
                             return IsKept[Own];
                           });
    if (Op.K == Kind::Store &&
        !(Op.Predicate == NoIndex ? IsKept[Op.Operands[0]]
                                  : Tail[Op.Predicate]))
      return false;
  }
  return true;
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
  Tail.KeepsRecord =
      keepsRecord(S, Tail.Operations) &&
      none_of(enumerate(S.Accesses), [&](const auto &Entry) {
        return !Entry.value().IsWrite &&
               is_contained(Tail.Arrays, Entry.value().Array) &&
               (Elements.dimensionsOf(Entry.index()) & only(Dimension));
      });
  return Tail;
}

} // namespace polly
