//===- Traffic.h - The cache lines that loops move --------------*- C++ -*-===//

#ifndef POLLY_COST_TRAFFIC_H
#define POLLY_COST_TRAFFIC_H

#include "polly/cost/BlockSummary.h"

namespace polly {

/// The accesses of one block, in an iteration that stands for all of them.
struct BlockAccesses {
  struct Stream {
    const AccessGroup *Group = nullptr;
    /// Sorted.
    llvm::SmallVector<double, 8> Offsets;
    double LaneStride = 0;
    /// For each of the loops.
    llvm::SmallVector<double, 8> Strides;
  };
  /// The numbers of the loops around it, outermost first, and their trips.
  llvm::SmallVector<unsigned, 8> Loops;
  llvm::SmallVector<double, 8> Trips;
  /// How often it runs in all.
  double Runs = 0;
  std::vector<Stream> Streams;
};

/// For each block, the cycles to fetch its lines. A cache serves the reuse
/// between the iterations of a loop if it holds what one iteration touches. One
/// that holds all is taken to be warm. Loops are numbered from 1.
std::vector<double> memoryCycles(llvm::ArrayRef<BlockAccesses> Blocks,
                                 const Target &Machine);

} // namespace polly

#endif
