#include "polly/normalize/LikelyValues.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include <map>

using namespace llvm;

namespace polly {

static DimensionSet outputDimensions(const Statement &Stmt) {
  DimensionSet Written = 0;
  for (const Access &A : Stmt.Accesses)
    for (const isl::PwAff &Subscript : A.Subscripts)
      Written |= A.IsWrite ? dimensionsOf(Subscript) : 0;
  return Written;
}

/// Whether the parameter bounds a loop, as the length of a row does.
static bool isExtent(const Scop &S, unsigned Number) {
  return any_of(S.Statements, [&](const Statement &Stmt) {
    return isl::involvesVariable(isl::take(isl_set_gist_params, Stmt.Domain,
                                           isl::parametersOf(Stmt.Domain)),
                                 Number);
  });
}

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
    S.Parameters[Variable].Likely = Parameter::Values{2, 1};
    for (auto [D, Loop] : enumerate(Stmt.Loops))
      if (Along & only(D))
        S.Loops[Loop].IsWindow = true;
  }
}

/// Of a view, the stride along which the output moves fastest.
static void markUnitStride(Scop &S, const Access &A, DimensionSet Written) {
  ArrayRef<Expr> Strides = S.Arrays[A.Array].Strides;
  if (S.Arrays[A.Array].K != Array::Kind::Memory || Strides.size() < 2 ||
      A.IsIndirect)
    return;
  const Expr *Innermost = nullptr;
  std::pair<DimensionSet, DimensionSet> Deepest{0, 0};
  for (auto [Stride, Subscript] : zip(Strides, A.Subscripts)) {
    DimensionSet Along = dimensionsOf(Subscript);
    if (Along != 0 && Stride.isConstant())
      return;
    if (std::pair Own(Along & Written, Along); Own > Deepest)
      std::tie(Deepest, Innermost) = std::pair(Own, &Stride);
  }
  int64_t Bytes = Strides.back().value() * A.Width;
  for (auto [Number, Own] : enumerate(S.Parameters))
    for (int64_t Value : {int64_t(1), Bytes})
      if (Innermost && *Innermost == Expr::variable(Number) * (Bytes / Value) &&
          Own.Likely.guess().empty() && !isExtent(S, Number))
        Own.Likely = Parameter::Values{Value};
}

void guessSteps(Scop &S) {
  for (const Statement &Stmt : S.Statements)
    for (const Access &A : Stmt.Accesses)
      if (Stmt.Loops.size() >= 4 && isReadOnly(S, A.Array))
        markSteps(S, Stmt, A, outputDimensions(Stmt));
}

bool guessUnitStrides(Scop &S) {
  auto Guesses = [&] {
    return count_if(S.Parameters, [](const Parameter &Own) {
      return !Own.Likely.guess().empty();
    });
  };
  auto Before = Guesses();
  std::vector<bool> IsSeen(S.Arrays.size());
  // The deepest statement has the say.
  std::multimap<size_t, const Statement *, std::greater<>> ByDepth;
  for (const Statement &Stmt : S.Statements)
    ByDepth.emplace(Stmt.Loops.size(), &Stmt);
  for (const Statement *Stmt : make_second_range(ByDepth))
    for (const Access &A : Stmt->Accesses)
      if (!IsSeen[A.Array]) {
        IsSeen[A.Array] = true;
        markUnitStride(S, A, outputDimensions(*Stmt));
      }
  return Guesses() > Before;
}

} // namespace polly
