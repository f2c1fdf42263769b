//===- Induction.h - Induction variables and loop bounds --------*- C++ -*-===//

#ifndef POLLY_EXTRACT_VALUES_INDUCTION_H
#define POLLY_EXTRACT_VALUES_INDUCTION_H

#include "polly/extract/values/Conditions.h"

namespace llvm {
class PHINode;
} // namespace llvm

namespace polly {

class Evaluator;

struct LoopCounter {
  unsigned Number = 0;
  unsigned Symbol = 0;
  /// The value in the first iteration. It follows the loop's own induction
  /// variable where it can, so that subscripts stay as they were written.
  Polynomial First;
  Obligations Needs;
};

struct LoopBound {
  /// The loop goes on after an iteration in which all of these are at least 0.
  std::vector<Polynomial> Limits;
  Obligations Needs;
};

class InductionAnalysis {
public:
  InductionAnalysis(Extraction &X, Symbols &Names, Evaluator &Values)
      : X(X), Names(Names), Values(Values) {}

  const LoopCounter &counterOf(const llvm::Loop *L);
  std::optional<LoopBound> boundOf(const llvm::Loop *L);
  /// The iterations of \p Scope in which \p L has done \p Turn iterations,
  /// modulo \p Period.
  isl::Set turnIterations(const llvm::Loop *L, const llvm::Loop *Scope,
                          unsigned Turn, unsigned Period);

  /// The value of a phi in the header of \p L.
  std::optional<Symbolic> recurrence(llvm::PHINode &Phi, const llvm::Loop *L);
  /// The counter's value when the loop ends.
  std::optional<Symbolic> lastCounter(const llvm::Loop *L);

private:
  struct Step {
    Symbolic Amount;
    bool KeepsSigned = true, KeepsUnsigned = true;
  };

  Polynomial countTrips();
  bool isWindow(const llvm::Loop *L, const Polynomial &Start);
  std::optional<Symbolic> rotated(llvm::PHINode &Phi, const llvm::Loop *L);
  std::optional<Step> stepTo(llvm::Value *V, const llvm::PHINode &Phi,
                             const llvm::Loop *L, unsigned Distance);
  std::optional<Polynomial> limitFor(const Comparison &C, const llvm::Loop *L,
                                     Obligations &Needs);

  Extraction &X;
  Symbols &Names;
  Evaluator &Values;
  std::map<const llvm::Loop *, LoopCounter> Counters;
  std::map<const llvm::Loop *, std::optional<LoopBound>> Bounds;
};

} // namespace polly

#endif
