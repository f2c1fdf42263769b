//===- Invariants.h - Values that a region does not change ------*- C++ -*-===//

#ifndef POLLY_EXTRACT_VALUES_INVARIANTS_H
#define POLLY_EXTRACT_VALUES_INVARIANTS_H

#include "polly/extract/Extraction.h"
#include <map>

namespace llvm {
class LoadInst;
} // namespace llvm

namespace polly {

/// Finds the values that can be computed ahead of the region, provided that the
/// guard shows that nothing in it overwrites what they load.
class Invariants {
public:
  explicit Invariants(Extraction &X);

  /// The one value that stands for all that are computed as \p V is; null if
  /// \p V varies.
  llvm::Value *representative(llvm::Value *V);

  /// Whether no store of the region plainly aims at what \p Load reads. Only
  /// the checks of Memory prove that none does.
  Hint<bool> looksUnchanged(llvm::LoadInst &Load);

  /// Whether \p I can run ahead of the region even if the region would not
  /// reach it.
  bool isHarmless(const llvm::Instruction &I) const;

private:
  llvm::Value *classify(llvm::Instruction &I);

  Extraction &X;
  std::vector<llvm::Instruction *> Writes;
  llvm::DenseMap<llvm::Value *, llvm::Value *> Representatives;
  std::map<std::vector<uintptr_t>, llvm::Value *> ByStructure;
};

} // namespace polly

#endif
