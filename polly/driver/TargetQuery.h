//===- TargetQuery.h - The machine that a function is for -------*- C++ -*-===//

#ifndef POLLY_DRIVER_TARGETQUERY_H
#define POLLY_DRIVER_TARGETQUERY_H

#include "polly/Options.h"
#include "polly/machine/Target.h"
#include "polly/support/Event.h"

namespace llvm {
class Function;
class TargetTransformInfo;
} // namespace llvm

namespace polly {

/// Never looks at the machine that it runs on, so that builds are reproducible.
Target targetOf(const llvm::Function &F, const llvm::TargetTransformInfo &TTI,
                const Options &Opts, Events &Happened);

} // namespace polly

#endif
