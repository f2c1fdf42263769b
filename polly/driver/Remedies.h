//===- Remedies.h - Changes that a programmer could make to a nest --------===//

#ifndef POLLY_DRIVER_REMEDIES_H
#define POLLY_DRIVER_REMEDIES_H

#include "polly/Options.h"
#include "polly/Reason.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace llvm {
class Loop;
class TargetLibraryInfo;
} // namespace llvm

namespace polly {

struct Remedy {
  /// One clause, for the language of the source.
  std::string Words;
  /// Makes the change in a copy of the function, or in its options.
  std::function<void(llvm::ValueToValueMapTy &, Options &)> Apply;
};

/// Those that may remove \p Why from \p Nest, the least intrusive first.
std::vector<Remedy> remediesFor(const Reason &Why, const llvm::Loop &Nest,
                                const Options &Opts,
                                const llvm::TargetLibraryInfo &TLI);

} // namespace polly

#endif
