#include "polly/normalize/PartialSums.h"

#include "polly/model/Rewrite.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

using Kind = Operation::Kind;

static std::optional<int64_t> identityOf(Opcode Code, unsigned Bits) {
  switch (Code) {
  case Opcode::Add:
  case Opcode::Or:
  case Opcode::Xor:
  case Opcode::umax:
    return 0;
  case Opcode::And:
  case Opcode::umin:
    return -1;
  case Opcode::smin:
    return maxIntN(Bits);
  case Opcode::smax:
    return minIntN(Bits);
  default:
    return std::nullopt;
  }
}

/// Whether the innermost loop of statement \p Number only combines terms with
/// the element that \p Old loads.
static bool isPlainReduction(const Scop &S, unsigned Number, unsigned Old) {
  const Statement &Stmt = S.Statements[Number];
  const Operation &Store = Stmt.Operations.back();
  if (Store.K != Kind::Store || Store.Predicate != NoIndex ||
      Stmt.isCompound() || !S.Types[Store.Type].IsPlainNumber)
    return false;
  const Operation &Update = Stmt.Operations[Store.Operands[0]];
  const Access &Sum = Stmt.Accesses[Store.Source];
  size_t Uses = 0;
  for (const Operation &Op : Stmt.Operations)
    Uses += count(Op.needs(), Old);
  Set Domain = restrictParameters(Stmt.Domain, S.Context);
  return Uses == 1 && Update.IsReorderable &&
         is_contained(Update.Operands, Old) &&
         none_of(Sum.Subscripts,
                 [&](const PwAff &F) {
                   return dimensionsOf(F) >> (Stmt.Loops.size() - 1);
                 }) &&
         count_if(S.Statements,
                  [&](const Statement &Other) {
                    return is_contained(Other.Loops, Stmt.Loops.back());
                  }) == 1 &&
         count_if(Stmt.Accesses, [&](const Access &A) {
           return A.Array == Sum.Array &&
                  !provenEmpty(accessRelation(S, A, Domain) &
                               accessRelation(S, Sum, Domain));
         }) == 2;
}

/// Puts statements before and after statement \p Number, which then has a sum
/// of its own.
static void separate(Scop &S, unsigned Number, unsigned Old, int64_t Identity) {
  Statement &Terms = S.Statements[Number];
  Operation Load = Terms.Operations[Old], Store = Terms.Operations.back(),
            Update = Terms.Operations[Store.Operands[0]];
  unsigned Inner = Terms.Loops.size() - 1;
  Statement Start;
  Start.Loops = ArrayRef(Terms.Loops).drop_back();
  Start.Domain =
      coalesce(take(isl_set_project_out, Terms.Domain, isl_dim_set, Inner, 1));
  auto PartialOn = [&](const Set &Domain, bool IsWrite) {
    Access A;
    A.Array = S.Arrays.size();
    A.IsWrite = IsWrite;
    for (unsigned D : seq(Inner))
      A.Subscripts.push_back(dimensionOn(Domain, D));
    return A;
  };
  Statement End = Start;
  End.Accesses = {Terms.Accesses[Load.Source], Terms.Accesses[Store.Source]};
  for (Access &A : End.Accesses)
    for (PwAff &Subscript : A.Subscripts)
      Subscript = take(isl_pw_aff_drop_dims, Subscript, isl_dim_in, Inner, 1);
  End.Accesses.push_back(PartialOn(End.Domain, false));
  Terms.Accesses[Load.Source] = PartialOn(Terms.Domain, false);
  Terms.Accesses[Store.Source] = PartialOn(Terms.Domain, true);

  Update.Operands = {0, 1};
  End.Operations = {Load, Load, Update, Store};
  End.Operations[0].Source = 0;
  End.Operations[1].Source = 2;
  End.Operations[3].Source = 1;
  End.Operations[3].Operands = {2};
  Start.Accesses = {PartialOn(Start.Domain, true)};
  Start.Operations = {{Kind::Index,
                       Store.Type,
                       NoIndex,
                       {},
                       NoIndex,
                       {{Identity, constantOn(Start.Domain, 1)}},
                       {}},
                      {Kind::Store, Store.Type, 0, {0}, NoIndex, {}, {}}};
  S.Arrays.push_back({Array::Kind::Temporary,
                      "partial",
                      NoIndex,
                      {},
                      0,
                      Store.Type,
                      Start.Loops});
  S.Statements.insert(S.Statements.begin() + Number + 1, std::move(End));
  S.Statements.insert(S.Statements.begin() + Number, std::move(Start));
}

std::optional<Scop> withPartialSums(const Scop &S,
                                    ArrayRef<Dependence> Dependences) {
  std::optional<Scop> Changed;
  for (unsigned Number : reverse(seq<unsigned>(S.Statements.size()))) {
    const Statement &Stmt = S.Statements[Number];
    unsigned Old = Stmt.Loops.size() < 2 || !S.Hazards.empty()
                       ? NoIndex
                       : accumulatorOf(Stmt);
    if (Old == NoIndex ||
        none_of(Dependences,
                [&](const Dependence &D) {
                  return D.IsFlow && D.Target == Number &&
                         D.Level + 2 == Stmt.Loops.size() &&
                         D.Level < D.Signs.size() &&
                         !sameElement(
                             Stmt.Accesses[D.TargetAccess],
                             Stmt.Accesses[Stmt.Operations[Old].Source]);
                }) ||
        !isPlainReduction(S, Number, Old))
      continue;
    const Operation &Update =
        Stmt.Operations[Stmt.Operations.back().Operands[0]];
    if (std::optional<int64_t> Identity =
            identityOf(Update.Code, 8 * S.Types[Update.Type].Bytes))
      separate(Changed ? *Changed : Changed.emplace(S), Number, Old, *Identity);
  }
  return Changed;
}

} // namespace polly
