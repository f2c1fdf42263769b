//===- Offload.h - The host's part of an offloaded region -------*- C++ -*-===//

#ifndef POLLY_EMIT_OFFLOAD_H
#define POLLY_EMIT_OFFLOAD_H

#include "polly/emit/Emitter.h"
#include "polly/emit/Kernels.h"

namespace polly {

struct Offload {
  loopir::Program Program;
  DeviceCode Code;
  /// Whether a call is large enough to ask the run-time library.
  Expr Worthwhile = 1;
  /// In nanoseconds. Without it, the GPU is used whatever it costs.
  std::optional<Expr> Saving = {};
};

/// Why code in \p M cannot call the run-time library, or null.
const char *whyNoDevice(const llvm::Module &M);

/// Returns whether the GPU did the work. If not, memory is unchanged. The
/// guard must have passed.
llvm::Value *emitOffload(Emitter &E, const Offload &Own);

} // namespace polly

#endif
