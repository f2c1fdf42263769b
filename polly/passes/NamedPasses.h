//===- NamedPasses.h - The passes that -passes= can name --------*- C++ -*-===//

#ifndef POLLY_PASSES_NAMEDPASSES_H
#define POLLY_PASSES_NAMEDPASSES_H

#include "polly/Options.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace polly {

void addPassNames(llvm::PassBuilder &PB,
                  const std::function<Options()> &GetOptions);

/// The names that stand for one pass or phase, such as `polly-codegen`.
std::vector<llvm::StringRef> shortPassNames();

/// The phase that prints what the pass \p Name finds, or nothing.
llvm::StringRef printerOf(llvm::StringRef Name);

} // namespace polly

#endif
