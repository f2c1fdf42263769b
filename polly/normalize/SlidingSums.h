//===- SlidingSums.h - Sums whose element is a sum of counters --*- C++ -*-===//
//
// In a product of polynomials, each step of either loop goes to another
// element. Counting the inner loop by the element gives a sum that stays in a
// register:
//
//   for i, j: c[i + j] += a[i] * b[j]   ->   for i, k: c[k] += a[i] * b[k - i]
//
// The instances keep their order.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_NORMALIZE_SLIDINGSUMS_H
#define POLLY_NORMALIZE_SLIDINGSUMS_H

#include "polly/model/Scop.h"

namespace polly {

void countByElement(Scop &S);

} // namespace polly

#endif
