//===- Weighing.h - Which plans pay, and at which sizes ---------*- C++ -*-===//

#ifndef POLLY_COST_WEIGHING_H
#define POLLY_COST_WEIGHING_H

#include "polly/cost/ProgramCost.h"
#include "polly/cost/Scenarios.h"
#include "polly/model/Dispatch.h"

namespace polly {

/// About the median error of the estimates, so a smaller gain may be a loss.
constexpr double ClearGain = 1.3;

struct Weighing {
  /// The places of the plans that are worth their code. They are versions 1, 2
  /// and so on.
  std::vector<unsigned> Kept;
  Dispatch Choice;
  /// Whether the estimate prefers any of them.
  Expr Pays = 0;
  /// Of a large call: the original's cycles, and the best plan's speed-up.
  double OriginalCycles = 0, Gain = 0;
  /// A line for each call that was costed, if that was asked for.
  std::string Table;
};

/// Costs the original and each plan at many sizes. With \p Measures, the choice
/// also lets through the calls for which a trial may find a gain.
Weighing weighPlans(const Scop &S, const Scenarios &Calls,
                    const ProgramCost &Original,
                    llvm::ArrayRef<const ProgramCost *> Plans, bool Measures,
                    bool Tabulates);

/// Of the guard and the call, for the sizes \p Values.
double guardCycles(const Scop &S, const Point &Values);

} // namespace polly

#endif
