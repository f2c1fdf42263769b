#include "polly/normalize/UnwrittenLoads.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

static bool isRepeated(const Statement &Stmt, const Access &A) {
  DimensionSet Used = 0;
  for (const PwAff &Subscript : A.Subscripts)
    Used |= dimensionsOf(Subscript);
  return static_cast<size_t>(popcount(Used)) < Stmt.Loops.size();
}

static Set elementsOf(const Scop &S, const Statement &Stmt, const Access &A) {
  return take(isl_map_range,
              accessRelation(S, A, restrictParameters(Stmt.Domain, S.Context)));
}

void markUnwrittenLoads(Scop &S) {
  constexpr size_t MostWrites = 8;
  std::vector<std::vector<std::pair<const Statement *, const Access *>>> Writes(
      S.Arrays.size());
  for (const Statement &Stmt : S.Statements)
    for (const Access &A : Stmt.Accesses)
      if (A.IsWrite)
        Writes[A.Array].emplace_back(&Stmt, &A);
  for (Statement &Stmt : S.Statements) {
    for (Access &A : Stmt.Accesses) {
      const auto &Own = Writes[A.Array];
      A.IsUnwritten = false;
      if (A.IsWrite || A.IsIndirect || A.MayAlias || Own.empty() ||
          Own.size() > MostWrites || !isRepeated(Stmt, A) ||
          !is_contained({Array::Kind::Memory, Array::Kind::Rows},
                        S.Arrays[A.Array].K) ||
          any_of(Own, [&](auto Write) {
            return Write.first == &Stmt && sameElement(*Write.second, A);
          }))
        continue;
      Set Read = elementsOf(S, Stmt, A);
      A.IsUnwritten = all_of(Own, [&](auto Write) {
        return provenEmpty(Read & elementsOf(S, *Write.first, *Write.second));
      });
    }
  }
}

} // namespace polly
