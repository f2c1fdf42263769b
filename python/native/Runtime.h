//===- Runtime.h - The functions of Numba's runtime -------------*- C++ -*-===//

#ifndef PYTHON_NATIVE_RUNTIME_H
#define PYTHON_NATIVE_RUNTIME_H

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/IntrinsicInst.h"

namespace polly_jit {

constexpr llvm::StringLiteral Allocate = "NRT_MemInfo_alloc_aligned",
                              DataOf = "NRT_MemInfo_data_fast",
                              Take = "NRT_incref", Drop = "NRT_decref";
/// Ours: it stands for the return of a status while Polly runs.
constexpr llvm::StringLiteral Raise = "polly_jit.raise";

inline bool calls(const llvm::Instruction &I, llvm::StringRef Name) {
  const auto *Call = llvm::dyn_cast<llvm::CallInst>(&I);
  return Call && Call->getCalledOperand()->getName() == Name;
}

/// 1 if \p I takes a reference, -1 if it drops one, and otherwise 0.
inline int referencesTakenBy(const llvm::Instruction &I) {
  return calls(I, Take) - calls(I, Drop);
}

/// Whether \p I is a call that may do anything with references.
inline bool isOpaque(const llvm::Instruction &I,
                     const llvm::TargetLibraryInfo &TLI) {
  const auto *Call = llvm::dyn_cast<llvm::CallBase>(&I);
  llvm::LibFunc Known{};
  return Call && !llvm::isa<llvm::IntrinsicInst>(Call) &&
         !Call->onlyReadsMemory() && referencesTakenBy(I) == 0 &&
         !calls(I, DataOf) &&
         !(TLI.getLibFunc(*Call, Known) &&
           (Call->getType()->isFloatingPointTy() ||
            Known == llvm::LibFunc_malloc || Known == llvm::LibFunc_free));
}

} // namespace polly_jit

#endif
