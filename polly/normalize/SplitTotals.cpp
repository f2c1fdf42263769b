#include "polly/normalize/SplitTotals.h"

#include "polly/model/Rewrite.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

using Kind = Operation::Kind;

/// The accesses to written arrays that stay put in the two innermost loops, and
/// all that depends on those. None if anything else has an effect that does.
static BitVector findTotals(const Statement &Stmt) {
  auto Moves = [&](const Access &A) {
    return A.IsIndirect || any_of(A.Subscripts, [&](const PwAff &F) {
             return dimensionsOf(F) >> (Stmt.Loops.size() - 2);
           });
  };
  auto IsTotal = [&](unsigned Array) {
    return any_of(Stmt.Accesses,
                  [&](const Access &A) {
                    return A.Array == Array && A.IsWrite;
                  }) &&
           none_of(Stmt.Accesses, [&](const Access &A) {
             return A.Array == Array && Moves(A);
           });
  };
  BitVector Totals(Stmt.Operations.size());
  for (auto [Number, Op] : enumerate(Stmt.Operations)) {
    bool IsOwn = Op.isAccess() && IsTotal(Stmt.Accesses[Op.Source].Array);
    Totals[Number] = IsOwn || any_of(Op.needs(), [&](unsigned Need) {
                       return Totals[Need];
                     });
    if (Totals[Number] && !IsOwn && (Op.isAccess() || Op.setsErrno()))
      return {};
  }
  return Totals;
}

/// Appends an access to a new element for each instance.
static Operation &addAccess(Statement &Stmt, unsigned Array, Kind K,
                            unsigned Type) {
  Access &A = Stmt.Accesses.emplace_back();
  A.Array = Array;
  A.IsWrite = K == Kind::Store;
  for (unsigned D : seq(Stmt.Loops.size()))
    A.Subscripts.push_back(dimensionOn(Stmt.Domain, D));
  Operation &Op = Stmt.Operations.emplace_back();
  Op.K = K;
  Op.Type = Type;
  Op.Source = Stmt.Accesses.size() - 1;
  return Op;
}

/// Returns the statement of \p Totals, which \p First then lacks.
static Statement splitOff(Scop &S, Statement &First, const BitVector &Totals) {
  Statement Second = First;
  BitVector IsData(Totals.size()), IsTerm(Totals.size());
  for (auto [Number, Op] : enumerate(Second.Operations)) {
    IsData[Number] =
        Op.isAccess() || Op.setsErrno() ||
        any_of(Op.needs(), [&](unsigned Need) { return IsData[Need]; });
    for (unsigned Need : Op.needs())
      if (Totals[Number] && !Totals[Need] && IsData[Need])
        IsTerm.set(Need);
  }
  for (unsigned Number : IsTerm.set_bits()) {
    unsigned Type = Second.Operations[Number].Type, Terms = S.Arrays.size();
    S.Arrays.push_back(
        {Array::Kind::Temporary, "terms", NoIndex, {}, 0, Type, First.Loops});
    addAccess(First, Terms, Kind::Store, Type).Operands = {Number};
    addAccess(Second, Terms, Kind::Load, Type);
    Second.Operations[Number] = Second.Operations.back();
    Second.Operations.pop_back();
  }
  BitVector Others = Totals;
  Others.flip().resize(First.Operations.size(), true);
  First = withEffects(First, Others);
  Second = withEffects(Second, Totals);
  Second.Number = NoIndex;
  return Second;
}

std::optional<Scop> splitTotals(const Scop &S,
                                ArrayRef<Dependence> Dependences) {
  for (auto [Number, Stmt] : enumerate(S.Statements)) {
    size_t Depth = Stmt.Loops.size();
    if (Depth < 2 || Stmt.isCompound() || !S.Hazards.empty())
      continue;
    BitVector Totals = findTotals(Stmt);
    auto IsCarriedAt = [&, Own = Number](size_t Level) {
      return any_of(Dependences, [&](const Dependence &D) {
        return D.IsFlow && D.Target == Own && D.Level == Level &&
               Level < D.Signs.size() &&
               none_of(
                   Totals.set_bits(),
                   [&](unsigned Place) {
                     const Operation &Op = S.Statements[Own].Operations[Place];
                     return Op.isAccess() &&
                            S.Statements[Own].Accesses[Op.Source].Array ==
                                D.Array;
                   });
      });
    };
    if (Totals.none() || !IsCarriedAt(Depth - 2) || !IsCarriedAt(Depth - 1))
      continue;
    Scop Split = S;
    Statement Second = splitOff(Split, Split.Statements[Number], Totals);
    Split.Statements.insert(Split.Statements.begin() + Number + 1,
                            std::move(Second));
    return Split;
  }
  return std::nullopt;
}

} // namespace polly
