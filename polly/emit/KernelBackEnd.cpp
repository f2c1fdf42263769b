#include "polly/emit/KernelBackEnd.h"

#include "polly/extract/PassSetup.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include <mutex>

using namespace llvm;

namespace polly {

Triple kernelTriple(const Options &Opts) {
  return Triple(Opts.usesOpenCL() ? "spirv64v1.0-unknown-unknown"
                                  : "nvptx64-nvidia-cuda");
}

static const Target *kernelTarget(const Options &Opts) {
  std::string Ignored;
  const Target *Found =
      TargetRegistry::lookupTarget(kernelTriple(Opts), Ignored);
  return Found && Found->hasTargetMachine() ? Found : nullptr;
}

std::optional<Reason> checkKernelTarget(const Options &Opts) {
  if (kernelTarget(Opts))
    return std::nullopt;
  return Reason{ReasonKind::UnsupportedType,
                std::string("the host has not registered LLVM's target ") +
                    (Opts.usesOpenCL() ? "SPIRV" : "NVPTX")};
}

static void simplify(Module &M, TargetMachine &Machine) {
  PassSetup Setup(M.getContext(), &Machine);
  Setup.complete();
  // OpenCL's driver optimizes for itself, and InstCombine would make types that
  // SPIR-V lacks. LICM needs the alias scopes, which SPIR-V lacks too.
  ModulePassManager Passes;
  cantFail(Setup.PB.parsePassPipeline(
      Passes, M.getTargetTriple().isNVPTX()
                  ? "function(sroa,early-cse<memssa>,instcombine<no-verify-"
                    "fixpoint>,simplifycfg,loop-mssa(licm),gvn,adce)"
                  : "function(sroa,early-cse<memssa>,loop-mssa(licm),"
                    "instsimplify,adce)"));
  Passes.run(M, Setup.Modules);
}

/// LLVM 22's back end for SPIR-V keeps the labels of blocks by the address of
/// their function, from one module to the next. A function at an old address
/// would get the old labels, so each address is used once.
static void allocateAtNewAddresses(Module &M, MachineModuleInfo &Info) {
  static auto *Used = new DenseSet<const MachineFunction *>;
  static auto *Plugs = new std::vector<std::vector<char>>;
  for (Function &F : M)
    while (!F.isDeclaration() &&
           !Used->insert(&Info.getOrCreateMachineFunction(F)).second) {
      Info.deleteMachineFunctionFor(F);
      Plugs->emplace_back(sizeof(MachineFunction));
    }
}

static std::string generate(Module &M, TargetMachine &Machine,
                            CodeGenFileType Kind, std::string &Errors) {
  // The back end for SPIR-V keeps its state in static variables.
  static std::mutex OneAtATime;
  std::unique_lock Guard(OneAtATime, std::defer_lock);
  if (M.getTargetTriple().isSPIRV())
    Guard.lock();
  SmallString<0> Bytes;
  raw_svector_ostream OS(Bytes);
  legacy::PassManager Passes;
  auto *Functions = new MachineModuleInfoWrapperPass(&Machine);
  if (Machine.addPassesToEmitFile(Passes, OS, nullptr, Kind,
                                  /*DisableVerify=*/true, Functions)) {
    Errors += "the host has not registered the target's printer";
    return "";
  }
  if (Guard)
    allocateAtNewAddresses(M, Functions->getMMI());
  Passes.run(M);
  return Bytes.str().str();
}

Result<std::string> generateKernels(const Module &Kernels, const Options &Opts,
                                    std::string &Dump) {
  // In a context of their own, no remark or error of theirs reaches the host.
  std::string Bitcode, Errors;
  raw_string_ostream OS(Bitcode);
  WriteBitcodeToFile(Kernels, OS);
  LLVMContext Context;
  Context.setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo *Info, void *Text) {
        raw_string_ostream Out(*static_cast<std::string *>(Text));
        DiagnosticPrinterRawOStream Printer(Out);
        if (Info->getSeverity() == DS_Error)
          Info->print(Printer);
      },
      &Errors);
  std::unique_ptr<Module> M =
      cantFail(parseBitcodeFile(MemoryBufferRef(Bitcode, "kernels"), Context));

  bool IsPTX = !Opts.usesOpenCL();
  TargetOptions Settings = strictTargetOptions();
  auto MakeMachine = [&] {
    return std::unique_ptr<TargetMachine>(
        kernelTarget(Opts)->createTargetMachine(
            M->getTargetTriple(), IsPTX ? Opts.CUDAVersion : "", "", Settings,
            std::nullopt, std::nullopt,
            IsPTX ? CodeGenOptLevel::Default : CodeGenOptLevel::None));
  };
  std::unique_ptr<TargetMachine> Machine = MakeMachine();
  simplify(*M, *Machine);
  if (Opts.PrintKernelIR)
    raw_string_ostream(Dump) << *M;
  if (Opts.PrintKernelAssembly)
    Dump += generate(*CloneModule(*M), *MakeMachine(),
                     CodeGenFileType::AssemblyFile, Errors);
  std::string Image = generate(*M, *Machine,
                               IsPTX ? CodeGenFileType::AssemblyFile
                                     : CodeGenFileType::ObjectFile,
                               Errors);
  if (!Errors.empty())
    return Reason{ReasonKind::InvalidCode,
                  "LLVM cannot compile its kernels: " + Errors};
  return IsPTX ? Image + '\0' : Image;
}

} // namespace polly
