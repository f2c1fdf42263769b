//===- Executable.h - A compiled computation --------------------*- C++ -*-===//

#ifndef POLLY_TOOLS_BACKEND_EXECUTABLE_H
#define POLLY_TOOLS_BACKEND_EXECUTABLE_H

#include "polly/jit/Jit.h"
#include "tools/backend/Computation.h"

namespace backend {

/// Owns the code and a buffer for each tensor. It serves one thread at a time.
class Executable {
public:
  static absl::StatusOr<Executable> compile(const Computation &C,
                                            polly::JitConfig Config);

  absl::Status set(Tensor Parameter, Literal Value);
  void run();
  /// The value that \p Result had in the last run.
  const Literal &get(Tensor Result) const { return Buffers.at(Result); }

  polly::Jit &jit() { return *Code; }

private:
  Executable() = default;

  std::unique_ptr<polly::Jit> Code;
  void (*Entry)(void **) = nullptr;
  std::vector<Literal> Buffers;
};

} // namespace backend

#endif
