//===- Arena.h - One block of memory for all arrays -------------*- C++ -*-===//

#ifndef PYTHON_NATIVE_ARENA_H
#define PYTHON_NATIVE_ARENA_H

#include "llvm/IR/Function.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Support/Error.h"

namespace polly_jit {

/// Inlines into F the fast versions that allocate, and tells LLVM that no
/// `malloc` of a constant size fails. An original that ran only then is
/// dropped.
struct PromiseMemoryPass : llvm::PassInfoMixin<PromiseMemoryPass> {
  llvm::Function &F;
  llvm::PreservedAnalyses run(llvm::Module &, llvm::ModuleAnalysisManager &);
};

/// A `malloc` tells the optimizer how long an array lives, but it may fail, and
/// its pages are often fresh. So each of a constant size becomes a place in the
/// first argument of \p F. Returns how many bytes that needs.
llvm::Expected<uint64_t> placeInArena(llvm::Function &F);

} // namespace polly_jit

#endif
