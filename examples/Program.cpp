#include "examples/Program.h"

#include "polly/RegisterPasses.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace examples {

void fail(const Twine &Message) {
  errs() << "error: " << Message << "\n";
  std::exit(1);
}

struct Program::Parts {
  LLVMContext Context;
  std::unique_ptr<Module> M;
#if LLVM_VERSION_MAJOR >= 24
  PassBuilder PB{Context};
#else
  PassBuilder PB;
#endif
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
};

Program::Program(const std::string &Path) : Own(std::make_unique<Parts>()) {
  SMDiagnostic Problem;
  Own->M = parseIRFile(Path, Problem, Own->Context);
  if (!Own->M)
    fail(Path + ": " + Problem.getMessage());
  PassBuilder &PB = Own->PB;
  polly::registerPollyPasses(PB, polly::Options());
  PB.registerModuleAnalyses(Own->Modules);
  PB.registerCGSCCAnalyses(Own->Components);
  PB.registerFunctionAnalyses(Own->Functions);
  PB.registerLoopAnalyses(Own->Loops);
  PB.crossRegisterProxies(Own->Loops, Own->Functions, Own->Components,
                          Own->Modules);
  ModulePassManager Passes;
  cantFail(PB.parsePassPipeline(Passes, "polly-canonicalize"));
  Passes.run(*Own->M, Own->Modules);
}

Program::~Program() = default;

Module &Program::module() const { return *Own->M; }

Function &Program::function(const std::string &Name) const {
  Function *F = Own->M->getFunction(Name);
  if (!F || F->isDeclaration())
    fail("the module defines no function '" + Name + "'");
  return *F;
}

FunctionAnalysisManager &Program::analyses() const { return Own->Functions; }

} // namespace examples
