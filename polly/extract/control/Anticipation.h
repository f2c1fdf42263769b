//===- Anticipation.h - Loads that every path makes -------------*- C++ -*-===//

#ifndef POLLY_EXTRACT_CONTROL_ANTICIPATION_H
#define POLLY_EXTRACT_CONTROL_ANTICIPATION_H

#include "polly/extract/LLVMVersions.h"
#include "polly/extract/control/BlockDomains.h"
#include "llvm/IR/Instructions.h"

namespace polly {

/// Finds where every path loads an invariant value before it has any effect.
/// The walk need not have reached those paths.
class Anticipation : WalkContext {
public:
  /// The guard has already computed the values in \p Hoisted.
  Anticipation(const WalkContext &Shared, llvm::Value *Load,
               const llvm::SmallPtrSetImpl<llvm::Value *> &Hoisted)
      : WalkContext(Shared), Load(Load), Hoisted(Hoisted) {}

  /// Parameters for which that holds after \p Block, in the first iteration of
  /// each loop. Null if none are known.
  isl::Set after(llvm::BasicBlock *Block);

private:
  isl::Set onEdge(llvm::BasicBlock *From, llvm::BasicBlock *To);
  isl::Set takesFirst(CondBrInst &Branch, bool Truth);
  isl::Set notNegative(const Polynomial &P) const;
  isl::PwAff firstValue(llvm::Value *V, llvm::BasicBlock *Block);

  llvm::Value *Load;
  const llvm::SmallPtrSetImpl<llvm::Value *> &Hoisted;
  llvm::DenseMap<llvm::BasicBlock *, isl::Set> AtStart;
};

} // namespace polly

#endif
