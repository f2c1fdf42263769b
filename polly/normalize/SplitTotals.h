//===- SplitTotals.h - Totals in statements of their own --------*- C++ -*-===//
//
// A total over a whole nest, such as a residual or the best score, keeps all of
// its iterations in order. Its terms can wait in a temporary:
//
//   for i, j                          for i, j
//     h = f(...); H[i][j] = h    =>     h = f(...); H[i][j] = t[i][j] = h
//     best = max(best, h)               best = max(best, t[i][j])
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_NORMALIZE_SPLITTOTALS_H
#define POLLY_NORMALIZE_SPLITTOTALS_H

#include "polly/analysis/Dependences.h"

namespace polly {

/// Nothing unless a total is part of a recurrence in two dimensions.
std::optional<Scop> splitTotals(const Scop &S,
                                llvm::ArrayRef<Dependence> Dependences);

} // namespace polly

#endif
