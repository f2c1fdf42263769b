//===- JoinStores.h - One store for each element ----------------*- C++ -*-===//
//
//   if (p) x = a; else x = b;        v = p ? a : b;
//   if (x < c) x = c;           =>   x = v < c ? c : v;
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_MODEL_JOINSTORES_H
#define POLLY_MODEL_JOINSTORES_H

#include "polly/model/Scop.h"

namespace polly {

/// \p S, which has no loop of its own, with all stores at its end. Each has a
/// predicate only if its element may stay unwritten. Returns \p S itself unless
/// it is known which of its accesses meet.
Statement joinStores(const Statement &S);

} // namespace polly

#endif
