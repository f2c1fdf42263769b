//===- SplitGroups.h - Whole groups, and the iterations left over ---------===//
//
//   for j = 0 to n - 1 group 2 x 4        for j = 0 to n - 8 step 8
//     do Stmt0(j)                           jam copy below 2
//                                    =>       vector lane below 4
//                                               do Stmt0(j + 4*copy + lane)
//                                         for j = 8*floor(n / 8) to n - 1
//                                           do Stmt0(j)
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_SPLITGROUPS_H
#define POLLY_LOWER_SPLITGROUPS_H

#include "polly/loopir/IR.h"

namespace polly {

/// Turns each loop with a Grouping into loops over a Jam of Vectors. If the
/// machine \p HasMasks, what is left over may run in vectors too.
void splitGroups(loopir::Program &P, bool HasMasks);

} // namespace polly

#endif
