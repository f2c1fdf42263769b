//===- Places.h - Where nests and obstacles are in the source ---*- C++ -*-===//

#ifndef POLLY_DRIVER_PLACES_H
#define POLLY_DRIVER_PLACES_H

#include "polly/Report.h"
#include "polly/exchange/SourceLines.h"
#include "llvm/IR/DebugLoc.h"

namespace llvm {
class Loop;
} // namespace llvm

namespace polly {

/// Where the loop starts; else the first line inside it, or its function's. A
/// library's loop around the user's code starts where the user calls it.
llvm::DebugLoc startOf(const llvm::Loop &L);

/// \p Nest must have its Function.
void locate(NestReport &Nest, const llvm::DILocation *Start);

/// With the calls that lead from the nest at \p Start to the cause.
Obstacle obstacleFor(const Reason &Why, const llvm::DILocation *Start);

} // namespace polly

#endif
