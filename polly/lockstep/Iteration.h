//===- Iteration.h - Copies of one iteration --------------------*- C++ -*-===//

#ifndef POLLY_LOCKSTEP_ITERATION_H
#define POLLY_LOCKSTEP_ITERATION_H

#include "polly/builder/Builder.h"
#include "polly/lockstep/Nest.h"

namespace polly::lockstep {

/// Emits the branches and the skeleton of one iteration. Subclasses add the
/// rest.
class IterationCopier {
public:
  /// \p Number counts from 0.
  IterationCopier(Builder &B, const Nest &N, llvm::Value *Number)
      : B(B), N(N), Number(Number) {}
  IterationCopier(const IterationCopier &) = delete;
  IterationCopier &operator=(const IterationCopier &) = delete;
  virtual ~IterationCopier() = default;

  /// Goes to \p IfNone if the loop ends before the iteration. That may be null
  /// if it cannot.
  void run(llvm::BasicBlock *IfNone = nullptr);

  /// A value that follows from the loop's counters and the known invariants.
  llvm::Value *recompute(llvm::Value *V);

  /// The invariants that are not to be computed again.
  llvm::DenseMap<const llvm::Value *, llvm::Value *> Known;

protected:
  /// For all but branches, after the scalar copy if there is one.
  virtual void visit(llvm::Instruction &) {}
  virtual void finishBlock() {}
  /// Once all blocks exist.
  virtual void finish() {}
  virtual bool needsScalar(const llvm::Instruction &I) const {
    return N.Skeleton.contains(&I);
  }

  llvm::Value *scalarOf(llvm::Value *V) const;
  /// \p Phi of the loop's header in iteration \p At, which may be a vector.
  llvm::Value *counterAt(llvm::PHINode &Phi, llvm::Value *At);
  /// Gives \p Copy the counterparts of what \p Phi merges.
  void connect(const llvm::PHINode &Phi, llvm::PHINode &Copy,
               llvm::function_ref<llvm::Value *(llvm::Value *)> CopyOf);

  Builder &B;
  const Nest &N;
  llvm::Value *Number;

private:
  llvm::Value *copyScalar(llvm::Instruction &I);
  void copyBranch(llvm::BranchInst &Branch, llvm::BasicBlock *Done,
                  llvm::BasicBlock *IfNone);

  llvm::DenseMap<const llvm::Value *, llvm::Value *> Scalars;
  /// The first and the last block that each has become.
  llvm::DenseMap<const llvm::BasicBlock *, llvm::BasicBlock *> Starts, Ends;
};

} // namespace polly::lockstep

#endif
