#include "tools/clang/Compiler.h"

#include "polly/RegisterPasses.h"
#include "clang/Basic/Stack.h"
#include "clang/CodeGen/ObjectFilePCHContainerWriter.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/TextDiagnosticBuffer.h"
#include "clang/FrontendTool/Utils.h"
#include "clang/Serialization/ObjectFilePCHContainerReader.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Support/Timer.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;

namespace polly {

/// Reports and files are of little use without the source's places and names.
/// Neither changes the code.
static void keepSourceNames(clang::CompilerInvocation &Invocation) {
  bool IsForUser =
      any_of(Invocation.getFrontendOpts().LLVMArgs, [](StringRef Flag) {
        return any_of(std::array{"polly-report", "polly-print", "polly-dot",
                                 "polly-show", "polly-export", "polly-import",
                                 "polly-only-region", "polly-context",
                                 "polly-codegen"},
                      [&](StringRef Start) {
                        return Flag.ltrim('-').starts_with(Start);
                      });
      });
  if (!IsForUser)
    return;
  clang::CodeGenOptions &Code = Invocation.getCodeGenOpts();
  Code.DiscardValueNames = false;
  if (Code.getDebugInfo() == codegenoptions::NoDebugInfo)
    Code.setDebugInfo(codegenoptions::LocTrackingOnly);
}

int runCompiler(const char *Program, ArrayRef<const char *> Arguments) {
  clang::noteBottomOfStack();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();

  auto Compiler = std::make_unique<clang::CompilerInstance>();
  Compiler->getPCHContainerOperations()->registerWriter(
      std::make_unique<clang::ObjectFilePCHContainerWriter>());
  Compiler->getPCHContainerOperations()->registerReader(
      std::make_unique<clang::ObjectFilePCHContainerReader>());
  // How to print diagnostics is itself among the arguments.
  clang::TextDiagnosticBuffer Early;
  clang::DiagnosticOptions Defaults;
  clang::DiagnosticsEngine Parsing(clang::DiagnosticIDs::create(), Defaults,
                                   &Early, /*ShouldOwnClient=*/false);
  bool IsFine = clang::CompilerInvocation::CreateFromArgs(
      Compiler->getInvocation(), Arguments, Parsing, Program);
  keepSourceNames(Compiler->getInvocation());
  Compiler->createVirtualFileSystem(vfs::getRealFileSystem(), &Early);
  Compiler->createDiagnostics();
  Early.FlushDiagnostics(Compiler->getDiagnostics());

  const clang::FrontendOptions &Front = Compiler->getFrontendOpts();
  if (!Front.TimeTracePath.empty())
    timeTraceProfilerInitialize(Front.TimeTraceGranularity, Program,
                                Front.TimeTraceVerbose);
  IsFine = IsFine && clang::ExecuteCompilerInvocation(Compiler.get());
  TimerGroup::printAll(errs());
  TimerGroup::clearAll();
  if (timeTraceProfilerEnabled()) {
    logAllUnhandledErrors(timeTraceProfilerWrite(Front.TimeTracePath, ""),
                          errs(), "polly-clang: ");
    timeTraceProfilerCleanup();
  }
  Compiler->getDiagnosticClient().finish();
  if (Front.DisableFree)
    BuryPointer(std::move(Compiler));
  return IsFine && !hasPrintedError() ? 0 : 1;
}

} // namespace polly
