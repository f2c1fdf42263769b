#include "polly/analysis/Reductions.h"

#include "polly/model/Rewrite.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

using namespace llvm;

namespace polly {

static unsigned useCount(const Statement &S, unsigned Number) {
  unsigned Uses = 0;
  for (const Operation &Op : S.Operations)
    Uses += count(Op.Operands, Number) + (Op.Predicate == Number);
  return Uses;
}

unsigned reorderableArray(const Statement &S) {
  unsigned Old = accumulatorOf(S);
  if (Old == NoIndex || useCount(S, Old) != 1)
    return NoIndex;
  const Operation &Store = S.Operations.back();
  if (Store.K != Operation::Kind::Store || useCount(S, Store.Operands[0]) != 1)
    return NoIndex;
  const Operation &Update = S.Operations[Store.Operands[0]];
  if (!Update.IsReorderable || !is_contained(Update.Operands, Old))
    return NoIndex;

  Reduction Kind = Update.info().Reduces;
  bool Accumulates = Kind != Reduction::None;
  if (Kind == Reduction::Difference)
    Accumulates = Update.Operands[0] == Old;
  else if (Kind == Reduction::MultiplyAdd)
    Accumulates = Update.Operands[2] == Old;
  unsigned Array = S.Accesses[Store.Source].Array;
  bool IsOnlyUse = count_if(S.Accesses, [&](const Access &A) {
                     return A.Array == Array;
                   }) == 2;
  return Accumulates && IsOnlyUse ? Array : NoIndex;
}

} // namespace polly
