//===- Estimate.h - A cost as a function of the sizes -----------*- C++ -*-===//

#ifndef POLLY_SCHEDULE_ESTIMATE_H
#define POLLY_SCHEDULE_ESTIMATE_H

#include "polly/schedule/CostModel.h"
#include <functional>

namespace polly {

/// A loop's iterations, and their ratio to those that were guessed.
struct LoopSize {
  double Trips = 1, Growth = 1;
};

/// By loop. The others keep their guess.
using Sizes = std::map<unsigned, LoopSize>;

/// The cycles of a fixed schedule.
using Estimate = std::function<double(const Sizes &)>;

/// These copy what they need. \p Costs must outlive the result.
Estimate estimateOf(const CostModel &Costs, const Body &B);
Estimate estimateOf(const CostModel &Costs, const PieceProfile &Piece,
                    const Contraction &C, llvm::ArrayRef<Level> Outer);

/// The iterations of each loop of \p Piece.
llvm::SmallVector<double, 8> tripsAt(const PieceProfile &Piece,
                                     const Sizes &Given);

} // namespace polly

#endif
