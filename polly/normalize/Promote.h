//===- Promote.h - Footprints side by side in lanes -------------*- C++ -*-===//
//
// With small matrices in lanes, each access is a gather. A copy of an
// iteration's footprint is a temporary, whose layout follows the schedule:
//
//   for e                           for e
//     for i, j                        for x:    a'[e][x] = a[e][x]
//       ... a[e][j] ...      =>       for i, j: ... a'[e][j] ...
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_NORMALIZE_PROMOTE_H
#define POLLY_NORMALIZE_PROMOTE_H

#include "polly/analysis/Dependences.h"

namespace polly {

/// Nothing unless the iterations of \p Loop are independent, and each goes
/// several times through a part of some array that is its own.
std::optional<Scop> promoteFootprints(const Scop &S,
                                      llvm::ArrayRef<Dependence> Dependences,
                                      unsigned Loop);

} // namespace polly

#endif
