//===- Account.h - A region's part of the report ----------------*- C++ -*-===//

#ifndef POLLY_DRIVER_ACCOUNT_H
#define POLLY_DRIVER_ACCOUNT_H

#include "polly/driver/Stages.h"
#include "polly/emit/Offload.h"
#include "polly/loopir/IR.h"

namespace polly {

struct CPUVersion {
  Plan Chosen;
  /// The program as it was built, and as it is emitted.
  loopir::Program AsBuilt, Lowered;
};

void accountForModel(const Job &J, const Scop &S);
/// Once the fast versions are in place. One of them may be null.
void accountForCode(const Job &J, const BoundScop &Modelled,
                    const CPUVersion *OnCPU, const Offload *OnDevice);

} // namespace polly

#endif
