//===- Twin.h - A copy that analysis may split ------------------*- C++ -*-===//

#ifndef POLLY_API_TWIN_H
#define POLLY_API_TWIN_H

#include "polly/extract/Extract.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/PassManager.h"
#include "llvm/IR/ValueMap.h"
#include <memory>

namespace polly {

/// Analyses that no manager knows of, so that they can be built while one of a
/// manager's own is running.
class OwnFacts {
public:
  /// Puts the loops of \p F in simplified form.
  OwnFacts(llvm::Function &F, const llvm::TargetLibraryInfo &TLI);
  OwnFacts(const OwnFacts &) = delete;
  OwnFacts &operator=(const OwnFacts &) = delete;
  ~OwnFacts();
  FunctionFacts get() const;

private:
  struct Analyses;
  std::unique_ptr<Analyses> Own;
};

/// A copy of a function that leaves no trace in the module.
class Twin {
public:
  Twin(llvm::Function &Original, const llvm::TargetLibraryInfo &TLI);
  Twin(const Twin &) = delete;
  Twin &operator=(const Twin &) = delete;
  ~Twin();

  FunctionFacts facts() const { return Facts->get(); }
  /// Null for a value that only the copy has.
  llvm::Value *originalOf(llvm::Value *V) const;
  llvm::BasicBlock *copyOf(const llvm::BasicBlock *Block) const {
    return Blocks.lookup(Block);
  }

private:
  struct KeepsKeys : llvm::ValueMapConfig<llvm::Value *> {
    enum : uint8_t { FollowRAUW = false };
  };

  llvm::Function *Copy;
  std::unique_ptr<OwnFacts> Facts;
  llvm::ValueMap<llvm::Value *, llvm::Value *, KeepsKeys> Originals;
  llvm::DenseMap<const llvm::BasicBlock *, llvm::BasicBlock *> Blocks;
};

} // namespace polly

#endif
