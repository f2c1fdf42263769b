//===- Account.h - A region's part of the report ----------------*- C++ -*-===//

#ifndef POLLY_DRIVER_ACCOUNT_H
#define POLLY_DRIVER_ACCOUNT_H

#include "polly/driver/Stages.h"
#include "polly/loopir/IR.h"

namespace polly {

void accountForModel(const Job &J, const Scop &S);
/// Once the fast version is in place. \p Loops is the program as it was built,
/// and \p Lowered as it was emitted.
void accountForCode(const Job &J, const Scop &S, const Plan &Chosen,
                    const loopir::Program &Loops,
                    const loopir::Program &Lowered);

} // namespace polly

#endif
