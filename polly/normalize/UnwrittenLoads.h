//===- UnwrittenLoads.h - Fixed parts of a written array --------*- C++ -*-===//
//
// LLVM cannot tell that the pivot's row and column stay as they are, and would
// load them again after each store:
//
//   for i > k, j > k: a[i][j] -= a[i][k] * a[k][j]
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_NORMALIZE_UNWRITTENLOADS_H
#define POLLY_NORMALIZE_UNWRITTENLOADS_H

#include "polly/model/Scop.h"

namespace polly {

/// Sets Access::IsUnwritten anew, for the loads that some loop repeats.
void markUnwrittenLoads(Scop &S);

} // namespace polly

#endif
