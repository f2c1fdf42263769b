//===- Operations.h - A statement, in scalars or in vectors -----*- C++ -*-===//

#ifndef POLLY_CODEGEN_OPERATIONS_H
#define POLLY_CODEGEN_OPERATIONS_H

#include "polly/codegen/Emitter.h"

namespace polly {

/// Lane N is the instance at which each of Variables is N higher.
struct VectorShape {
  llvm::SmallVector<unsigned, 2> Variables;
  unsigned Lanes = 1;
};

/// Emits the operations of one instance, or of a vector of independent ones.
/// What is the same in all lanes stays scalar.
class OperationEmitter {
public:
  OperationEmitter(Emitter &E, const Instance &Body, VectorShape Shape = {})
      : E(E), B(E.B), Body(Body), Shape(std::move(Shape)),
        Values(Body.Operations.size()) {}

  /// Emits all operations, in order.
  void run();
  /// Emits just what operation \p Number needs.
  llvm::Value *valueOf(unsigned Number);
  /// The same, as a vector even if it is the same in all lanes.
  llvm::Value *vectorOf(unsigned Number);
  /// Takes \p V for the value of operation \p Number.
  void provide(unsigned Number, llvm::Value *V) { Values[Number] = V; }

  /// The value of \p Index in each lane, as integers of type \p T.
  llvm::Value *lanesOf(const Expr &Index, llvm::Type *T);

private:
  llvm::Value *emit(unsigned Number);
  llvm::Value *compute(const Operation &Op);
  llvm::Value *squareRoots(const Operation &Op, llvm::Value *Squares,
                           llvm::Value *Runs);
  llvm::Value *repeat(const Operation &Op,
                      llvm::ArrayRef<llvm::Value *> Operands);
  llvm::Value *access(const Operation &Op);
  llvm::Value *accessAt(const Operation &Op, llvm::Value *Pointer,
                        llvm::Value *Stored, llvm::Type *T, llvm::Value *Mask);
  llvm::Value *accessLanes(const Operation &Op, llvm::Value *Stored,
                           llvm::Value *Runs);

  std::optional<Expr> slopeOf(const Expr &Index) const;
  llvm::Type *widen(llvm::Type *T) const;
  llvm::Value *widen(llvm::Value *V);
  llvm::Value *laneOf(llvm::Value *V, unsigned Lane);
  /// Calls \p Emit with the variables of each lane. Joins what it returns.
  llvm::Value *forEachLane(llvm::function_ref<llvm::Value *(unsigned)> Emit);
  /// Runs \p Emit if the scalar \p Runs is true or null. \p T is its type.
  llvm::Value *when(llvm::Value *Runs, llvm::Type *T,
                    llvm::function_ref<llvm::Value *()> Emit);

  Emitter &E;
  Builder &B;
  const Instance &Body;
  VectorShape Shape;
  std::vector<llvm::Value *> Values;
};

} // namespace polly

#endif
