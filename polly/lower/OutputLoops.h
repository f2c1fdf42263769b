//===- OutputLoops.h - The loops before and after a product -----*- C++ -*-===//
//
// Each would be a pass of its own over the output. Inside the kernel, they run
// on a few rows at a time, while those are in the cache.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_OUTPUTLOOPS_H
#define POLLY_LOWER_OUTPUTLOOPS_H

#include "polly/loopir/IR.h"
#include "llvm/ADT/ArrayRef.h"

namespace polly {

/// A nest over the output of a contraction, such as the one that clears it, or
/// an epilogue that adds a bias.
class OutputLoops {
public:
  /// Nothing unless the loops of \p Nest are the rows and the columns of \p K.
  static std::optional<OutputLoops> match(const loopir::Stmt &Nest,
                                          const loopir::Contract &K);

  /// Whether each element of the output can take its way through \p K and all
  /// of \p Nests by itself.
  static bool areElementwise(const loopir::Program &P,
                             const loopir::Contract &K,
                             llvm::ArrayRef<OutputLoops> Nests);

  /// The nest, with \p Ranges for the rows' axes and then the columns'.
  loopir::Stmt within(llvm::ArrayRef<ExprRange> Ranges) const;

private:
  explicit OutputLoops(loopir::Stmt Nest) : Nest(std::move(Nest)) {}

  loopir::Stmt Nest;
  /// The axis of each loop, from the outermost on.
  llvm::SmallVector<unsigned, 4> Axes;
  /// Its instances, in terms of the counters of the contraction.
  loopir::Block Body;
};

} // namespace polly

#endif
