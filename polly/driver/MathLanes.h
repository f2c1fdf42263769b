//===- MathLanes.h - Which math calls run in vectors ------------*- C++ -*-===//

#ifndef POLLY_DRIVER_MATHLANES_H
#define POLLY_DRIVER_MATHLANES_H

#include "polly/driver/Stages.h"

namespace polly {

/// Sets the lanes of each call. A vector library gets those that LLVM would
/// give it, and polly/math the others that it has a method for.
void chooseMathLanes(const Job &J, BoundScop &Modelled);

/// Whether a call of \p S runs in our own lanes.
bool hasOwnMath(const Scop &S);

} // namespace polly

#endif
