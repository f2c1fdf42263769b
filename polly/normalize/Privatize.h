//===- Privatize.h - Scratch arrays, one for each iteration -----*- C++ -*-===//

#ifndef POLLY_NORMALIZE_PRIVATIZE_H
#define POLLY_NORMALIZE_PRIVATIZE_H

#include "polly/analysis/Dependences.h"

namespace polly {

/// An equivalent model in which each iteration of a loop has its own copy of
/// the arrays that it overwrites before it reads them, where only those kept
/// the iterations in order. Nothing if there is no such loop.
std::optional<Scop>
privatizeScratchArrays(const Scop &S, llvm::ArrayRef<Dependence> Dependences);

} // namespace polly

#endif
