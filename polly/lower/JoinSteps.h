//===- JoinSteps.h - Several narrow products in one lane --------*- C++ -*-===//
//
// A processor multiplies two pairs of 16-bit integers, or four of bytes, and
// adds the products as quickly as it multiplies one pair of 32 bits:
//
//   for k: c += a[k] * b[k]   ->   for k by 4: c = dot(c, a[k:k+4], b[k:k+4])
//
// Packing joins the steps, and pads the last word with zeros.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_JOINSTEPS_H
#define POLLY_LOWER_JOINSTEPS_H

#include "polly/loopir/IR.h"

namespace polly {

void joinSteps(loopir::Program &P);

} // namespace polly

#endif
