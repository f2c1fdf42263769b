//===- Emitter.h - What the parts of code generation share ------*- C++ -*-===//

#ifndef POLLY_EMIT_EMITTER_H
#define POLLY_EMIT_EMITTER_H

#include "polly/Options.h"
#include "polly/builder/Builder.h"
#include "polly/extract/Binding.h"
#include "polly/model/Scop.h"

namespace polly {

class RankedErrno;
class VectorMath;

/// The values of parameters, loop variables, inputs and arrays at the point
/// where code is being added.
class Emitter {
public:
  Emitter(Builder &B, const Scop &S, const Binding &IR, const Options &Opts,
          std::string Title);

  /// A 64-bit integer, in wrapping arithmetic.
  llvm::Value *integer(const Expr &E);
  llvm::Value *condition(const Expr &E);
  /// The same, and makes \p Overflow true if an operation wraps.
  llvm::Value *checkedInteger(const Expr &E, llvm::Value *&Overflow);
  llvm::Value *checkedCondition(const Expr &E, llvm::Value *&Overflow);

  /// The type in memory of a value of model type \p Type.
  llvm::Type *storedType(unsigned Type) const;

  Builder &B;
  const Scop &S;
  const Binding &IR;
  const Options &Opts;
  /// The region, as counters and traces name it.
  std::string Title;
  std::map<unsigned, llvm::Value *> Variables;
  std::vector<llvm::Value *> Inputs;
  /// By array, for those of the program and for results.
  std::vector<llvm::Value *> Bases;
  /// While a program whose calls have ranks is emitted.
  RankedErrno *Errno = nullptr;
  /// Null in a kernel for a GPU.
  VectorMath *Math = nullptr;

private:
  llvm::Value *emit(const Expr &E, llvm::Value **Overflow);
  llvm::Value *emitAs(llvm::Type *T, const Expr &E, llvm::Value **Overflow);
};

} // namespace polly

#endif
