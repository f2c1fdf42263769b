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

  StringRef Name = Update.Name;
  bool Accumulates =
      Update.Operands.size() == 2 &&
      (is_contained({"add", "fadd", "mul", "fmul", "and", "or", "xor"}, Name) ||
       Name.contains("min") || Name.contains("max"));
  if (Name == "sub" || Name == "fsub")
    Accumulates = Update.Operands[0] == Old;
  else if (Name.starts_with("llvm.fmuladd."))
    Accumulates = Update.Operands[2] == Old;
  unsigned Array = S.Accesses[Store.Source].Array;
  bool IsOnlyUse = count_if(S.Accesses, [&](const Access &A) {
                     return A.Array == Array;
                   }) == 2;
  return Accumulates && IsOnlyUse ? Array : NoIndex;
}

} // namespace polly
