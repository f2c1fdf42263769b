//===- Flags.h - Options from text, without global state --------*- C++ -*-===//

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

} // namespace polly

#endif
