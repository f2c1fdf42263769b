//===- MergeLines.h - One loop around independent lines ---------*- C++ -*-===//
//
//   for i, for j: t[i][j] = ...          for j
//   for i, for j: ... = t[n - i][j]  =>    for i: t[i] = ...
//                                          for i: ... = t[n - i]
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_NORMALIZE_MERGELINES_H
#define POLLY_NORMALIZE_MERGELINES_H

#include "polly/model/Scop.h"

namespace polly {

/// If each statement has a counter that selects its own part of all that is
/// written, makes those one outermost loop. Private arrays then need room for a
/// few lines only. Returns whether the model has changed.
bool mergeLines(Scop &S);

} // namespace polly

#endif
