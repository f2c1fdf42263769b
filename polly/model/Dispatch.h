//===- Dispatch.h - Which version of a region a call runs -------*- C++ -*-===//

#ifndef POLLY_MODEL_DISPATCH_H
#define POLLY_MODEL_DISPATCH_H

#include "polly/model/Expr.h"

namespace polly {

/// Versions are numbered from 1. The original is 0.
struct Dispatch {
  /// Whether a fast version may gain. If not, the original runs at once.
  Expr Worthwhile = 1;
  /// The version that the estimate prefers.
  Expr Preferred = 1;

  /// What it takes to time the versions.
  struct Measure {
    /// Calls in which each has the same logarithm share their measurements.
    std::vector<Expr> Extents;
    /// What a call's time is about proportional to.
    Expr Work = 1;
    /// The original's estimated cycles for WorkUnit of that, or 0.
    Expr OriginalCycles = 0;
  };
  std::optional<Measure> Measured = {};
  /// Whether no version gains if all math calls are left to the library.
  bool NeedsOwnMath = false;
};

constexpr const char *MathIsKnown = "its math functions can run in vectors";

constexpr int64_t WorkUnit = 1 << 16;

} // namespace polly

#endif
