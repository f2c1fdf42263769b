//===- NewAccesses.h - Access relations that the user changed ---*- C++ -*-===//

#ifndef POLLY_EXCHANGE_NEWACCESSES_H
#define POLLY_EXCHANGE_NEWACCESSES_H

#include "polly/Reason.h"
#include "polly/model/Scop.h"

namespace polly {

/// Makes access \p Number of statement \p Place in \p S touch the elements
/// \p Relation of \p Array. The guard knows only the memory that \p Original
/// touches, so it must stay within that. Returns a predicate that says what is
/// wrong, or nothing.
std::string redirectAccess(Scop &S, const Scop &Original, unsigned Place,
                           unsigned Number, unsigned Array,
                           const isl::Map &Relation);

} // namespace polly

#endif
