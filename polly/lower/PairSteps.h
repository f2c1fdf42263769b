//===- PairSteps.h - Two narrow products in one lane ------------*- C++ -*-===//
//
// A processor multiplies two pairs of 16-bit integers and adds the products as
// quickly as it multiplies one pair of 32 bits:
//
//   for k: c += a[k] * b[k]   ->   for k by 2: c += dot(a[k:k+2], b[k:k+2])
//
// Packing makes the pairs, and pads an odd one with zero.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_PAIRSTEPS_H
#define POLLY_LOWER_PAIRSTEPS_H

#include "polly/loopir/IR.h"

namespace polly {

void pairSteps(loopir::Program &P);

} // namespace polly

#endif
