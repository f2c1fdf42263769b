//===- Reindex.h - Counts a sum by its elements -----------------*- C++ -*-===//
//
// Where a subscript of a sum has two counters, each step of either loop goes to
// another element. New counters tell the element from its terms, so that the
// sum stays in a register:
//
//   for i, j                        for k, r < 2, t
//     c[2*i + j] += a[i]*b[j]   =>    c[2*k + r] += a[k + t]*b[r - 2*t]
//
// The terms of each element keep their order.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_NORMALIZE_REINDEX_H
#define POLLY_NORMALIZE_REINDEX_H

#include "polly/model/Scop.h"

namespace polly {

/// Returns whether any statement has changed.
bool reindexSums(Scop &S);

} // namespace polly

#endif
