//===- Roundings.h - XLA's roundings, in its plain loops --------*- C++ -*-===//
//
// XLA's code generator sees a kernel in vectors, and the optimizer needs it in
// plain loops. A sum is found again there by the expression that it computes.
//
//===----------------------------------------------------------------------===//

#ifndef PYTHON_NATIVE_ROUNDINGS_H
#define PYTHON_NATIVE_ROUNDINGS_H

#include "python/native/Contraction.h"

namespace polly_jit {

/// Fuses products in \p To as traceFusions finds them fused in \p From. Fails
/// unless both have the same sums, and equal sums are rounded alike.
/// The module that \p To joins must define `polly_jit.zero` as a weak 0.
llvm::Error copyRoundings(llvm::Module &From, llvm::MemoryBufferRef Object,
                          llvm::TargetMachine &Machine, llvm::Module &To);

} // namespace polly_jit

#endif
