//===- DeadInstances.h - Stores that are overwritten unread -----*- C++ -*-===//

#ifndef POLLY_NORMALIZE_DEADINSTANCES_H
#define POLLY_NORMALIZE_DEADINSTANCES_H

#include "polly/model/Scop.h"

namespace polly {

/// \p S without the instances whose only effect the region itself overwrites
/// before anything reads it.
Scop withoutDeadInstances(Scop S);

} // namespace polly

#endif
