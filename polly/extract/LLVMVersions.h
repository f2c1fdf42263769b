//===- LLVMVersions.h - What differs between LLVM 22 and 23 -----*- C++ -*-===//
//
// No other file tests LLVM's version. LLVM 23 also deprecates BranchInst, whose
// successors LLVM 22 lacks.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_EXTRACT_LLVMVERSIONS_H
#define POLLY_EXTRACT_LLVMVERSIONS_H

#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/SimplifyQuery.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/Passes/OptimizationLevel.h"

static_assert(LLVM_VERSION_MAJOR >= 22, "Polly needs LLVM 22 or 23");

namespace polly {

/// 1 to 3, or 0 for a pipeline that is not for speed.
inline unsigned speedOf(const llvm::OptimizationLevel &Level) {
#if LLVM_VERSION_MAJOR >= 23
  // Only a function's attributes ask for small code.
  return static_cast<unsigned>(Level);
#else
  return Level.isOptimizingForSpeed() ? Level.getSpeedupLevel() : 0;
#endif
}

inline llvm::InlineParams
inlineParamsFor(const llvm::OptimizationLevel &Level) {
#if LLVM_VERSION_MAJOR >= 23
  return llvm::getInlineParamsFromOptLevel(speedOf(Level));
#else
  return llvm::getInlineParams(speedOf(Level), /*SizeOptLevel=*/0);
#endif
}

inline llvm::ConstantRange signedRangeOf(const llvm::Value *V,
                                         const llvm::SimplifyQuery &Where) {
#if LLVM_VERSION_MAJOR >= 23
  return computeConstantRange(V, /*ForSigned=*/true, Where);
#else
  return computeConstantRange(V, /*ForSigned=*/true, /*UseInstrInfo=*/true,
                              Where.AC, Where.CxtI, Where.DT);
#endif
}

inline bool fitsIntrinsic(llvm::Intrinsic::ID ID, llvm::FunctionType *Signature,
                          llvm::SmallVectorImpl<llvm::Type *> &Overloads) {
#if LLVM_VERSION_MAJOR >= 23
  return llvm::Intrinsic::isSignatureValid(ID, Signature, Overloads);
#else
  return llvm::Intrinsic::getIntrinsicSignature(ID, Signature, Overloads);
#endif
}

} // namespace polly

#endif
