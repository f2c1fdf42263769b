//===- CommandLine.h - The flags as LLVM options ----------------*- C++ -*-===//

#ifndef POLLY_PASSES_COMMANDLINE_H
#define POLLY_PASSES_COMMANDLINE_H

#include "polly/Options.h"

namespace polly {

/// Adds the flags to LLVM's command line, unless that is done.
void registerFlags();

/// The options that the command line, as last parsed, gives.
Options optionsFromCommandLine();

} // namespace polly

#endif
