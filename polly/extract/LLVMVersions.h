//===- LLVMVersions.h - What differs between LLVM 22 and 24 -----*- C++ -*-===//
//
// No other file of the library tests LLVM's version.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_EXTRACT_LLVMVERSIONS_H
#define POLLY_EXTRACT_LLVMVERSIONS_H

#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/SimplifyQuery.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Passes/OptimizationLevel.h"
#include "llvm/Target/TargetOptions.h"

static_assert(LLVM_VERSION_MAJOR >= 22, "Polly needs LLVM 22 or later");

namespace polly {

#if LLVM_VERSION_MAJOR >= 23
using llvm::CondBrInst;
using llvm::UncondBrInst;
#else
/// The two kinds of branches, for isa and cast, as later releases have them.
template <bool HasCondition> struct BranchOfKind : llvm::BranchInst {
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  static bool classof(const llvm::Value *V) {
    const auto *Branch = llvm::dyn_cast<llvm::BranchInst>(V);
    return Branch && Branch->isConditional() == HasCondition;
  }
};
using CondBrInst = BranchOfKind<true>;
using UncondBrInst = BranchOfKind<false>;
#endif

inline bool isBranch(const llvm::Value *V) {
  return llvm::isa<CondBrInst, UncondBrInst>(V);
}

/// For a PassBuilder, which takes a context from LLVM 24 on.
template <typename Made, typename... Arguments>
Made makeInContext(llvm::LLVMContext &Context, Arguments &&...Others) {
  if constexpr (std::is_constructible_v<Made, llvm::LLVMContext &,
                                        Arguments...>)
    return Made(Context, std::forward<Arguments>(Others)...);
  else
    return Made(std::forward<Arguments>(Others)...);
}

#if LLVM_VERSION_MAJOR >= 24
template <typename Pass> using PassBase = llvm::OptionalPassInfoMixin<Pass>;

/// What an IRBuilder for \p M is made from.
inline llvm::Module &scopeForBuilder(llvm::Module &M) { return M; }

/// With these, the back end fuses only what the IR allows it to.
inline llvm::TargetOptions strictTargetOptions() { return {}; }

inline llvm::LibFunc libFuncOf(const llvm::CallBase &Call,
                               const llvm::TargetLibraryInfo &TLI) {
  return TLI.getLibFunc(Call);
}

/// How findAvailablePtrLoadStore is told what kind of access \p Store is.
inline auto accessKindOf(const llvm::StoreInst &Store) {
  return Store.getProperties();
}

inline llvm::ModuleSlotTracker slotsOf(const llvm::Module *M) {
  return llvm::ModuleSlotTracker(M);
}

/// The same pointer, if possible in a form that only alias analysis sees
/// through.
inline llvm::Value *hiddenPointer(llvm::IRBuilderBase &, llvm::Value *Pointer) {
  return Pointer;
}
#else
template <typename Pass> using PassBase = llvm::PassInfoMixin<Pass>;

inline llvm::LLVMContext &scopeForBuilder(llvm::Module &M) {
  return M.getContext();
}

inline llvm::TargetOptions strictTargetOptions() {
  llvm::TargetOptions Settings;
  Settings.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return Settings;
}

inline llvm::LibFunc libFuncOf(const llvm::CallBase &Call,
                               const llvm::TargetLibraryInfo &TLI) {
  llvm::LibFunc Known = llvm::NotLibFunc;
  return TLI.getLibFunc(Call, Known) ? Known : llvm::NotLibFunc;
}

inline bool accessKindOf(const llvm::StoreInst &Store) {
  return Store.isAtomic();
}

inline llvm::ModuleSlotTracker slotsOf(const llvm::Module *M) {
  return llvm::ModuleSlotTracker(M, /*ShouldInitializeAllMetadata=*/false);
}

inline llvm::Value *hiddenPointer(llvm::IRBuilderBase &B,
                                  llvm::Value *Pointer) {
  return B.CreateStripInvariantGroup(Pointer);
}
#endif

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
