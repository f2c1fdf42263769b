//===- CarryCells.h - Elements that an own loop updates ---------*- C++ -*-===//
//
// The loop carries the element, and whether it has stored to it. One store
// follows the loop, and the loads become invariant:
//
//   repeat                          repeat
//     y[i] = y[i] + t       ->        v = (dirty ? v : y[i]) + t; dirty = true
//                                   if (dirty) y[i] = v
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_CARRYCELLS_H
#define POLLY_LOWER_CARRYCELLS_H

#include "polly/loopir/IR.h"

namespace polly {

void carryCells(loopir::Program &P);

} // namespace polly

#endif
