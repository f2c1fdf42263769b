//===- RegisterPasses.h - Adding Polly to a host's pipeline -----*- C++ -*-===//
//
// All of these may be called from any thread. A PassBuilder, and the pipelines
// that it builds, serve one thread at a time, as everywhere in LLVM.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_REGISTERPASSES_H
#define POLLY_REGISTERPASSES_H

#include "polly/Options.h"
#include "llvm/Plugins/PassPlugin.h"

namespace llvm {
class PassBuilder;
class PassRegistry;
} // namespace llvm

namespace polly {

/// Makes sure that the `-polly` flags exist. They do from load time on, unless
/// the host's own static constructors come first. Polly has no legacy passes,
/// so the registry stays as it is. May be called any number of times.
void initializePollyPasses(llvm::PassRegistry &Registry);

/// Adds Polly to the default pipelines of \p PB, for all functions if `-polly`
/// is given, and otherwise for those that opt in. The flags are read whenever a
/// pipeline is built, so the host must not parse them then.
void registerPollyPasses(llvm::PassBuilder &PB);

/// The same with \p Opts. The flags play no part.
void registerPollyPasses(llvm::PassBuilder &PB, const Options &Opts);

/// Whether Polly has had an error in this process, such as for a malformed
/// file. An error goes to the diagnostic handler of the module's context, or
/// else is printed. Polly never ends its host, so a tool asks this for its exit
/// status.
bool hasPrintedError();

} // namespace polly

/// How LLVM's own tools find a statically linked Polly.
llvm::PassPluginLibraryInfo getPollyPluginInfo();

#endif
