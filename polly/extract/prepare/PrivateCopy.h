//===- PrivateCopy.h - A function's canonical twin --------------*- C++ -*-===//

#ifndef POLLY_EXTRACT_PREPARE_PRIVATECOPY_H
#define POLLY_EXTRACT_PREPARE_PRIVATECOPY_H

#include "polly/extract/Extract.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace polly {

/// Adds a copy of \p F to its module. The copy shares the original's debug
/// information, so that its blocks can move back as they are.
llvm::Function *cloneBody(llvm::Function &F, llvm::ValueToValueMapTy &Copies);

/// A copy of a function in the form that extraction reads best. Unless it is
/// committed, it leaves no trace in the module.
class PrivateCopy {
public:
  /// \p Edit may change the copy before it is canonicalized.
  PrivateCopy(llvm::Function &Original, llvm::FunctionAnalysisManager &FAM,
              llvm::function_ref<void(llvm::ValueToValueMapTy &)> Edit = {});
  PrivateCopy(const PrivateCopy &) = delete;
  PrivateCopy &operator=(const PrivateCopy &) = delete;
  ~PrivateCopy();

  llvm::Function &function() const { return *Copy; }
  /// Valid until the next call of invalidate().
  FunctionFacts facts() const;
  void invalidate();
  /// See SmallLoops.h. Not for a model that users see, whose loops are theirs.
  void
  unrollSmallLoops(llvm::function_ref<bool(llvm::Loop *)> IsLarge,
                   llvm::function_ref<bool(const llvm::Loop &)> IsHopeless);
  /// See Callees.h, ArrayAssignments.h and MathCalls.h. The same holds.
  void inlineCallees();

  /// Gives the original the copy's body. The caller invalidates its analyses.
  void commit();

private:
  llvm::Function &Original;
  llvm::FunctionAnalysisManager &FAM;
  llvm::Function *Copy;
  bool IsCommitted = false;
};

} // namespace polly

#endif
