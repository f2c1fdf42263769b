//===- Selection.h - The functions that the user chose ----------*- C++ -*-===//

#ifndef POLLY_DRIVER_SELECTION_H
#define POLLY_DRIVER_SELECTION_H

#include "polly/Options.h"
#include "polly/Reason.h"
#include "llvm/ADT/StringRef.h"
#include <optional>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace polly {

/// Whether the regular expression matches part of the name, mangled or not.
bool matches(llvm::StringRef Pattern, const llvm::Function &F);

/// Whether \p F has the attribute `"polly"="on"`, which outweighs the options.
bool optsIn(const llvm::Function &F);

/// Why the user wants \p F left alone, if so.
std::optional<Reason> exclusionOf(const llvm::Function &F, const Options &Opts);

/// Turns source annotations into attributes, and marks the loops of functions
/// that are to be left alone even where they are inlined. Returns whether that
/// changed \p M.
bool markSelection(llvm::Module &M, const Options &Opts);

} // namespace polly

#endif
