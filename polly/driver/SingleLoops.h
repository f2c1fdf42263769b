//===- SingleLoops.h - The single loops that LLVM leaves scalar -*- C++ -*-===//

#ifndef POLLY_DRIVER_SINGLELOOPS_H
#define POLLY_DRIVER_SINGLELOOPS_H

#include "polly/Options.h"
#include "polly/Reason.h"

namespace llvm {
class Function;
class Loop;
class TargetLibraryInfo;
} // namespace llvm

namespace polly {

/// Whether the innermost loop \p L is worth a model by itself. One that may yet
/// be inlined into a nest is worth more as part of that, unless LLVM would
/// leave it scalar.
bool optimizesAlone(const llvm::Loop &L, const llvm::Function &Host,
                    const Options &Opts, const llvm::TargetLibraryInfo &TLI);

/// The reason for one that is not.
Reason singleLoop();

} // namespace polly

#endif
