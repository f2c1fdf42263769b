#include "polly/passes/Pipeline.h"

#include "polly/RegisterPasses.h"
#include "polly/ScopInfo.h"
#include "polly/extract/PassSetup.h"
#include "polly/passes/GlobalAliases.h"
#include "polly/passes/NamedPasses.h"
#include "polly/passes/Passes.h"
#include "polly/runtime/BlockCache.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polly {

namespace {

/// Adds the passes of one pipeline after another. LLVM calls its hooks in the
/// order in which they are listed here.
class Hooks {
public:
  explicit Hooks(std::function<Options()> GetOptions)
      : GetOptions(std::move(GetOptions)) {}

  void beforeInlining(ModulePassManager &Passes, OptimizationLevel Level) {
    Current = nullptr;
    if (speedOf(Level) == 0)
      return;
    const Options &Opts = journal()->Opts;
    add(Passes, [](Module &M, Journal &Log, ModuleAnalysisManager &) {
      if (Log.Opts.Where != Position::BeforeVectorizer)
        dumpBefore(M, Log);
      return beginModule(M, Log);
    });
    if (Opts.Where != Position::Early)
      return;
    if (Opts.Enabled && Opts.RunInliner)
      Passes.addPass(ModuleInlinerWrapperPass(inlineParamsFor(Level)));
    add(Passes, optimizeModule);
    addEnd(Passes);
  }

  void afterInlining(CGSCCPassManager &Passes, OptimizationLevel Level) {
    if (speedOf(Level) > 0 && journal()->Opts.Where == Position::AfterInlining)
      Passes.addPass(PollySCCPass(journal()));
  }

  void beforeVectorizer(ModulePassManager &Passes, OptimizationLevel Level) {
    if (speedOf(Level) == 0) {
      add(Passes, [](Module &M, Journal &Log, ModuleAnalysisManager &) {
        if (Log.Opts.Enabled)
          Log.notice("-polly has no effect at -O0, -Os and -Oz");
        // That says all that there is to say about the other flags.
        Options Quiet = Log.Opts;
        if (Quiet.Enabled) {
          Quiet.GivenFlags.clear();
          Quiet.Parallel = false;
        }
        SaveAndRestore Silenced(Log.Opts, Quiet);
        return endModule(M, Log);
      });
    } else if (journal()->Opts.Where == Position::BeforeVectorizer) {
      add(Passes, [](Module &M, Journal &Log, ModuleAnalysisManager &AM) {
        dumpBefore(M, Log);
        return optimizeModule(M, Log, AM);
      });
      addEnd(Passes);
    } else {
      // LLVM has just computed its facts about globals for the last time. The
      // destructor leaves them true, and would cost them if it came later.
      Passes.addPass(PollyModulePass(
          [](Module &M, ModuleAnalysisManager &AM) {
            restoreGlobalAliases(M, AM);
            return addBlockCacheDestructor(M);
          },
          PollyModulePass::GlobalFacts::StillTrue));
      if (journal()->Opts.Where == Position::AfterInlining)
        addEnd(Passes);
    }
    Current = nullptr;
  }

  /// The pipeline of a full link has only the hook after inlining.
  void afterLink(ModulePassManager &Passes) {
    if (Current && Current->Opts.Where == Position::AfterInlining)
      addEnd(Passes);
    Current = nullptr;
  }

private:
  const SharedJournal &journal() {
    if (!Current)
      Current = std::make_shared<Journal>(GetOptions());
    return Current;
  }

  void add(ModulePassManager &Passes,
           bool (*Run)(Module &, Journal &, ModuleAnalysisManager &)) {
    Passes.addPass(PollyModulePass(
        [Log = journal(), Run](Module &M, ModuleAnalysisManager &AM) {
          return Run(M, *Log, AM);
        }));
  }

  void addEnd(ModulePassManager &Passes) {
    add(Passes, [](Module &M, Journal &Log, ModuleAnalysisManager &) {
      return endModule(M, Log);
    });
  }

  std::function<Options()> GetOptions;
  /// That of the pipeline under construction.
  SharedJournal Current;
};

} // namespace

void addToPipelines(PassBuilder &PB,
                    const std::function<Options()> &GetOptions) {
  auto Own = std::make_shared<Hooks>(GetOptions);
  PB.registerPipelineEarlySimplificationEPCallback(
      [=](ModulePassManager &Passes, OptimizationLevel Level,
          ThinOrFullLTOPhase) { Own->beforeInlining(Passes, Level); });
  PB.registerCGSCCOptimizerLateEPCallback(
      [=](CGSCCPassManager &Passes, OptimizationLevel Level) {
        Own->afterInlining(Passes, Level);
      });
  PB.registerOptimizerEarlyEPCallback(
      [=](ModulePassManager &Passes, OptimizationLevel Level,
          ThinOrFullLTOPhase) { Own->beforeVectorizer(Passes, Level); });
  PB.registerFullLinkTimeOptimizationLastEPCallback(
      [=](ModulePassManager &Passes, OptimizationLevel) {
        Own->afterLink(Passes);
      });
  PB.registerAnalysisRegistrationCallback([=](FunctionAnalysisManager &FAM) {
    FAM.registerPass([&] { return ScopInfoAnalysis(GetOptions()); });
  });
  addPassNames(PB, GetOptions);
}

void registerPollyPasses(PassBuilder &PB, const Options &Opts) {
  addToPipelines(PB, [Opts] { return Opts; });
}

void runPipeline(Module &M, TargetMachine *Machine,
                 const PipelineTuningOptions &Tuning, const Options &Opts,
                 function_ref<ModulePassManager(PassBuilder &)> Build,
                 function_ref<void(PassBuilder &)> Register) {
  PassInstrumentationCallbacks Callbacks;
  OptNoneInstrumentation SkipsOptNone(/*DebugLogging=*/false);
  SkipsOptNone.registerCallbacks(Callbacks);
  PassSetup Setup(M.getContext(), Machine, Tuning, &Callbacks);
  if (Register)
    Register(Setup.PB);
  registerPollyPasses(Setup.PB, Opts);
  Setup.complete();
  Build(Setup.PB).run(M, Setup.Modules);
}

void runDefaultPipeline(Module &M, TargetMachine *Machine,
                        const OptimizationLevel &Level,
                        const PipelineTuningOptions &Tuning,
                        const Options &Opts) {
  runPipeline(M, Machine, Tuning, Opts, [&](PassBuilder &PB) {
    return PB.buildPerModuleDefaultPipeline(Level);
  });
}

void printNotice(const std::string &Message, const Options &Opts) {
  Journal(Opts).notice(Message);
}

} // namespace polly
