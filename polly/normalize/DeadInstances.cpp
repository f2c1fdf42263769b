#include "polly/normalize/DeadInstances.h"

#include "polly/model/Schedule.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// The statement's one effect, if that is a store to a known element.
static const Access *onlyStore(const Scop &S, const Statement &Stmt) {
  auto IsWrite = [](const Access &A) { return A.IsWrite; };
  if (count_if(Stmt.Accesses, IsWrite) != 1 || Stmt.setsErrno())
    return nullptr;
  const Access &Store = *find_if(Stmt.Accesses, IsWrite);
  return S.Arrays[Store.Array].K == Array::Kind::Memory && !Store.IsIndirect &&
                 Store.Width == 1
             ? &Store
             : nullptr;
}

static Set deadInstances(const Scop &S, ArrayRef<Map> Times, unsigned Number,
                         const Access &Store) {
  Map Stored = accessRelation(
      S, Store, restrictParameters(S.Statements[Number].Domain, S.Context));
  // From each instance to the later times at which its element is touched.
  Map Reads = take(isl_map_empty, keep(isl_map_get_space, Times[Number])),
      Overwrites = Reads;
  for (const auto &[Other, Stmt] : enumerate(S.Statements)) {
    for (const Access &A : Stmt.Accesses) {
      if (A.Array != Store.Array ||
          (A.IsWrite && (A.IsUncertain || A.IsIndirect || A.Where)))
        continue;
      Map Pairs =
          take(isl_map_apply_range, Stored,
               take(isl_map_reverse, accessRelation(S, A, Stmt.Domain))) &
          take(isl_map_lex_lt_map, Times[Number], Times[Other]);
      Map &Later = A.IsWrite ? Overwrites : Reads;
      Later = take(isl_map_union, Later,
                   take(isl_map_apply_range, Pairs, Times[Other]));
    }
  }
  Map Next = take(isl_map_lexmin, take(isl_map_union, Reads, Overwrites));
  return take(isl_map_domain, take(isl_map_subtract, Next, Reads));
}

Scop withoutDeadInstances(Scop S) {
  constexpr int MostCases = 2;
  std::vector<Map> Times = sourceTimes(S);
  // Backwards, so that a dead read keeps nothing alive.
  for (unsigned Number = S.Statements.size(); Number-- > 0;) {
    Statement &Stmt = S.Statements[Number];
    const Access *Store = onlyStore(S, Stmt);
    Set Dead = Store ? deadInstances(S, Times, Number, *Store) : Set();
    if (!Dead || provenEmpty(Dead))
      continue;
    Set Alive = take(
        isl_set_gist_params,
        coalesce(restrictParameters(Stmt.Domain, S.Context) - Dead), S.Context);
    if (Alive && keep(isl_set_n_basic_set, Alive) <= MostCases)
      Stmt.Domain = Alive;
  }
  return S;
}

} // namespace polly
