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
      const auto &Stores = Writes[A.Array];
      A.IsUnwritten = false;
      // LLVM may drop the condition of a load, and keep what it was told.
      if (A.IsWrite || A.IsIndirect || A.MayAlias || A.Where ||
          !is_contained({Array::Kind::Memory, Array::Kind::Rows},
                        S.Arrays[A.Array].K))
        continue;
      // These only save isl's time.
      if (Stores.empty() || Stores.size() > MostWrites ||
          !isRepeated(Stmt, A) || any_of(Stores, [&](auto Write) {
            return Write.first == &Stmt && sameElement(*Write.second, A);
          }))
        continue;
      Set Read = elementsOf(S, Stmt, A);
      A.IsUnwritten = all_of(Stores, [&](auto Write) {
        return provenEmpty(Read & elementsOf(S, *Write.first, *Write.second));
      });
    }
  }
}

} // namespace polly
