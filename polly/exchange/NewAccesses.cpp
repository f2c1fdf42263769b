#include "polly/exchange/NewAccesses.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// The box around the elements of \p Array that \p S touches, which the guard
/// covers. Null if there are none.
static Set boxOf(const Scop &S, unsigned Array, bool MustBeWritten) {
  Set All;
  bool IsWritten = false;
  for (const Statement &Stmt : S.Statements) {
    for (const Access &A : Stmt.Accesses) {
      if (A.Array != Array || A.IsIndirect)
        continue;
      Set Own = take(isl_map_range, accessRelation(S, A, Stmt.Domain));
      All = All ? All | Own : Own;
      IsWritten |= A.IsWrite;
    }
  }
  if (!All || (MustBeWritten && !IsWritten))
    return {};
  Set Box = restrictParameters(universeOf(All), parametersOf(All));
  Map Pairs = take(isl_map_from_domain_and_range, universeOf(All), All);
  for (unsigned D = 0; D < dimensionCount(All); ++D)
    for (auto *Order : {isl_map_order_ge, isl_map_order_le})
      Box = Box & take(isl_map_domain,
                       take(Order, Pairs, isl_dim_in, D, isl_dim_out, D));
  return Box;
}

static std::string checkRank(const Scop &S, const Access &Own, unsigned Array,
                             unsigned Rank) {
  for (const Statement &Stmt : S.Statements)
    for (const Access &A : Stmt.Accesses)
      if (A.Array == Array && A.Subscripts.size() != Rank)
        return "has " + std::to_string(Rank) +
               " subscripts where the array has " +
               std::to_string(A.Subscripts.size());
  return Own.IsIndirect || Own.Width != 1
             ? "cannot be changed, since the access is indirect or covers "
               "several elements"
             : "";
}

std::string redirectAccess(Scop &S, const Scop &Original, unsigned Place,
                           unsigned Number, unsigned Array,
                           const Map &Relation) {
  Statement &Stmt = S.Statements[Place];
  Access &A = Stmt.Accesses[Number];
  polly::Array &Target = S.Arrays[Array];
  auto Op = find_if(Stmt.Operations, [&](const Operation &Op) {
    return Op.isAccess() && Op.Source == Number;
  });
  if (Op == Stmt.Operations.end() || Target.K == Array::Kind::Errno ||
      S.Arrays[A.Array].K == Array::Kind::Result)
    return "cannot be changed, since it is to errno or to a result";
  unsigned Rank = keep(isl_map_dim, Relation, isl_dim_out);
  if (std::string Problem = checkRank(S, A, Array, Rank); !Problem.empty())
    return Problem;
  if (Target.Strides.empty()
          ? Target.Type != Op->Type
          : !Target.Strides.back().is(S.Types[Op->Type].Bytes))
    return "leads to elements that are not of the type " +
           S.Types[Op->Type].Name;

  Set Instances = restrictParameters(
      A.Where ? Stmt.Domain & A.Where : Stmt.Domain, S.Context);
  Map Used = take(isl_map_intersect_domain, Relation, Instances);
  if (!provenSubset(Instances, take(isl_map_domain, Used)) ||
      keep(isl_map_is_single_valued, Used) != isl_bool_true)
    return "does not give each instance one element";
  if (!Target.Strides.empty() &&
      !provenSubset(take(isl_map_range, Used),
                    boxOf(Original, Array, A.IsWrite)))
    return std::string("goes beyond the part of the array that the region ") +
           (A.IsWrite ? "may write" : "touches");

  PwMultiAff Element = take(isl_pw_multi_aff_from_map, Used);
  A.Array = Array;
  A.Alignment = 1;
  A.Subscripts.clear();
  for (unsigned D = 0; D < Rank; ++D)
    A.Subscripts.push_back(
        extended(keep(isl_pw_multi_aff_get_at, Element, D), Instances));
  // Its first subscripts are no longer known to be counters.
  Target.Loops.clear();
  return "";
}

} // namespace polly
