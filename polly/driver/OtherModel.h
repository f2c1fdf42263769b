//===- OtherModel.h - A second model of one region --------------*- C++ -*-===//

#ifndef POLLY_DRIVER_OTHERMODEL_H
#define POLLY_DRIVER_OTHERMODEL_H

#include "polly/analysis/Dependences.h"
#include "polly/model/Schedule.h"

namespace polly {

/// An equivalent model that may get a better plan than \p First, which may be
/// null. It keeps the parameters and the arrays of \p S, and may add
/// temporaries.
std::optional<Scop> otherModel(const Scop &S,
                               llvm::ArrayRef<Dependence> Dependences,
                               const Plan *First);

} // namespace polly

#endif
