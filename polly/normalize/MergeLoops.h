//===- MergeLoops.h - Nests that hand on each element at once ---*- C++ -*-===//
//
// A private array with several readers becomes a scalar if all of its nests can
// run as one. The search may still distribute that.
//
//   for i: t[i] = f(a[i])              for i: t = f(a[i])
//   for i: s += t[i]             =>           s += t
//   for i: c[i] = t[i] * b[i]                 c[i] = t * b[i]
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_NORMALIZE_MERGELOOPS_H
#define POLLY_NORMALIZE_MERGELOOPS_H

#include "polly/analysis/Dependences.h"

namespace polly {

/// Whether \p S has an array that it might make a scalar.
bool hasLoopsToMerge(const Scop &S);
/// Returns whether any array has become a scalar.
bool mergeLoops(Scop &S, llvm::ArrayRef<Dependence> Dependences);

} // namespace polly

#endif
