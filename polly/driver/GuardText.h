//===- GuardText.h - The conditions of a guard that a user should know ----===//

#ifndef POLLY_DRIVER_GUARDTEXT_H
#define POLLY_DRIVER_GUARDTEXT_H

#include "polly/Report.h"
#include "polly/model/Scop.h"

namespace polly {

/// Each once, and without those that \p Given and the ones before them imply.
std::vector<GuardCondition> conditionsThatCanFail(const Scop &S,
                                                  const Expr &Given = 1);

} // namespace polly

#endif
