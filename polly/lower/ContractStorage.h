//===- ContractStorage.h - Only the room that a temporary needs -*- C++ -*-===//
//
//   for i = 0 to n - 1                 for i = 0 to n - 1
//     for j = 0 to m - 1                 allocate t bytes 8*m in scratch
//       store double t[i, j] ...   =>    for j = 0 to m - 1
//     for j = 0 to m - 1                   store double t[0, j] ...
//       load double t[i, j]              for j = 0 to m - 1
//                                          load double t[0, j]
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_CONTRACTSTORAGE_H
#define POLLY_LOWER_CONTRACTSTORAGE_H

#include "polly/loopir/IR.h"
#include "polly/lower/Storage.h"

namespace polly {

/// Gives each temporary its layout, and allocates it in the loop that owns it.
void contractStorage(loopir::Program &P, const Layouts &Temporaries);

} // namespace polly

#endif
