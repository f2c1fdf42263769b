//===- FlagTable.h - Every flag, in one place -------------------*- C++ -*-===//

#ifndef POLLY_PASSES_FLAGTABLE_H
#define POLLY_PASSES_FLAGTABLE_H

#include "polly/Options.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <functional>
#include <string>

namespace polly {

struct Flag {
  const char *Name;
  const char *Help;
  /// What the value must be; empty for a switch, whose value is optional.
  std::string Expects;
  /// Returns false if the value is malformed.
  std::function<bool(Options &, llvm::StringRef)> Apply;

  /// Applies \p Value, or says what is wrong with it.
  std::string applyOrExplain(Options &Opts, llvm::StringRef Value) const;
};

llvm::ArrayRef<Flag> allFlags();

/// The options when no flag is given.
Options optionsWithoutFlags();

} // namespace polly

#endif
