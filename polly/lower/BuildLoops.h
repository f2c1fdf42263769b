//===- BuildLoops.h - From a schedule to loops and bounds -------*- C++ -*-===//
//
//   for i in tiles of 32          for i_tile = 0 to n - 1 step 32
//     for i                  =>     for i = i_tile to min(n - 1, i_tile + 31)
//       Stmt0                         do Stmt0(i) { ... }
//
// Each loop's variable becomes an isl parameter of everything inside it, so
// bounds come from projections alone, and tiles need no integer division.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_BUILDLOOPS_H
#define POLLY_LOWER_BUILDLOOPS_H

#include "polly/lower/Storage.h"

namespace polly {

/// Ends the name of the counter of a loop over tiles.
inline constexpr char TileSuffix[] = "_tile";

/// A program without a body, with the types, parameters and arrays of \p S.
loopir::Program declarationsOf(const Scop &S, unsigned Variables);

/// The program still has the schedule's wishes in it: parallel loops, groups
/// and contractions. Its temporaries have the subscripts of the model.
Result<loopir::Program> buildLoops(const Scop &S, const Plan &P,
                                   const Layouts &Temporaries);

} // namespace polly

#endif
