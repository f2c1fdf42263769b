//===- Conditions.h - Booleans as sets of iterations ------------*- C++ -*-===//

#ifndef POLLY_EXTRACT_VALUES_CONDITIONS_H
#define POLLY_EXTRACT_VALUES_CONDITIONS_H

#include "polly/extract/values/Symbolic.h"

namespace llvm {
class ICmpInst;
} // namespace llvm

namespace polly {

class Evaluator;

/// `Difference >= 0`, `== 0` or `!= 0`.
struct Comparison {
  enum class Kind : uint8_t { NonNegative, Zero, NonZero };
  Kind K = Kind::NonNegative;
  Polynomial Difference;
};

class ConditionEvaluator {
public:
  ConditionEvaluator(Extraction &X, Symbols &Names, Evaluator &Values)
      : X(X), Names(Names), Values(Values) {}

  /// The iterations of \p Scope in which the boolean \p V is true.
  std::optional<Condition> condition(llvm::Value *V, const llvm::Loop *Scope);
  /// Adds comparisons that together say that \p V is \p Truth, where \p V is
  /// used by \p At. Returns false if it is no such conjunction.
  bool conjuncts(llvm::Value *V, bool Truth, llvm::Instruction *At,
                 std::vector<Comparison> &Found, Obligations &Needs,
                 bool MayWrap = false);

  using Cache = llvm::DenseMap<std::pair<llvm::Value *, const llvm::Loop *>,
                               std::optional<Condition>>;
  Cache Known;

private:
  /// For each operand of the bitwise ors \p Bits.
  bool areNotNegative(llvm::Value *Bits, llvm::Instruction *At,
                      std::vector<Comparison> &Found, Obligations &Needs);
  /// True, with the obligation that what is expected holds.
  std::optional<Condition> require(llvm::Instruction &Expectation,
                                   const llvm::Loop *Scope);
  /// With \p MayWrap, `i - 1 < n` is false at 0, rather than ruled out.
  bool compare(llvm::ICmpInst &Compare, bool Truth, const llvm::Loop *Scope,
               std::vector<Comparison> &Found, Obligations &Needs,
               bool MayWrap = false);
  std::optional<Condition> conditionOnce(llvm::Value *V,
                                         const llvm::Loop *Scope);

  Extraction &X;
  Symbols &Names;
  Evaluator &Values;
};

} // namespace polly

#endif
