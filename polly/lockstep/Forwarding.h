//===- Forwarding.h - Redundant accesses within a block ---------*- C++ -*-===//

#ifndef POLLY_LOCKSTEP_FORWARDING_H
#define POLLY_LOCKSTEP_FORWARDING_H

#include "polly/lockstep/Nest.h"

namespace polly::lockstep {

/// Removes the loads of what a block has at hand, and the stores that it
/// overwrites. Unlike LLVM, this may count on streams not to overlap.
void forwardAccesses(Nest &N);

} // namespace polly::lockstep

#endif
