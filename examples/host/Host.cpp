// The smallest host: it optimizes a file of IR, and runs its main.
// Usage: host -polly -polly-count-fast-runs program.ll

#include "polly/RegisterPasses.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/PassRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

static void optimize(Module &M, TargetMachine &Machine) {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
#if LLVM_VERSION_MAJOR >= 24
  PassBuilder PB(M.getContext(), &Machine);
#else
  PassBuilder PB(&Machine);
#endif
  polly::registerPollyPasses(PB);
  PB.registerModuleAnalyses(Modules);
  PB.registerCGSCCAnalyses(Components);
  PB.registerFunctionAnalyses(Functions);
  PB.registerLoopAnalyses(Loops);
  PB.crossRegisterProxies(Loops, Functions, Components, Modules);
  PB.buildPerModuleDefaultPipeline(OptimizationLevel::O3).run(M, Modules);
}

int main(int Count, char **Arguments) {
  polly::initializePollyPasses(*PassRegistry::getPassRegistry());
  cl::opt<std::string> Input(cl::Positional, cl::Required, cl::desc("<IR>"));
  cl::ParseCommandLineOptions(Count, Arguments);
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();

  auto Context = std::make_unique<LLVMContext>();
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseIRFile(Input, Problem, *Context);
  if (!M) {
    Problem.print("host", errs());
    return 1;
  }
  ExitOnError Must("host: ");
  auto Target = Must(orc::JITTargetMachineBuilder::detectHost());
  optimize(*M, *Must(Target.createTargetMachine()));

  auto Jit = Must(orc::LLJITBuilder().create());
  Must(Jit->addIRModule({std::move(M), std::move(Context)}));
  int Status = Must(Jit->lookup("main")).toPtr<int()>()();
  auto Runs = expectedToOptional(Jit->lookup("polly_fast_runs"));
  outs() << "fast runs: " << (Runs ? *Runs->toPtr<int64_t *>() : 0) << "\n";
  return Status;
}
