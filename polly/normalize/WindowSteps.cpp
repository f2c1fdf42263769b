#include "polly/normalize/WindowSteps.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include <map>

using namespace llvm;

namespace polly {

/// \p Written are the dimensions that select the statement's output.
static void markSteps(Scop &S, const Statement &Stmt, const Access &A,
                      DimensionSet Written) {
  std::map<unsigned, DimensionSet> Windows;
  auto Dimensions = zip(S.Arrays[A.Array].Strides, A.Subscripts);
  for (const auto &[Moved, Position] : Dimensions)
    for (const auto &[Stride, Offset] : Dimensions)
      if (DimensionSet Along = dimensionsOf(Offset);
          has_single_bit(Along) && !(Along & Written) &&
          (dimensionsOf(Position) & Written))
        for (unsigned Variable = 0; Variable < S.Parameters.size(); ++Variable)
          if (isProduct(Moved, Stride, Variable))
            Windows[Variable] |= Along;
  // With one such pair of strides, it is any matrix.
  for (auto [Variable, Along] : Windows) {
    if (popcount(Along) < 2)
      continue;
    S.Parameters[Variable].IsWindowStep = true;
    for (auto [D, Loop] : enumerate(Stmt.Loops))
      if (Along & only(D))
        S.Loops[Loop].IsWindow = true;
  }
}

void markWindowSteps(Scop &S) {
  for (const Statement &Stmt : S.Statements) {
    DimensionSet Written = 0;
    for (const Access &A : Stmt.Accesses)
      for (const isl::PwAff &Subscript : A.Subscripts)
        Written |= A.IsWrite ? dimensionsOf(Subscript) : 0;
    for (const Access &A : Stmt.Accesses)
      if (Stmt.Loops.size() >= 4 && isReadOnly(S, A.Array))
        markSteps(S, Stmt, A, Written);
  }
}

} // namespace polly
