//===- Lower.h - From a plan to kernels and transfers -----------*- C++ -*-===//

#ifndef POLLY_GPU_LOWER_H
#define POLLY_GPU_LOWER_H

#include "polly/Options.h"
#include "polly/lower/Lower.h"

namespace polly::gpu {

struct DeviceProgram {
  loopir::Program Code;
  /// In terms of the parameters: about how many instances a call runs, and the
  /// nanoseconds that its kernels take.
  Expr Work, KernelTime;
  /// The same for the bytes that it copies.
  Expr CopiedBytes;
};

/// The names of the passes, in order.
llvm::ArrayRef<llvm::StringRef> loweringPasses();

Result<DeviceProgram> lowerForDevice(const Scop &S, const Plan &Chosen,
                                     const Options &Opts,
                                     PassObserver After = {});

} // namespace polly::gpu

#endif
