//===- Forward.h - Arrays that only pass values on --------------*- C++ -*-===//
//
// A private array needs no memory if its readers can compute its elements, and
// that takes no more work: each is read once, or is a copy.
//
//   for i: t[i] = a[i] * b[i]
//   for i: c[i] = t[i] + 1        =>     for i: c[i] = a[i] * b[i] + 1
//
// A scalar that holds a hoisted load goes in the same way. The model must have
// no hazards.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_NORMALIZE_FORWARD_H
#define POLLY_NORMALIZE_FORWARD_H

#include "polly/model/Scop.h"

namespace polly {

/// Returns whether any array has gone.
bool forwardArrays(Scop &S);

/// The same for the scalars that hold a hoisted load.
bool sinkLoads(Scop &S);

} // namespace polly

#endif
