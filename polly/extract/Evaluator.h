//===- Evaluator.h - Integers and pointers as polynomials -------*- C++ -*-===//
//
// Evaluation has no effect on the guard: whoever puts a result into the model
// must first meet the obligations that come with it.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_EXTRACT_EVALUATOR_H
#define POLLY_EXTRACT_EVALUATOR_H

#include "polly/extract/Induction.h"

namespace llvm {
class BinaryOperator;
class GEPOperator;
} // namespace llvm

namespace polly {

class Evaluator {
public:
  Evaluator(Extraction &X, Symbols &Names)
      : Fixed(X), Owed(X, Fixed), Math(X, Names, Fixed, Owed),
        Conditions(X, Names, *this), Loops(X, Names, *this), X(X),
        Names(Names) {}

  /// \p V as seen from the body of \p Scope.
  std::optional<Symbolic> evaluate(llvm::Value *V, const llvm::Loop *Scope);
  /// As \p I sees it.
  std::optional<Symbolic> operand(llvm::Instruction &I, unsigned Number);

  Invariants Fixed;
  ObligationList Owed;
  SymbolicMath Math;
  /// Values, conditions and loops are defined in terms of each other.
  ConditionEvaluator Conditions;
  InductionAnalysis Loops;
  /// The depth of that recursion.
  unsigned Nesting = 0;

private:
  std::optional<Symbolic> evaluateOnce(llvm::Value *V);
  std::optional<Symbolic> opaque(llvm::Value *V);
  std::optional<Symbolic> integerOperand(llvm::Instruction &I, unsigned Number);
  std::optional<Symbolic> instruction(llvm::Instruction &I);
  std::optional<Symbolic> address(llvm::GEPOperator &GEP);
  std::optional<Symbolic> rowPointer(llvm::LoadInst &Load);
  std::optional<Symbolic> conversion(llvm::Instruction &I);
  std::optional<Symbolic> arithmetic(llvm::BinaryOperator &I);
  std::optional<Symbolic> division(llvm::BinaryOperator &I);
  std::optional<Symbolic> mask(llvm::BinaryOperator &I);

  Extraction &X;
  Symbols &Names;
  llvm::DenseMap<llvm::Value *, std::optional<Symbolic>> Values;
};

} // namespace polly

#endif
