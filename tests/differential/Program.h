//===- Program.h - A module as machine code ---------------------*- C++ -*-===//

#ifndef POLLY_TESTS_DIFFERENTIAL_PROGRAM_H
#define POLLY_TESTS_DIFFERENTIAL_PROGRAM_H

#include "polly/jit/Jit.h"

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace differential {

class Program {
public:
  /// Compiles \p M as it is, which is several times quicker than -O3.
  explicit Program(llvm::Module &M);
  /// Optimizes \p M as a host does.
  Program(llvm::Module &M, polly::JitConfig Config);
  Program(const Program &) = delete;
  Program &operator=(const Program &) = delete;
  ~Program();

  void *lookup(const std::string &Name);
  uint64_t fastRuns();

private:
  std::unique_ptr<llvm::orc::LLJIT> Plain;
  std::unique_ptr<polly::Jit> Optimizing;
};

} // namespace differential

#endif
