//===- Gain.h - What lockstep is worth --------------------------*- C++ -*-===//

#ifndef POLLY_LOCKSTEP_GAIN_H
#define POLLY_LOCKSTEP_GAIN_H

#include "polly/lockstep/Nest.h"
#include "polly/machine/Target.h"

namespace polly::lockstep {

unsigned lanesFor(const Nest &N, const Target &Machine);

/// The estimated speed in \p Lanes lanes, over that of LLVM's own code.
double gainOf(const Nest &N, const Target &Machine, unsigned Lanes);

} // namespace polly::lockstep

#endif
