//===- Kernels.h - Kernels as PTX or SPIR-V ---------------------*- C++ -*-===//

#ifndef POLLY_EMIT_KERNELS_H
#define POLLY_EMIT_KERNELS_H

#include "polly/Options.h"
#include "polly/extract/Extract.h"
#include "polly/loopir/IR.h"

namespace polly {

/// What a kernel takes after the GPU's memory, each as 64 bits.
struct KernelArguments {
  std::vector<unsigned> Variables, Inputs;
};

struct DeviceCode {
  /// PTX with a zero at its end, or SPIR-V.
  std::string Image;
  /// In the order of the program's kernels, which is that of their numbers.
  std::vector<KernelArguments> Kernels;
  /// The features in GPURuntime.h that the device must have.
  int32_t Needs = 0;
  /// What the options ask to see of it.
  std::string Dump;
};

/// \p Fuses says whether the CPU has a fused multiply-add.
Result<DeviceCode> compileKernels(const BoundScop &Modelled,
                                  const loopir::Program &P, bool Fuses,
                                  const Options &Opts);

} // namespace polly

#endif
