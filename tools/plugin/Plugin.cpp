// Polly for a compiler that loads pass plugins. It registers no option with
// LLVM, since the host may have LLVM's own Polly.

#include "polly/Flags.h"
#include "polly/RegisterPasses.h"
#include "polly/flags/FlagTable.h"
#include "llvm-c/Core.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include <cstdio>
#include <dlfcn.h>

using namespace llvm;

/// What the library needs of LLVM, each ended by a zero, and then an empty one.
/// Its references are weak, so that any host can load it and hear what is
/// wrong.
extern "C" const char PollyNeededSymbols[];

namespace {

/// Fails the compile through the host's own diagnostics.
struct BadFlagsPass : PassInfoMixin<BadFlagsPass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) const {
    M.getContext().emitError("POLLY_FLAGS: " + Message);
    return PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
  std::string Message;
};

/// A host without a diagnostic handler, such as opt, would end with status 0.
struct ExitStatusPass : PassInfoMixin<ExitStatusPass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) const {
    if (polly::hasPrintedError() &&
        !M.getContext().getDiagHandlerPtr()->HasErrors)
      M.getContext().emitError("Polly failed");
    return PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

void registerWith(PassBuilder &PB) {
  const char *Text = std::getenv("POLLY_FLAGS");
  std::vector<std::string> Flags = polly::splitFlags(Text ? Text : "");
  Flags.insert(Flags.begin(), "-polly");
  Expected<polly::Options> Opts = polly::parseFlags(Flags);
  if (Opts) {
    polly::registerPollyPasses(PB, *Opts);
    return PB.registerOptimizerLastEPCallback(
        [](ModulePassManager &Passes, OptimizationLevel, ThinOrFullLTOPhase) {
          Passes.addPass(ExitStatusPass());
        });
  }
  BadFlagsPass Refusal{{}, toString(Opts.takeError())};
  PB.registerPipelineStartEPCallback(
      [=](ModulePassManager &Passes, OptimizationLevel) {
        Passes.addPass(BadFlagsPass(Refusal));
      });
}

/// Calls nothing of LLVM's C++ interface, which may be another.
bool suitsHost() {
  unsigned Major = 0, Minor = 0, Patch = 0;
  if (void *Ask = dlsym(RTLD_DEFAULT, "LLVMGetVersion"))
    reinterpret_cast<decltype(&LLVMGetVersion)>(Ask)(&Major, &Minor, &Patch);
  if (Major != 0 &&
      (Major != LLVM_VERSION_MAJOR || Minor != LLVM_VERSION_MINOR)) {
    std::fprintf(stderr,
                 "polly: error: this plugin is for LLVM %d.%d, and its host "
                 "has LLVM %u.%u\n",
                 LLVM_VERSION_MAJOR, LLVM_VERSION_MINOR, Major, Minor);
    return false;
  }
  for (const char *Name = PollyNeededSymbols; *Name;
       Name += std::strlen(Name) + 1) {
    if (dlsym(RTLD_DEFAULT, Name))
      continue;
    std::fprintf(stderr,
                 "polly: error: this plugin is for LLVM %d.%d, and its host "
                 "has another, or does not export %s\n",
                 LLVM_VERSION_MAJOR, LLVM_VERSION_MINOR, Name);
    return false;
  }
  return true;
}

} // namespace

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  // No host takes version 0, so each ends with its own error.
  if (!suitsHost())
    return {0, "Polly", LLVM_VERSION_STRING, nullptr};
  return {LLVM_PLUGIN_API_VERSION, "Polly", LLVM_VERSION_STRING, registerWith};
}
