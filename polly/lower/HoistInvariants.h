//===- HoistInvariants.h - Loads that a loop need not repeat ----*- C++ -*-===//
//
// Takes out of a Repeat what none of its iterations changes. A load still runs
// only if the first iteration would make it:
//
//   repeat                            %e = first < end
//     %p = carried first              %x = load a[i] when %e
//     while %p < end           ->     repeat
//     %x = load a[i]                    %p = carried first
//     ...                               while %p < end
//
// LLVM cannot do this to a gather, or past the check of a load.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_HOISTINVARIANTS_H
#define POLLY_LOWER_HOISTINVARIANTS_H

#include "polly/loopir/IR.h"

namespace polly {

void hoistInvariants(loopir::Program &P);

} // namespace polly

#endif
