//===- Destination.h - Subscripts in a destination --------------*- C++ -*-===//

#ifndef POLLY_MODEL_DESTINATION_H
#define POLLY_MODEL_DESTINATION_H

#include "polly/model/Schedule.h"

namespace polly {

/// Where \p A, an access to a temporary, goes if that lives in \p Output.
std::vector<isl::PwAff> subscriptsIn(const Destination &Output,
                                     const Access &A);

} // namespace polly

#endif
