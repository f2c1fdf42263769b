// A host that uses LLVM as XLA's CPU backend does. For each set of options, it
// compiles all modules at once, to FOLDER/SET-MODULE.o.
// Usage: xla_host FOLDER OPTIONS... -- MODULE...

#include "polly/RegisterPasses.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/PassRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include <fstream>
#include <thread>

using namespace llvm;

/// Before any PassBuilder exists, and before anything of Polly's is called.
static void parseOptions(StringRef Joined) {
  std::vector<std::string> Words;
  for (StringRef Word : split(Joined, ','))
    if (!Word.empty())
      Words.push_back(Word.str());
  sort(Words);
  std::vector<const char *> Arguments{"xla"};
  for (const std::string &Word : Words)
    Arguments.push_back(Word.c_str());
  cl::ResetAllOptionOccurrences();
  cl::ParseCommandLineOptions(static_cast<int>(Arguments.size()),
                              Arguments.data());
}

/// What XLA does to a module after the pipeline.
static void finish(Module &M) {
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    for (const char *Width : {"prefer-vector-width", "min-legal-vector-width"})
      F.addFnAttr(Width, "256");
    for (Instruction &I : instructions(F))
      if (isa<BinaryOperator>(I) && isa<FPMathOperator>(I))
        I.setHasAllowContract(true);
  }
}

static void compile(const std::string &Input, const std::string &Output) {
  ExitOnError Must(Input + ": ");
  LLVMContext Context;
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseIRFile(Input, Problem, Context);
  if (!M)
    Must(createStringError(Problem.getMessage()));
  std::unique_ptr<TargetMachine> Machine =
      Must(Must(orc::JITTargetMachineBuilder::detectHost())
               .setRelocationModel(Reloc::Static)
               .setCodeModel(CodeModel::Large)
               .createTargetMachine());

  PipelineTuningOptions Tuning;
  Tuning.SLPVectorization = false;
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
#if LLVM_VERSION_MAJOR >= 24
  PassBuilder PB(M->getContext(), Machine.get(), Tuning);
#else
  PassBuilder PB(Machine.get(), Tuning);
#endif
  polly::initializePollyPasses(*PassRegistry::getPassRegistry());
  polly::registerPollyPasses(PB);
  PB.registerModuleAnalyses(Modules);
  PB.registerCGSCCAnalyses(Components);
  PB.registerFunctionAnalyses(Functions);
  PB.registerLoopAnalyses(Loops);
  PB.crossRegisterProxies(Loops, Functions, Components, Modules);
  PB.buildPerModuleDefaultPipeline(OptimizationLevel::O3).run(*M, Modules);
  finish(*M);
  std::unique_ptr<MemoryBuffer> Object =
      Must(orc::SimpleCompiler(*Machine)(*M));
  std::ofstream(Output, std::ios::binary) << Object->getBuffer().str();
}

int main(int Count, char **Arguments) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  std::vector<std::string> Words(Arguments + 1, Arguments + Count);
  size_t Divider = find(Words, "--") - Words.begin();
  for (size_t Set = 1; Set < Divider; ++Set) {
    parseOptions(Words[Set]);
    std::vector<std::thread> Threads;
    for (size_t Place = Divider + 1; Place < Words.size(); ++Place)
      Threads.emplace_back(compile, Words[Place],
                           Words[0] + "/" + std::to_string(Set) + "-" +
                               sys::path::stem(Words[Place]).str() + ".o");
    for (std::thread &Thread : Threads)
      Thread.join();
  }
}
