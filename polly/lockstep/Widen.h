//===- Widen.h - The loop in vectors ----------------------------*- C++ -*-===//

#ifndef POLLY_LOCKSTEP_WIDEN_H
#define POLLY_LOCKSTEP_WIDEN_H

#include "polly/lockstep/Inspector.h"

namespace polly::lockstep {

/// Runs all iterations, \p Lanes at a time. The lanes that are left over at the
/// end repeat the last iteration, and so store what it stores.
void emitInLanes(Builder &B, const Nest &N, const Survey &Seen, unsigned Lanes);

} // namespace polly::lockstep

#endif
