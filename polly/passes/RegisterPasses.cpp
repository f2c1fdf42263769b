#include "polly/RegisterPasses.h"

#include "polly/passes/CommandLine.h"
#include "polly/passes/Passes.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace polly {

static void registerWith(PassBuilder &PB,
                         const std::function<Options()> &GetOptions) {
  auto OptionsAt = [=](Position Where,
                       OptimizationLevel Level) -> std::optional<Options> {
    Options Opts = GetOptions();
    if (!Opts.Enabled || Opts.Where != Where)
      return std::nullopt;
    if (Level.isOptimizingForSpeed())
      return Opts;
    errs() << "polly: warning: -polly has no effect at -O0, -Os and -Oz\n";
    return std::nullopt;
  };
  auto ModuleHook = [=](Position Where) {
    return [=](ModulePassManager &Passes, OptimizationLevel Level,
               ThinOrFullLTOPhase) {
      if (std::optional<Options> Opts = OptionsAt(Where, Level))
        Passes.addPass(PollyModulePass(std::move(*Opts)));
    };
  };
  PB.registerPipelineEarlySimplificationEPCallback(ModuleHook(Position::Early));
  PB.registerOptimizerEarlyEPCallback(ModuleHook(Position::BeforeVectorizer));
  PB.registerCGSCCOptimizerLateEPCallback([=](CGSCCPassManager &Passes,
                                              OptimizationLevel Level) {
    if (std::optional<Options> Opts = OptionsAt(Position::AfterInlining, Level))
      Passes.addPass(PollySCCPass(std::move(*Opts)));
  });
  PB.registerPipelineParsingCallback(
      [=](StringRef Name, ModulePassManager &Passes,
          ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == "polly")
          Passes.addPass(PollyModulePass(GetOptions()));
        return Name == "polly";
      });
}

void initializePollyPasses(PassRegistry &) { registerFlags(); }

void registerPollyPasses(PassBuilder &PB) {
  registerWith(PB, optionsFromCommandLine);
}

void registerPollyPasses(PassBuilder &PB, const Options &Opts) {
  registerWith(PB, [Opts] { return Opts; });
}

} // namespace polly

PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", LLVM_VERSION_STRING,
          [](PassBuilder &PB) { polly::registerPollyPasses(PB); }};
}
