//===- Account.h - A region's part of the report ----------------*- C++ -*-===//

#ifndef POLLY_DRIVER_ACCOUNT_H
#define POLLY_DRIVER_ACCOUNT_H

#include "polly/driver/Stages.h"
#include "polly/lower/Program.h"

namespace polly {

void accountForModel(const Job &J, const Scop &S);
/// Once the fast version is in place.
void accountForCode(const Job &J, const Scop &S, const Plan &Chosen,
                    const Program &Lowered);

} // namespace polly

#endif
