#include "polly/normalize/SlidingSums.h"

#include "polly/model/Rewrite.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// Whether \p Stmt sums into `c[...][i + j]`, for its two innermost counters.
static bool slides(const Statement &Stmt) {
  unsigned Depth = Stmt.Loops.size(), Sum = accumulatorOf(Stmt);
  if (Depth < 2 || Sum == NoIndex ||
      any_of(Stmt.Accesses, [](const Access &A) { return A.IsIndirect; }))
    return false;
  ArrayRef<PwAff> Subscripts =
      Stmt.Accesses[Stmt.Operations[Sum].Source].Subscripts;
  DimensionSet Both = only(Depth - 1) | only(Depth - 2);
  if (Subscripts.empty() || dimensionsOf(Subscripts.back()) != Both ||
      any_of(Subscripts.drop_back(), [&](const PwAff &F) {
        return popcount(dimensionsOf(F)) > 1 || (dimensionsOf(F) & Both);
      }))
    return false;
  PwAff Rest = Subscripts.back() - dimensionOn(Stmt.Domain, Depth - 1) -
               dimensionOn(Stmt.Domain, Depth - 2);
  return dimensionsOf(Rest) == 0;
}

static void shiftInnermost(Statement &Stmt) {
  unsigned Inner = Stmt.Loops.size() - 1;
  PwMultiAff Old =
      take(isl_pw_multi_aff_identity,
           take(isl_space_map_from_set, keep(isl_set_get_space, Stmt.Domain)));
  Old = take(isl_pw_multi_aff_set_pw_aff, Old, Inner,
             dimensionOn(Stmt.Domain, Inner) -
                 dimensionOn(Stmt.Domain, Inner - 1));
  auto ShiftSet = [&](Set &Instances) {
    if (Instances)
      Instances = take(isl_set_preimage_pw_multi_aff, Instances, Old);
  };
  auto Shift = [&](PwAff &F) {
    F = take(isl_pw_aff_pullback_pw_multi_aff, F, Old);
  };
  ShiftSet(Stmt.Domain);
  for (Access &A : Stmt.Accesses) {
    ShiftSet(A.Where);
    for_each(A.Subscripts, Shift);
  }
  for (Operation &Op : Stmt.Operations) {
    ShiftSet(Op.Condition);
    for (Operation::Term &Term : Op.Terms)
      Shift(Term.Value);
  }
}

void countByElement(Scop &S) {
  constexpr int64_t ShortLoop = 1024;
  for (Statement &Stmt : S.Statements) {
    auto SharesLoop = [&](const Statement &Other) {
      return &Other != &Stmt && is_contained(Other.Loops, Stmt.Loops.back());
    };
    auto IsLong = [&](unsigned Loop) {
      return S.Loops[Loop].MaxTripCount > ShortLoop;
    };
    if (slides(Stmt) && all_of(ArrayRef(Stmt.Loops).take_back(2), IsLong) &&
        none_of(S.Statements, SharesLoop))
      shiftInnermost(Stmt);
  }
}

} // namespace polly
