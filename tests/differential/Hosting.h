//===- Hosting.h - Flags, attributes and sanitizers -------------*- C++ -*-===//

#ifndef POLLY_TESTS_DIFFERENTIAL_HOSTING_H
#define POLLY_TESTS_DIFFERENTIAL_HOSTING_H

#include "tests/differential/Generator.h"

namespace llvm {
class Module;
} // namespace llvm

namespace differential {

/// Gives the floating-point operations of each kernel its fast-math flag.
void addFastMathFlags(llvm::Module &M, const std::vector<Kernel> &Kernels);

/// A generated function that lacks its parent's hardening or debug information,
/// or nothing.
std::string findLostAttribute(const llvm::Module &M);

/// Those of the sanitizer that this program is linked with, if any.
std::vector<const char *> sanitizerFlags();
bool isUnderThreadSanitizer();

/// Has that sanitizer instrument \p M.
void instrument(llvm::Module &M);

} // namespace differential

#endif
