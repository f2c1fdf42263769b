//===- CPUStage.h - From a model to the versions for the CPU ----*- C++ -*-===//

#ifndef POLLY_DRIVER_CPUSTAGE_H
#define POLLY_DRIVER_CPUSTAGE_H

#include "polly/analysis/Dependences.h"
#include "polly/driver/Stages.h"
#include "polly/model/Dispatch.h"

namespace polly {

struct CPUVersion {
  /// The region's model, or an equivalent one with more temporaries.
  Scop Model;
  Plan Chosen;
  /// The program as it was built, and as it is emitted.
  loopir::Program AsBuilt, Lowered;
};

struct CPUVersions {
  std::vector<CPUVersion> All;
  Dispatch Choice = {};
  /// Whether the estimate prefers one of them to the original.
  Expr Pays = 1;
  /// That of a large call, or 0.
  double Gain = 0;
};

/// Plans, checks, lowers and costs the region. \p AsWritten is its model before
/// the analysis changed that.
Result<CPUVersions> prepareVersions(const Job &J, const BoundScop &Modelled,
                                    const Scop &AsWritten,
                                    const std::vector<Dependence> &Dependences,
                                    const Directions &Given);

} // namespace polly

#endif
