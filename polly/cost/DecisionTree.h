//===- DecisionTree.h - A few comparisons that pick a version ---*- C++ -*-===//

#ifndef POLLY_COST_DECISIONTREE_H
#define POLLY_COST_DECISIONTREE_H

#include "polly/model/Expr.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace polly {

/// A call, and the loss if it takes each of the options.
struct Example {
  llvm::SmallVector<int64_t, 8> Features;
  llvm::SmallVector<double, 4> Losses;
};

class DecisionTree {
public:
  /// Each comparison must save \p SplitCost.
  DecisionTree(llvm::ArrayRef<Example> Examples, double SplitCost);

  /// The value that \p ValueOf gives the best option.
  Expr choice(llvm::ArrayRef<Expr> Features,
              llvm::function_ref<int64_t(unsigned)> ValueOf) const;
  /// Whether that option is not the first.
  Expr leavesFirst(llvm::ArrayRef<Expr> Features) const;
  double loss() const { return Loss; }

private:
  DecisionTree(std::vector<const Example *> Examples, double SplitCost,
               unsigned Depth);

  unsigned Option = 0;
  double Loss = 0;
  /// With children, the second is for `Feature >= Threshold`.
  unsigned Feature = 0;
  int64_t Threshold = 0;
  std::vector<DecisionTree> Children;
};

} // namespace polly

#endif
