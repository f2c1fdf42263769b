//===- OffloadStage.h - A region's version for a GPU ------------*- C++ -*-===//

#ifndef POLLY_DRIVER_OFFLOADSTAGE_H
#define POLLY_DRIVER_OFFLOADSTAGE_H

#include "polly/analysis/Dependences.h"
#include "polly/driver/Stages.h"
#include "polly/emit/Offload.h"

namespace polly {

/// Plans, checks, lowers and compiles the kernels. \p Gain is that of the
/// CPU's own fast version, or 1.
Result<Offload> prepareOffload(const Job &J, const BoundScop &Modelled,
                               const std::vector<Dependence> &Dependences,
                               double Gain);

} // namespace polly

#endif
