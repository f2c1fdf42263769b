//===- CountAhead.h - Trips that only a recurrence tells --------*- C++ -*-===//
//
// The end of a loop may hang on a cheap recurrence that needs nothing else of
// the loop. The guard runs that alone, and the model gets the count as a size:
//
//   while (at < end) {           for (n = 0, t = at; t < end; n++) t = next(t);
//     ...; at = next(at);   =>   for (i = 0; i < n; i++) {
//   }                              ...; at = next(at);
//                                }
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_EXTRACT_CONTROL_COUNTAHEAD_H
#define POLLY_EXTRACT_CONTROL_COUNTAHEAD_H

#include "polly/extract/Extract.h"

namespace polly {

/// For the first loop of \p R, if it has inner loops to repay the count.
std::optional<ExitSlice> findExitSlice(const Region &R,
                                       const FunctionFacts &Facts);

} // namespace polly

#endif
