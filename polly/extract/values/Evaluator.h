//===- Evaluator.h - Integers and pointers as polynomials -------*- C++ -*-===//
//
// Evaluation has no effect on the guard: whoever puts a result into the model
// must first meet the obligations that come with it.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_EXTRACT_VALUES_EVALUATOR_H
#define POLLY_EXTRACT_VALUES_EVALUATOR_H

#include "polly/extract/values/Induction.h"
#include "polly/extract/values/Swaps.h"

namespace llvm {
class BinaryOperator;
class GEPOperator;
class MinMaxIntrinsic;
} // namespace llvm

namespace polly {

/// Of an integer or a pointer.
unsigned bitsOf(const llvm::Value *V);

class Evaluator {
public:
  Evaluator(Extraction &X, Symbols &Names)
      : Fixed(X), Swapped(X), Owed(X, Fixed), Math(X, Names, Fixed, Owed),
        Conditions(X, Names, *this), Loops(X, Names, *this), X(X),
        Names(Names) {}

  /// \p V as seen from the body of \p Scope.
  std::optional<Symbolic> evaluate(llvm::Value *V, const llvm::Loop *Scope);
  /// As \p I sees it.
  std::optional<Symbolic> operand(llvm::Instruction &I, unsigned Number);

  /// The condition on data that keeps \p V from being a polynomial, or null.
  llvm::Value *decidingTest(llvm::Value *V);
  /// \p V in the iterations in which \p Test is \p Truth.
  std::optional<Symbolic> evaluateIf(llvm::Value *V, const llvm::Loop *Scope,
                                     llvm::Value *Test, bool Truth);

  /// The address \p S, from the buffer that its base is a view of. Only a hint.
  Symbolic inBuffer(Symbolic S);
  /// Of two integers, or of two pointers.
  std::optional<Symbolic> difference(const Symbolic &A, const Symbolic &B);

  Invariants Fixed;
  Swaps Swapped;
  ObligationList Owed;
  SymbolicMath Math;
  /// Values, conditions and loops are defined in terms of each other.
  ConditionEvaluator Conditions;
  InductionAnalysis Loops;
  /// By representative: a size that it probably equals.
  llvm::DenseMap<llvm::Value *, llvm::Value *> Equals;
  /// The depth of that recursion.
  unsigned Nesting = 0;

private:
  /// These may give unknown symbols, which sums and products pass on.
  std::optional<Symbolic> expand(llvm::Value *V, const llvm::Loop *Scope);
  std::optional<Symbolic> expandOperand(llvm::Instruction &I, unsigned Number);
  std::optional<Symbolic> evaluateOnce(llvm::Value *V);
  std::optional<Symbolic> opaque(llvm::Value *V);
  std::optional<Symbolic> integerOperand(llvm::Instruction &I, unsigned Number);
  std::optional<Symbolic> instruction(llvm::Instruction &I);
  std::optional<Symbolic> address(llvm::GEPOperator &GEP);
  std::optional<Symbolic> rowPointer(llvm::LoadInst &Load);
  std::optional<Symbolic> inTurns(llvm::LoadInst &Load,
                                  const Swaps::Turns &All);
  std::optional<Symbolic> conversion(llvm::Instruction &I);
  std::optional<Symbolic> arithmetic(llvm::BinaryOperator &I);
  std::optional<Symbolic> extreme(llvm::MinMaxIntrinsic &I);
  std::optional<Symbolic> clamped(llvm::Instruction &I);

  // Divisions.cpp
  std::optional<Symbolic> division(llvm::BinaryOperator &I);
  std::optional<Symbolic> mask(llvm::BinaryOperator &I);
  std::optional<Symbolic> flipped(llvm::BinaryOperator &I, int64_t LowBits);
  std::optional<Symbolic> divisionBySize(llvm::BinaryOperator &I);
  std::optional<Symbolic> wrapAround(llvm::BinaryOperator &I, Symbolic S,
                                     const Polynomial &Size);

  // Alternatives.cpp
  std::optional<Symbolic> alternative(llvm::Instruction &I);
  void findUndecided(llvm::Value *V,
                     llvm::SmallVectorImpl<llvm::Instruction *> &Found);

  // Guesses.cpp: what is nearly always so, and the guard checks.
  Symbolic asEarlierLoad(llvm::LoadInst &Load, Symbolic S);
  Symbolic asEqual(llvm::LoadInst &Load, const Symbolic &S, Symbolic Other);
  std::optional<Symbolic> ofLargeSize(llvm::Instruction &I);
  std::optional<Symbolic> forUsualSize(llvm::Instruction &I, llvm::Value *Test,
                                       llvm::Value *Then, llvm::Value *Else);
  std::optional<Symbolic> wholeChunk(llvm::MinMaxIntrinsic &I);
  std::optional<Symbolic> rowLength(llvm::LoadInst &Load, const Symbolic &Entry,
                                    std::optional<int64_t> Start);

  Extraction &X;
  Symbols &Names;
  llvm::DenseMap<llvm::Value *, std::optional<Symbolic>> Values;
  /// During evaluateIf.
  std::pair<llvm::Value *, bool> Assumed = {};
  /// By dividend and divisor.
  std::map<std::pair<Polynomial, Polynomial>, Polynomial> Quotients;
  /// Those and their remainders, whose obligations keep them within 31 bits.
  std::set<Polynomial> Narrow;
  llvm::DenseMap<std::pair<llvm::Value *, llvm::Type *>, Symbolic> FirstLoads;
  /// By table, by the offsets of the first entry and of its start, and by type.
  std::map<std::tuple<llvm::Value *, Polynomial, std::optional<int64_t>,
                      llvm::Type *>,
           Polynomial>
      RowLengths;
};

} // namespace polly

#endif
