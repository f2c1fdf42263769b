//===- MathCalls.h - Math calls on vectors ----------------------*- C++ -*-===//

#ifndef POLLY_EMIT_MATHCALLS_H
#define POLLY_EMIT_MATHCALLS_H

#include "polly/emit/Emitter.h"
#include "polly/extract/prepare/Region.h"
#include "polly/math/LaneFunctions.h"

namespace polly {

/// What the programs of one region know of the C library.
class VectorMath {
public:
  /// Emits the checks for the calls that \p Programs make in their own lanes,
  /// and \p OnDevice, if any, in its kernels.
  VectorMath(Emitter &E, llvm::ArrayRef<const loopir::Program *> Programs,
             const loopir::Program *OnDevice);

  /// Whether any of those that needed a check has passed it.
  llvm::Value *isAnyKnown() const { return IsAnyKnown; }
  /// Whether the library has the variants that the kernels have.
  llvm::Value *suitsKernels() const { return SuitsKernels; }
  /// Counts the call of the fast version by what the checks found.
  void probe();

  /// The results for the lanes of \p Runs, or for all, and the mask of those
  /// that still need the scalar call.
  std::pair<llvm::Value *, llvm::Value *>
  computeOwn(const loopir::Compute &Op, llvm::ArrayRef<llvm::Value *> Operands,
             llvm::Value *Runs);

private:
  Emitter &E;
  math::LaneFunctions Functions;
  std::map<math::Routine, llvm::Value *> Variants;
  llvm::Value *IsDefaultMode = nullptr, *IsAnyKnown = nullptr,
              *SuitsKernels = nullptr;
};

/// One call in a kernel for a GPU, or null if the GPU has its own function. An
/// argument that needs the library sets the run's first word.
llvm::Value *computeInKernel(Emitter &E, const loopir::Compute &Op,
                             llvm::ArrayRef<llvm::Value *> Operands);

/// Calls the host's vector library, for the lanes of \p Runs if there is one.
llvm::Value *callVectorLibrary(Builder &B, const VectorCallee &Callee,
                               llvm::ArrayRef<llvm::Value *> Operands,
                               llvm::Value *Runs);

/// Keeps LLVM's vectorizers from giving \p Call to a vector library.
void keepFromVectorLibrary(Builder &B, llvm::CallInst &Call);

/// Whether inlining has given a power of \p R a constant that LLVM turns into
/// other arithmetic. The original must run then.
llvm::Value *isPowerSimplified(Emitter &E, const Region &R);

} // namespace polly

#endif
