//===- Barriers.h - Where the threads of a block meet -----------*- C++ -*-===//

#ifndef POLLY_LOOPIR_BARRIERS_H
#define POLLY_LOOPIR_BARRIERS_H

#include "polly/loopir/Traversal.h"

namespace polly::loopir {

/// Whether \p S is a barrier, or has one inside.
inline bool hasBarrier(const Stmt &S) {
  bool Found = S.as<Barrier>() != nullptr;
  forEachBody(S,
              [&](const Block &Inner) { Found |= contains<Barrier>(Inner); });
  return Found;
}

} // namespace polly::loopir

#endif
