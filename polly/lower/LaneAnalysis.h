//===- LaneAnalysis.h - How each instruction runs in lanes ------*- C++ -*-===//

#ifndef POLLY_LOWER_LANEANALYSIS_H
#define POLLY_LOWER_LANEANALYSIS_H

#include "polly/loopir/IR.h"
#include "llvm/ADT/BitVector.h"

namespace polly {

/// By instruction.
struct LaneAnalysis {
  LaneAnalysis(const loopir::Program &P, const loopir::Vector &Loop,
               const loopir::Instance &Own);

  /// What may differ between the lanes that run it. For a Repeat: its trips.
  llvm::BitVector Varying;
  /// What runs last, for one lane after another: all accesses to a buffer in
  /// which lanes may meet, and all that depends on those.
  llvm::BitVector Tail;
  /// What is needed lane by lane, and is as cheap to compute for each as to
  /// take out of a vector: loads, and the arithmetic of addresses.
  llvm::BitVector Scalarized;
};

} // namespace polly

#endif
