//===- Pipelines.h - What the package does to a module ----------*- C++ -*-===//

#ifndef PYTHON_NATIVE_PIPELINES_H
#define PYTHON_NATIVE_PIPELINES_H

#include "polly/Options.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace polly_jit {

struct Job {
  /// The module, and then those that define what it calls, callers first.
  std::vector<llvm::MemoryBufferRef> Modules;
  /// What XLA has made of the module.
  llvm::MemoryBufferRef HostObject;
  /// Empty for this machine's.
  std::string Processor, Features;
  polly::Options Opts;
  /// Gets the bytes that a merged kernel needs for its arrays.
  uint64_t ArenaBytes = 0;
};

/// Runs the first half of -O3, up to and with Polly, and returns bitcode. Numba
/// then runs its own passes on that.
llvm::Expected<std::string> simplifyForNumba(const Job &J);

/// Returns the bitcode of the first module, a kernel from before XLA's passes,
/// for compileForXla to inline. If a second has it after those passes, it gets
/// the roundings of the host's object.
llvm::Expected<std::string> prepareForMerging(const Job &J);

/// Returns an object file that XLA's loader takes. It is empty if nothing
/// gains, since XLA has compiled the kernel already.
llvm::Expected<std::string> compileForXla(Job &J);

} // namespace polly_jit

#endif
