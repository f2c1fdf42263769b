//===- ModelPasses.h - The passes on the model ------------------*- C++ -*-===//

#ifndef POLLY_DRIVER_MODELPASSES_H
#define POLLY_DRIVER_MODELPASSES_H

#include "polly/Options.h"
#include "polly/Reason.h"
#include "polly/analysis/Dependences.h"

namespace polly {

/// Rewrites \p S into the form that is planned for, and returns the dependences
/// of that.
Result<std::vector<Dependence>> runModelPasses(Scop &S, const Options &Opts);

} // namespace polly

#endif
