#include "python/native/Compilation.h"

#include "polly/passes/Pipeline.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

using namespace llvm;

namespace polly_jit {

namespace {

/// Keeps errors, for which LLVM would end the process.
struct ErrorCollector : DiagnosticHandler {
  std::string Text;
  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    raw_string_ostream OS(Text);
    DiagnosticPrinterRawOStream Printer(OS);
    if (Info.getSeverity() == DS_Error)
      Info.print(Printer);
    return true;
  }
};

} // namespace

Compilation::Compilation(const Job &J) : J(J) {
  auto Handler = std::make_unique<ErrorCollector>();
  Errors = &Handler->Text;
  Context.setDiagnosticHandler(std::move(Handler));
}

Error Compilation::start(ArrayRef<MemoryBufferRef> Modules) {
  for (MemoryBufferRef Text : Modules) {
    SMDiagnostic Problem;
    std::unique_ptr<Module> Next = parseIR(Text, Problem, Context);
    if (!Next)
      return createStringError("LLVM " LLVM_VERSION_STRING
                               " cannot read the IR: " +
                               Problem.getMessage());
    if (!M) {
      M = std::move(Next);
      continue;
    }
    // The host links the same definitions again later.
    SmallVector<std::string> Added;
    for (const GlobalValue &G : Next->global_values())
      if (const GlobalValue *Known = M->getNamedValue(G.getName());
          !G.isDeclaration() && G.hasExternalLinkage() &&
          (!Known || Known->isDeclaration()))
        Added.emplace_back(G.getName());

    if (Linker::linkModules(*M, std::move(Next), Linker::LinkOnlyNeeded))
      return createStringError(*Errors);
    for (const std::string &Name : Added)
      if (GlobalValue *G = M->getNamedValue(Name); G && !G->isDeclaration())
        G->setLinkage(GlobalValue::LinkOnceODRLinkage);
  }
  if (Error Invalid = verify())
    return Invalid;
  return findMachine();
}

Error Compilation::optimize(
    function_ref<ModulePassManager(PassBuilder &)> Build,
    function_ref<void(PassBuilder &)> Register) {
  // Polly finds the family of the processor in this attribute.
  for (Function &F : *M)
    if (!F.isDeclaration() && !F.hasFnAttribute("tune-cpu"))
      F.addFnAttr("tune-cpu", Machine->getTargetCPU());
  polly::runPipeline(*M, Machine.get(), Tuning, J.Opts, Build, Register);
  return verify();
}

std::string Compilation::bitcode() const {
  std::string Bytes;
  raw_string_ostream OS(Bytes);
  WriteBitcodeToFile(*M, OS);
  return Bytes;
}

Expected<std::string> Compilation::object() {
  SmallString<0> Bytes;
  raw_svector_ostream OS(Bytes);
  legacy::PassManager Passes;
  Machine->addPassesToEmitFile(Passes, OS, nullptr,
                               CodeGenFileType::ObjectFile);
  Passes.run(*M);
  if (!Errors->empty())
    return createStringError(*Errors);
  return Bytes.str().str();
}

Error Compilation::verify() const {
  std::string Problem = *Errors;
  raw_string_ostream OS(Problem);
  verifyModule(*M, &OS);
  return Problem.empty() ? Error::success() : createStringError(Problem);
}

Error Compilation::findMachine() {
  static const bool HasTarget =
      !InitializeNativeTarget() && !InitializeNativeTargetAsmPrinter();
  std::string Problem = "LLVM has no target for this machine";
  const Target *Kind =
      HasTarget ? TargetRegistry::lookupTarget(M->getTargetTriple(), Problem)
                : nullptr;
  if (!Kind)
    return createStringError(Problem);
  // LLVM would print a line for each feature that only the host's LLVM has.
  std::unique_ptr<MCSubtargetInfo> Known(
      Kind->createMCSubtargetInfo(M->getTargetTriple(), "", ""));
  SubtargetFeatures Features;
  for (StringRef Given : split(J.Features, ','))
    for (const SubtargetFeatureKV &Own : Known->getAllProcessorFeatures())
      if (Given.ltrim("+-") == Own.Key)
        Features.AddFeature(Given);
  if (J.Processor.empty())
    for (const auto &[Name, IsOn] : sys::getHostCPUFeatures())
      Features.AddFeature(Name, IsOn);
  // As XLA makes its code. Numba's modules get no code here.
  TargetOptions Settings;
  Settings.AllowFPOpFusion = FPOpFusion::Fast;
  Machine.reset(Kind->createTargetMachine(
      M->getTargetTriple(),
      J.Processor.empty() ? sys::getHostCPUName() : J.Processor,
      Features.getString(), Settings, Reloc::Static, CodeModel::Large,
      CodeGenOptLevel::Aggressive));
  return Error::success();
}

} // namespace polly_jit
