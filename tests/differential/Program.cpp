#include "tests/differential/Program.h"

#include "polly/runtime/gpu/ForJit.h"
#include "tests/differential/Hosting.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/TargetSelect.h"
#include "gtest/gtest.h"
#include <dlfcn.h>
#include <thread>

using namespace llvm;

namespace differential {

/// ThreadSanitizer cannot follow the threads of a real OpenMP runtime.
static void runOnPlainThreads(void (*Member)(void *), void *Record, unsigned,
                              unsigned) {
  std::thread Second(Member, Record), Third(Member, Record);
  Member(Record);
  Second.join();
  Third.join();
}

Program::Program(Module &M) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  polly::initializeGPUTargets();
  // libomp has libgomp's functions too, so it comes second.
  for (const char *Runtime : {"libgomp.so.1", "libomp.so.5"})
    dlopen(Runtime, RTLD_LAZY | RTLD_GLOBAL | RTLD_NODELETE);
  orc::JITTargetMachineBuilder Machine =
      cantFail(orc::JITTargetMachineBuilder::detectHost());
  Machine.setCodeGenOptLevel(CodeGenOptLevel::None)
      .setRelocationModel(Reloc::PIC_)
      .setCodeModel(CodeModel::Small);
  Plain = cantFail(
      orc::LLJITBuilder().setJITTargetMachineBuilder(Machine).create());
  if (isUnderThreadSanitizer())
    cantFail(Plain->getMainJITDylib().define(orc::absoluteSymbols(
        {{Plain->mangleAndIntern("GOMP_parallel"),
          orc::ExecutorSymbolDef::fromPtr(&runOnPlainThreads,
                                          JITSymbolFlags::Exported)}})));
  for (auto [Name, Address] : polly::gpuRuntimeSymbols())
    cantFail(Plain->getMainJITDylib().define(
        orc::absoluteSymbols({{Plain->mangleAndIntern(Name),
                               orc::ExecutorSymbolDef::fromPtr(
                                   Address, JITSymbolFlags::Exported)}})));
  // LLVM 22 miscompiles this without optimization.
  for (Function &F : M)
    F.removeFnAttr(Attribute::SpeculativeLoadHardening);
  EXPECT_FALSE(verifyModule(M, &errs()));
  cantFail(Plain->addObjectFile(cantFail(
      orc::SimpleCompiler(*cantFail(Machine.createTargetMachine()))(M))));
}

Program::Program(Module &M, polly::JitConfig Config)
    : Optimizing(*polly::Jit::create(std::move(Config))) {
  EXPECT_EQ(Optimizing->addModule(M), absl::OkStatus());
}

Program::~Program() = default;

void *Program::lookup(const std::string &Name) {
  if (Optimizing)
    return Optimizing->lookup(Name).value_or(nullptr);
  return expectedToOptional(Plain->lookup(Name))
      .value_or(orc::ExecutorAddr())
      .toPtr<void *>();
}

uint64_t Program::fastRuns() {
  void *Counter = lookup("polly_fast_runs");
  return Counter ? *static_cast<uint64_t *>(Counter) : 0;
}

} // namespace differential
