#include "polly-c/Polly.h"

#include "polly/Flags.h"
#include "polly/Report.h"
#include "polly/flags/FlagTable.h"
#include "polly/passes/Pipeline.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include <cstring>

using namespace llvm;
using namespace polly;

static Error optimize(Module &M, TargetMachine *Machine, StringRef Text,
                      char **JSON) {
  std::vector<std::string> Flags{"-polly"};
  OptimizationLevel Level = OptimizationLevel::O3;
  for (const std::string &Word : splitFlags(Text)) {
    if (Word == "-O1" || Word == "-O2")
      Level = Word == "-O1" ? OptimizationLevel::O1 : OptimizationLevel::O2;
    else if (Word == "-O3")
      Level = OptimizationLevel::O3;
    else
      Flags.push_back(Word);
  }
  Expected<Options> Opts = parseFlags(Flags);
  if (!Opts)
    return Opts.takeError();
  std::string Problem;
  raw_string_ostream OS(Problem);
  if (verifyModule(M, &OS))
    return createStringError(M.getModuleIdentifier() +
                             " is not valid IR: " + Problem);

  std::vector<std::string> Errors;
  Opts->OnError = [&](const std::string &Message) {
    Errors.push_back(Message);
  };
  if (JSON)
    Opts->OnReport = [&](const Report &R) {
      *JSON = strdup(toJSON(R).c_str());
    };
  PipelineTuningOptions Tuning;
  Tuning.SLPVectorization = speedOf(Level) > 1;
  runDefaultPipeline(M, Machine, Level, Tuning, *Opts);
  return Errors.empty() ? Error::success()
                        : createStringError(join(Errors, "\n"));
}

// NOLINTBEGIN(readability-identifier-naming)

LLVMErrorRef PollyOptimizeModule(LLVMModuleRef Module,
                                 LLVMTargetMachineRef Machine,
                                 const char *Flags, char **Report) {
  if (Report)
    *Report = nullptr;
  if (!Module)
    return wrap(createStringError("the module is null"));
  return wrap(optimize(*unwrap(Module),
                       reinterpret_cast<TargetMachine *>(Machine),
                       Flags ? Flags : "", Report));
}

void PollyDisposeReport(char *Report) { std::free(Report); }

// NOLINTEND(readability-identifier-naming)
