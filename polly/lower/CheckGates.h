//===- CheckGates.h - The guard's look at the data --------------*- C++ -*-===//

#ifndef POLLY_LOWER_CHECKGATES_H
#define POLLY_LOWER_CHECKGATES_H

#include "polly/loopir/IR.h"
#include "polly/model/Scop.h"

namespace polly {

/// Loops whose instances each end in a boolean. The gates of \p S are open if
/// all of those are true.
loopir::Program checkGates(const Scop &S);

} // namespace polly

#endif
