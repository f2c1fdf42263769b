//===- Program.h - What polly-jit can run -----------------------*- C++ -*-===//

#ifndef POLLY_TOOLS_PROGRAMS_PROGRAM_H
#define POLLY_TOOLS_PROGRAMS_PROGRAM_H

#include "polly/jit/Jit.h"
#include "tools/backend/Literal.h"

namespace programs {

struct Measurement {
  double CompileSeconds = 0, RunSeconds = 0;
  /// Arithmetic operations in that time; 0 if not known.
  double Operations = 0;
  /// Everything that the program computed.
  std::string Result;
  /// What to tell the user of it.
  std::string Report;
};

struct Program {
  std::string Description;
  std::function<absl::StatusOr<Measurement>(const polly::JitConfig &)> Run;
};

/// The product of two square matrices.
Program matmul(backend::ElementType Type, int64_t Size);
/// A chain of elementwise operations, with broadcasts and a transposed operand.
Program elementwise(backend::ElementType Type, int64_t Size);
/// Softmax regression on the two IDX files, or on generated data if both names
/// are empty.
absl::StatusOr<Program> mnistSoftmax(const std::string &Images,
                                     const std::string &Labels, unsigned Steps);
/// The function `main` of a file of LLVM IR. Its result is its exit status, its
/// standard output, and the numbers in its external variables.
absl::StatusOr<Program> irFile(const std::string &Path);

/// The wall time that \p Work takes.
double secondsFor(const std::function<void()> &Work);

} // namespace programs

#endif
