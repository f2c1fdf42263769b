#include "polly/passes/NamedPasses.h"

#include "polly/ScopInfo.h"
#include "polly/driver/Driver.h"
#include "polly/flags/FlagTable.h"
#include "polly/passes/Passes.h"
#include "polly/passes/Phases.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace llvm;

namespace polly {

namespace {

struct ShortName {
  StringRef Name, Phase, Printer;
};

constexpr ShortName ShortNames[] = {
    {"polly-canonicalize", "", ""},
    {"polly-prepare", "", ""},
    {"polly-cleanup", "", ""},
    {"polly-detect", "detect", "print-detect"},
    {"polly-scops", "scops", "print-scops"},
    {"polly-dependences", "deps", "print-deps"},
    {"polly-dce", "dce", "print-ast"},
    {"polly-opt-isl", "opt-isl", "print-opt-isl"},
    {"polly-ast", "ast", "print-ast"},
    {"polly-codegen", "codegen", ""},
    {"polly-export-jscop", "export-jscop", ""},
    {"polly-import-jscop", "import-jscop", ""},
    {"dot-scops", "dot-scops", ""},
    {"dot-scops-only", "dot-scops-only", ""},
    {"view-scops", "view-scops", ""},
    {"view-scops-only", "view-scops-only", ""},
};

/// Phases that run as one pass, since each needs what the ones before found.
struct Chain {
  explicit Chain(const Options &Flags) : Flags(Flags), Log(Flags) {}
  Chain(const Chain &) = delete;
  Chain &operator=(const Chain &) = delete;

  /// A pipeline of function passes never learns that its module has ended.
  ~Chain() {
    if (!OpenModule)
      return;
    for (const std::string &Line : idleFlags(Log.Opts, Log.Happened))
      Log.notice(Line);
    Log.close(*OpenModule);
  }

  bool extend(ArrayRef<std::string> More) {
    append_range(Phases, More);
    Notices.clear();
    Expected<Options> Opts = optionsForPhases(Flags, Phases, Notices);
    if (!Opts) {
      // LLVM asks several times, and then fails on the name itself.
      Log.notice(toString(Opts.takeError()));
      return false;
    }
    Log.Opts = std::move(*Opts);
    return true;
  }

  bool begin(Module &M) {
    for (const std::string &Line : Notices)
      Log.notice(Line);
    dumpBefore(M, Log);
    return beginModule(M, Log);
  }

  bool run(Module &M, ModuleAnalysisManager &AM) {
    bool Changed = begin(M);
    Changed |= optimizeModule(M, Log, AM);
    return endModule(M, Log) || Changed;
  }

  bool run(Function &F, FunctionAnalysisManager &FAM) {
    if (!OpenModule)
      begin(*F.getParent());
    OpenModule = F.getParent()->getSourceFileName();
    if (!optimizeAlone(F, Log, FAM))
      return false;
    if (Log.Opts.Monitor)
      finishModule(*F.getParent());
    return true;
  }

  const Options Flags;
  Journal Log;
  std::vector<std::string> Phases, Notices;
  std::optional<std::string> OpenModule;
};

/// LLVM does not say how many passes a manager has.
template <typename Manager> struct PassCounter : Manager {
  static size_t of(const Manager &Own) {
    return (Own.*&PassCounter::Passes).size();
  }
};

/// The phases that \p Name stands for; nothing if it is no such pass.
std::optional<std::vector<std::string>> phasesOf(StringRef Name) {
  if (Name.consume_front("print<") && Name.consume_back(">")) {
    StringRef Printer = printerOf(Name);
    return Printer.empty() ? std::nullopt
                           : std::optional(std::vector{Printer.str()});
  }
  for (const ShortName &Known : ShortNames)
    if (Name == Known.Name && !Known.Phase.empty())
      return std::vector{Known.Phase.str()};
  auto [Pass, Parameters] = Name.split('<');
  if (!is_contained({"polly", "polly-custom"}, Pass) ||
      (Pass != Name && !Parameters.consume_back(">")))
    return std::nullopt;
  std::vector<std::string> Phases;
  if (Pass == "polly")
    Phases = {"default-opts", "end2end"};
  for (StringRef Phase : split(Parameters, ';'))
    if (!Phase.empty())
      Phases.push_back(Phase.str());
  return Phases;
}

bool addPreparation(StringRef Name, FunctionPassManager &Passes,
                    const Options &Opts) {
  if (Name == "polly-canonicalize") {
    Passes.addPass(PollyFunctionPass([Opts](Function &F,
                                            FunctionAnalysisManager &FAM) {
      if (F.hasOptNone())
        Journal(Opts).notice("polly-canonicalize leaves optnone functions "
                             "alone; give clang -Xclang -disable-O0-optnone");
      else
        canonicalize(F, FAM);
      return !F.hasOptNone();
    }));
  } else if (Name == "polly-prepare") {
    Passes.addPass(LoopSimplifyPass());
  } else if (Name == "polly-cleanup") {
    Passes.addPass(SROAPass(SROAOptions::ModifyCFG));
    Passes.addPass(EarlyCSEPass());
    Passes.addPass(InstCombinePass());
    Passes.addPass(ADCEPass());
    Passes.addPass(SimplifyCFGPass());
  }
  return !Passes.isEmpty();
}

class NameParser {
public:
  explicit NameParser(std::function<Options()> GetOptions)
      : GetOptions(std::move(GetOptions)) {}

  template <typename Unit, typename Pass>
  bool parse(StringRef Name, PassManager<Unit> &Passes) {
    if (!Name.contains("polly") && !Name.contains("scops"))
      return false;
    if (FunctionPassManager Preparation;
        addPreparation(Name, Preparation, GetOptions())) {
      if constexpr (std::is_same_v<Unit, Module>)
        Passes.addPass(
            createModuleToFunctionPassAdaptor(std::move(Preparation)));
      else
        Passes.addPass(std::move(Preparation));
      return true;
    }
    std::optional<std::vector<std::string>> Phases = phasesOf(Name);
    if (!Phases)
      return false;
    using Counter = PassCounter<PassManager<Unit>>;
    std::shared_ptr<Chain> Own = Last.lock();
    // After code generation, further phases look at the new code.
    if (Own && LastManager == &Passes && LastCount == Counter::of(Passes) &&
        Own->Log.Opts.LastStep < Step::Code)
      return Own->extend(*Phases);
    Last = Own = std::make_shared<Chain>(GetOptions());
    Passes.addPass(Pass([Own](Unit &IR, AnalysisManager<Unit> &AM) {
      return Own->run(IR, AM);
    }));
    LastManager = &Passes;
    LastCount = Counter::of(Passes);
    return Own->extend(*Phases);
  }

private:
  std::function<Options()> GetOptions;
  std::weak_ptr<Chain> Last;
  const void *LastManager = nullptr;
  size_t LastCount = 0;
};

} // namespace

std::vector<StringRef> shortPassNames() {
  std::vector<StringRef> Names;
  for (const ShortName &Known : ShortNames)
    Names.push_back(Known.Name);
  return Names;
}

StringRef printerOf(StringRef Name) {
  for (const ShortName &Known : ShortNames)
    if (Name == Known.Name)
      return Known.Printer;
  return "";
}

void addPassNames(PassBuilder &PB, const std::function<Options()> &GetOptions) {
  auto Parser = std::make_shared<NameParser>(GetOptions);
  PB.registerPipelineParsingCallback(
      [=](StringRef Name, ModulePassManager &Passes,
          ArrayRef<PassBuilder::PipelineElement>) {
        return Parser->parse<Module, PollyModulePass>(Name, Passes);
      });
  PB.registerPipelineParsingCallback(
      [=](StringRef Name, FunctionPassManager &Passes,
          ArrayRef<PassBuilder::PipelineElement>) {
        return Parser->parse<Function, PollyFunctionPass>(Name, Passes);
      });
}

} // namespace polly
