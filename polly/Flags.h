//===- Flags.h - Options from flags -----------------------------*- C++ -*-===//

#ifndef POLLY_FLAGS_H
#define POLLY_FLAGS_H

#include "polly/Options.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <string>

namespace polly {

/// The options that \p Flags, such as `-polly` and `-polly-tiling=false`, would
/// give on a command line. An error names the flag, and the nearest known one.
/// Thread-safe.
llvm::Expected<Options> parseFlags(llvm::ArrayRef<std::string> Flags);

/// The options that LLVM's command line, as last parsed, gives.
Options optionsFromCommandLine();

} // namespace polly

#endif
