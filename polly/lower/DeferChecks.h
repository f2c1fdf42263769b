//===- DeferChecks.h - One check for all loads of a loop --------*- C++ -*-===//
//
//   repeat                                repeat
//     %x = load a[first + k], checked  ->   %x = load a[first + k]
//     ...                                   ...
//                                         checkrange a[first], a[first + last]
//
// Until the check, such a load may give a stale value. So nothing that could
// fault, set errno or keep the loop running may depend on it.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_DEFERCHECKS_H
#define POLLY_LOWER_DEFERCHECKS_H

#include "polly/loopir/IR.h"

namespace polly {

/// For an instance that runs in an Attempt.
void deferChecks(loopir::Instance &Own);

} // namespace polly

#endif
