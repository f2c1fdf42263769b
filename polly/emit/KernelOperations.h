//===- KernelOperations.h - The same bits on a GPU --------------*- C++ -*-===//

#ifndef POLLY_EMIT_KERNELOPERATIONS_H
#define POLLY_EMIT_KERNELOPERATIONS_H

#include "polly/Options.h"
#include "polly/extract/Extract.h"

namespace llvm {
class Function;
} // namespace llvm

namespace polly {

/// Whether a kernel computes the call \p I by the first variant of polly/math.
bool usesOwnMath(const llvm::Instruction &I, Opcode Code, MathCall Math,
                 const Options &Opts);

/// Why a GPU could not compute the values that the CPU does, if so.
std::optional<Reason> checkKernelOperations(const BoundScop &Modelled,
                                            const Options &Opts);

/// Replaces the host's operations in \p Kernel by those that are exact on a
/// GPU.
/// \p Fuses says whether the CPU fuses a multiplication and an addition where
/// it may. Where the host would set errno, the kernel sets the run's first
/// word.
void adaptOperations(llvm::Function &Kernel, bool Fuses);

} // namespace polly

#endif
