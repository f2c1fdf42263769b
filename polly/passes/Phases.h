//===- Phases.h - Phases of polly-custom<...> as options --------*- C++ -*-===//

#ifndef POLLY_PASSES_PHASES_H
#define POLLY_PASSES_PHASES_H

#include "polly/Options.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace polly {

/// The options that run \p Phases and what they need, and no more. \p Notices
/// gets a line for each phase that has no effect.
llvm::Expected<Options> optionsForPhases(Options Opts,
                                         llvm::ArrayRef<std::string> Phases,
                                         std::vector<std::string> &Notices);

} // namespace polly

#endif
