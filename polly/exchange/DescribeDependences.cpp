#include "polly/exchange/Describe.h"

#include "polly/analysis/Reductions.h"
#include "polly/model/Schedule.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// The elements of each array that the statement reads, or writes.
static std::map<unsigned, Map> elementsOf(const Scop &S, const Statement &Stmt,
                                          bool Written) {
  std::map<unsigned, Map> ByArray;
  for (const Access &A : Stmt.Accesses) {
    if (A.IsWrite != Written)
      continue;
    Map Own = accessRelation(S, A, Stmt.Domain), &All = ByArray[A.Array];
    All = All ? take(isl_map_union, All, Own) : Own;
  }
  return ByArray;
}

std::vector<ScopDependence> describeDependences(const Scop &S,
                                                const ScopNames &Names) {
  using Kind = ScopDependence::Kind;
  std::vector<Map> Times = sourceTimes(S);
  std::vector<ScopDependence> Found;
  for (Kind K : {Kind::Flow, Kind::Anti, Kind::Output}) {
    std::vector<std::map<unsigned, Map>> Earlier, Later;
    for (const Statement &Stmt : S.Statements) {
      Earlier.push_back(elementsOf(S, Stmt, K != Kind::Anti));
      Later.push_back(elementsOf(S, Stmt, K != Kind::Flow));
    }
    unsigned Count = S.Statements.size();
    for (unsigned Pair = 0; Pair < Count * Count; ++Pair) {
      unsigned Source = Pair / Count, Target = Pair % Count;
      for (const auto &[Array, Elements] : Earlier[Source]) {
        if (!Later[Target].count(Array))
          continue;
        Map Pairs = take(isl_map_apply_range, Elements,
                         take(isl_map_reverse, Later[Target][Array])) &
                    take(isl_map_lex_lt_map, Times[Source], Times[Target]);
        if (provenEmpty(take(isl_map_intersect_params, Pairs, S.Context)))
          continue;
        Pairs = Names.forUser(take(isl_map_coalesce, Pairs));
        Pairs = named(named(Pairs, isl_dim_in, nameOf(S.Statements[Source])),
                      isl_dim_out, nameOf(S.Statements[Target]));
        Found.push_back({K, Source, Target, Array,
                         Source == Target &&
                             reorderableArray(S.Statements[Source]) == Array,
                         Pairs});
      }
    }
  }
  return Found;
}

} // namespace polly
