//===- Exchange.h - A region and the user, before it is planned -*- C++ -*-===//

#ifndef POLLY_DRIVER_EXCHANGE_H
#define POLLY_DRIVER_EXCHANGE_H

#include "polly/driver/Stages.h"

namespace polly {

/// Applies -polly-context.
std::optional<Reason> applyContext(const Job &J, BoundScop &Modelled);

/// Prints, exports and imports the model, as far as the options ask.
Result<Directions> exchangeModel(const Job &J, BoundScop &Modelled);

/// Where the region's file is imported from.
std::string importPath(const Job &J);

} // namespace polly

#endif
