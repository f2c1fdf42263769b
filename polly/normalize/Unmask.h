//===- Unmask.h - Accesses that need no mask --------------------*- C++ -*-===//
//
// Under a mask, an access with a stride has a branch for each lane. But two
// stores to one element need only a select, and a load may always run if it
// lies between two that do:
//
//   if (p[i].w > 0) a[i] = p[i].x;
//   else            a[i] = 0;         =>    a[i] = p[i].w > 0 ? p[i].x : 0;
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_NORMALIZE_UNMASK_H
#define POLLY_NORMALIZE_UNMASK_H

#include "polly/model/Scop.h"

namespace polly {

/// Returns whether any statement has changed.
bool unmaskAccesses(Scop &S);

} // namespace polly

#endif
