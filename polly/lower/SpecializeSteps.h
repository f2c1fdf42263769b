//===- SpecializeSteps.h - Versions for the usual steps of a window *- C++
//-*-===//
//
// A window that moves by a run-time step gathers each element of a vector. The
// step is nearly always 1 or 2, for which whole vectors can be loaded:
//
//   for x = 0 to n - 8 step 8               if s == 2 { ... a[x] by 8 ... }
//     ... load <8 x float> a[x] by 4*s  =>  else if s == 1 { ... by 4 ... }
//                                           else { ... by 4*s ... }
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_SPECIALIZESTEPS_H
#define POLLY_LOWER_SPECIALIZESTEPS_H

#include "polly/loopir/IR.h"

namespace polly {

void specializeSteps(loopir::Program &P);

} // namespace polly

#endif
