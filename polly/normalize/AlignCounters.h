//===- AlignCounters.h - Counters as far from their elements ----*- C++ -*-===//

#ifndef POLLY_NORMALIZE_ALIGNCOUNTERS_H
#define POLLY_NORMALIZE_ALIGNCOUNTERS_H

#include "polly/model/Scop.h"

namespace polly {

/// Shifts a loop such as that of `a[i][k - 1]`, so that all counters are
/// equally far from their subscripts. The passes that compare counters then
/// compare elements. \p S must have no gates. Returns whether any has moved.
bool alignCounters(Scop &S);

} // namespace polly

#endif
