//===- Trials.h - Running both versions of a kernel -------------*- C++ -*-===//

#ifndef POLLY_TESTS_DIFFERENTIAL_TRIALS_H
#define POLLY_TESTS_DIFFERENTIAL_TRIALS_H

#include "tests/differential/Generator.h"
#include <functional>

namespace llvm {
class Module;
} // namespace llvm

namespace differential {

/// Has \p M report the bytes that it touches.
void makeReference(llvm::Module &M);

/// Runs both with the same random sizes, overlaps and values. \p Fast finds
/// guard pages right beside what \p Reference touched. Returns the first
/// difference, or nothing. \p IsErrnoExact is asked after each run.
std::string compareRuns(const Kernel &K, uint64_t Seed, void *Reference,
                        void *Fast, const std::function<bool()> &IsErrnoExact);

} // namespace differential

#endif
