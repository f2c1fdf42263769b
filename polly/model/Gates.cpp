#include "polly/model/Gates.h"

#include "polly/model/AccessTable.h"
#include "polly/model/IslExpr.h"
#include "polly/model/Rewrite.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <set>

using namespace llvm;
using namespace polly::isl;

namespace polly {

using Kind = Operation::Kind;

/// \p Domain without what it says of the dimensions that are not \p Kept.
static Set along(Set Domain, DimensionSet Kept) {
  for (unsigned D : seq(dimensionCount(Domain)))
    if (!(Kept & only(D)))
      Domain = take(isl_set_eliminate, Domain, isl_dim_set, D, 1);
  return coalesce(Domain);
}

/// Whether each of \p Sides runs over one range, whatever the other dimensions.
static bool areIndependent(const Set &Domain, DimensionSet Sides) {
  Set Product = along(Domain, ~Sides);
  for (unsigned D : seq(dimensionCount(Domain))) {
    if (!(Sides & only(D)))
      continue;
    Set Side = along(Domain, only(D));
    if (!isPolyhedron(Side))
      return false;
    Product = Product & Side;
  }
  return provenSubset(Product, Domain);
}

/// The dimensions of the gate \p Test, if the guard can compute it.
static std::optional<DimensionSet> dimensionsOfGate(const Scop &S,
                                                    const Statement &Test) {
  DimensionSet Found = 0;
  AccessTable Elements(Test);
  for (const Operation &Op : Test.Operations) {
    if (!Op.info().IsSpeculatable || Op.K >= Kind::Store)
      return std::nullopt;
    for (const Operation::Term &Term : Op.Terms)
      Found |= dimensionsOf(Term.Value);
    for (unsigned D : seq<unsigned>(Op.Condition ? Test.Loops.size() : 0))
      if (keep(isl_set_involves_dims, Op.Condition, isl_dim_set, D, 1) !=
          isl_bool_false)
        Found |= only(D);
    if (Op.K != Kind::Load)
      continue;
    const Access &A = Test.Accesses[Op.Source];
    if (A.IsIndirect || S.Arrays[A.Array].K > Array::Kind::Rows ||
        !isReadOnly(S, A.Array))
      return std::nullopt;
    Found |= Elements.dimensionsOf(Op.Source);
  }
  return Found;
}

/// Makes the only store of \p Stmt write the old value where \p Gate is shut.
static void selectOldValue(Statement &Stmt, unsigned Gate, unsigned Old) {
  Operation Store = Stmt.Operations.back();
  Operation &Choice = Stmt.Operations.back() = Operation();
  Choice.K = Kind::Select;
  Choice.Type = Store.Type;
  Choice.Operands = {Gate, Store.Operands[0], Old};
  Store.Operands[0] = Stmt.Operations.size() - 1;
  Stmt.Operations.push_back(std::move(Store));
}

static bool openGate(Scop &S, Statement &Stmt) {
  unsigned Predicate = std::exchange(Stmt.Gate, NoIndex);
  Statement Test = sliceOf(Stmt, Predicate);
  std::optional<DimensionSet> Moving = dimensionsOfGate(S, Test);
  Set Domain = restrictParameters(Stmt.Domain, S.Context);
  if (!Moving || !areIndependent(along(Domain, *Moving), *Moving))
    return false;

  AccessTable Elements(Stmt);
  // For each access: the dimensions of the gate along which it stays put.
  std::set<DimensionSet> Searched;
  bool MayBeShut = true;
  for (Operation &Op : Stmt.Operations) {
    if (Op.Predicate != Predicate) {
      MayBeShut &= Op.Predicate == NoIndex;
      continue;
    }
    Op.Predicate = NoIndex;
    MayBeShut &= Op.isAccess() && !Stmt.Accesses[Op.Source].IsIndirect;
    if (!Op.isAccess())
      continue;
    Access &A = Stmt.Accesses[Op.Source];
    A.IsUncertain = A.IsIndirect;
    Searched.insert(*Moving & ~Elements.dimensionsOf(Op.Source));
  }
  unsigned Old = accumulatorOf(Stmt);
  MayBeShut &= Old != NoIndex && Stmt.Operations.back().K == Kind::Store &&
               all_of(Searched, [&](DimensionSet Sides) {
                 return Sides != 0 && areIndependent(Domain, Sides);
               });
  if (MayBeShut) {
    selectOldValue(Stmt, Predicate, Old);
  } else {
    Searched = {0};
    Operation &Open = Stmt.Operations[Predicate] = Operation();
    Open.K = Kind::Test;
    Open.Type = BooleanType;
    Open.Condition = universeOf(Domain);
  }
  std::vector<ExprRange> Ranges;
  for (unsigned D : seq<unsigned>(Stmt.Loops.size()))
    Ranges.push_back(rangeOf(dimensionOn(Domain, D), Domain, S.Context));
  for (DimensionSet Sampled : Searched)
    S.Gates.push_back({Test, *Moving, Sampled, Ranges});
  Stmt = specialize(Stmt, Stmt.Domain, S.Context);
  return true;
}

bool openGates(Scop &S) {
  for (Statement &Stmt : S.Statements)
    if (Stmt.Gate != NoIndex && !openGate(S, Stmt))
      return false;
  if (!S.Gates.empty()) {
    Check &Open = S.Guard.emplace_back();
    Open.K = Check::Kind::Data;
    Open.Subject = GatesAreOpen;
  }
  return true;
}

} // namespace polly
