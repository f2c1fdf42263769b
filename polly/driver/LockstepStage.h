//===- LockstepStage.h - The way without a model ----------------*- C++ -*-===//

#ifndef POLLY_DRIVER_LOCKSTEPSTAGE_H
#define POLLY_DRIVER_LOCKSTEPSTAGE_H

#include "polly/driver/Stages.h"

namespace polly {

/// For a region that holds only \p L, which mayRunInLockstep. On success, the
/// analyses of its function are stale.
Result<NewFunctions> runInLockstep(const Job &J, const llvm::Loop &L);

} // namespace polly

#endif
