//===- Emitter.h - What the parts of code generation share ------*- C++ -*-===//

#ifndef POLLY_CODEGEN_EMITTER_H
#define POLLY_CODEGEN_EMITTER_H

#include "polly/Options.h"
#include "polly/codegen/Builder.h"
#include "polly/extract/Binding.h"
#include "polly/lower/Program.h"

namespace polly {

/// The values of parameters, loop variables, inputs and arrays at the point
/// where code is being added.
class Emitter {
public:
  Emitter(Builder &B, const Scop &S, const Binding &IR, const Program &P,
          const Options &Opts);

  /// A 64-bit integer, in wrapping arithmetic.
  llvm::Value *integer(const Expr &E);
  llvm::Value *condition(const Expr &E);
  /// The same, and makes \p Overflow true if an operation wraps.
  llvm::Value *checkedInteger(const Expr &E, llvm::Value *&Overflow);
  llvm::Value *checkedCondition(const Expr &E, llvm::Value *&Overflow);

  /// The type in memory of a value of model type \p Type.
  llvm::Type *storedType(unsigned Type) const;
  llvm::Value *pointerTo(const Address &A);
  /// Tells LLVM that \p Access touches no other array than \p Array.
  void scope(llvm::Instruction *Access, unsigned Array);

  Builder &B;
  const Scop &S;
  const Binding &IR;
  const Program &P;
  const Options &Opts;
  /// The region, as counters and traces name it.
  std::string Title;
  std::map<unsigned, llvm::Value *> Variables;
  std::vector<llvm::Value *> Inputs;
  /// By array: its base, its table, or its buffer.
  std::vector<llvm::Value *> Bases;
  /// The current thread's space for packing, and its size.
  llvm::Value *Packed = nullptr, *PackedBytes = nullptr;
  /// By array: the distance between the buffers of two threads.
  std::map<unsigned, llvm::Value *> ThreadBytes;
  /// The most threads that a team will have.
  llvm::Value *Threads = nullptr;
  /// The function that starts a team, once there is one.
  llvm::Function *Fork = nullptr;

private:
  llvm::Value *emit(const Expr &E, llvm::Value **Overflow);
  llvm::Value *emitAs(llvm::Type *T, const Expr &E, llvm::Value **Overflow);

  /// By array, and a last one for the tables of rows.
  std::vector<std::pair<llvm::MDNode *, llvm::MDNode *>> Scopes;
};

} // namespace polly

#endif
