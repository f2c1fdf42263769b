//===- KernelBackEnd.h - LLVM's back ends for GPUs --------------*- C++ -*-===//

#ifndef POLLY_EMIT_KERNELBACKEND_H
#define POLLY_EMIT_KERNELBACKEND_H

#include "polly/Options.h"
#include "polly/Reason.h"
#include "llvm/TargetParser/Triple.h"

namespace llvm {
class Module;
} // namespace llvm

namespace polly {

llvm::Triple kernelTriple(const Options &Opts);

/// Why the host cannot compile kernels, if so. Its LLVM must have registered
/// the target.
std::optional<Reason> checkKernelTarget(const Options &Opts);

/// PTX with a zero at its end, or SPIR-V. \p Dump gets what \p Opts ask to see.
Result<std::string> generateKernels(const llvm::Module &Kernels,
                                    const Options &Opts, std::string &Dump);

} // namespace polly

#endif
