//===- Guard.h - Parameters and run-time checks -----------------*- C++ -*-===//

#ifndef POLLY_EMIT_GUARD_H
#define POLLY_EMIT_GUARD_H

#include "polly/emit/Emitter.h"
#include "polly/extract/prepare/Region.h"

namespace polly {

/// Computes each parameter and input when a check first needs it, so that
/// nothing is loaded before the checks that make that safe.
class GuardEmitter {
public:
  /// A failed check branches to \p Refuse. With none, nothing is checked.
  GuardEmitter(Emitter &E, const Region &R, llvm::BasicBlock *Refuse)
      : E(E), B(E.B), R(R), Refuse(Refuse) {}

  /// How many checks must pass before \p Condition can be computed.
  static unsigned stageOf(const Scop &S, const Expr &Condition);
  /// Whether that takes only a few comparisons and loads.
  static bool isQuickToTest(const Scop &S, const Expr &Condition,
                            const Options &Opts);

  /// Emits the checks that make the parameters of \p Uses safe to compute.
  void emitChecksBefore(const Expr &Uses);
  /// Gives values to the parameters of \p Uses.
  void define(const Expr &Uses);
  /// Emits the checks, with \p Choose after the first \p Stage of them, and
  /// then defines all that the program needs.
  void emitChecks(unsigned Stage, llvm::function_ref<void()> Choose);
  /// The value of \p Size. Fails if that overflows.
  llvm::Value *checkedSize(const Expr &Size);
  /// \p Meaning is for counters and traces.
  void require(llvm::Value *Holds, const std::string &Meaning);
  void require(const Expr &Condition, const std::string &Meaning);

private:
  void emitCheck(const Check &C);
  llvm::Value *holds(const Expr &Condition);
  void defineParameter(unsigned Number);
  llvm::Value *load(unsigned Type, llvm::Value *Place);
  llvm::Value *passes(llvm::Value *Element, unsigned Test, bool Outcome);
  llvm::Value *tableExtreme(const Parameter &P);
  llvm::Value *countTrips();
  void defineAll(llvm::ArrayRef<ScanStep> Steps);
  void scanTables(llvm::ArrayRef<ScanStep> Steps, const std::string &Meaning);
  llvm::Value *input(unsigned Number);
  llvm::Value *hoist(llvm::Value *V);

  Emitter &E;
  Builder &B;
  const Region &R;
  llvm::BasicBlock *Refuse;
  llvm::DenseMap<llvm::Value *, llvm::Value *> Hoisted;
};

} // namespace polly

#endif
