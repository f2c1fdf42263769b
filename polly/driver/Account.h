//===- Account.h - A region's part of the report ----------------*- C++ -*-===//

#ifndef POLLY_DRIVER_ACCOUNT_H
#define POLLY_DRIVER_ACCOUNT_H

#include "polly/driver/CPUStage.h"
#include "polly/emit/Offload.h"

namespace polly {

/// For a region that was modelled, and gets no fast version.
void accountForRefusal(const Job &J, const Scop &S);
/// Once the fast versions are in place. One of them may be null.
void accountForCode(const Job &J, const BoundScop &Modelled,
                    const CPUVersions *OnCPU, const Offload *OnDevice);

} // namespace polly

#endif
