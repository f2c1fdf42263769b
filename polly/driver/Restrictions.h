//===- Restrictions.h - What a fast version may not use ---------*- C++ -*-===//

#ifndef POLLY_DRIVER_RESTRICTIONS_H
#define POLLY_DRIVER_RESTRICTIONS_H

#include "polly/driver/Stages.h"

namespace polly {

/// Sets the permissions of the model, from its loops' pragmas, its function's
/// attributes and the libraries that can be called. Returns a clause for each
/// one that it withholds, such as "no vectors (a pragma)".
Result<std::vector<std::string>> applyRestrictions(const Job &J,
                                                   BoundScop &Modelled);

} // namespace polly

#endif
