#include "polly/jit/Jit.h"

#include "polly/Flags.h"
#include "polly/jit/Initializers.h"
#include "polly/jit/TrialCompile.h"
#include "polly/passes/Pipeline.h"
#include "polly/runtime/gpu/ForJit.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include <dlfcn.h>
#include <mutex>

using namespace llvm;

namespace polly {
namespace {

absl::Status toStatus(Error Failure,
                      absl::StatusCode Code = absl::StatusCode::kInternal) {
  return Failure ? absl::Status(Code, toString(std::move(Failure)))
                 : absl::OkStatus();
}

/// While it lives, it passes Polly's remarks on, and collects the errors for
/// which LLVM would end the process.
class DiagnosticScope {
public:
  DiagnosticScope(LLVMContext &Context, const JitConfig &Config)
      : Context(Context), Previous(Context.getDiagnosticHandler()) {
    Context.setDiagnosticHandler(std::make_unique<Handler>(Config, Errors));
  }
  DiagnosticScope(const DiagnosticScope &) = delete;
  DiagnosticScope &operator=(const DiagnosticScope &) = delete;
  ~DiagnosticScope() { Context.setDiagnosticHandler(std::move(Previous)); }

  std::string Errors;

private:
  struct Handler : DiagnosticHandler {
    Handler(const JitConfig &Config, std::string &Errors)
        : Config(Config), Errors(Errors) {}
    bool isAnyRemarkEnabled() const override {
      return Config.OnRemark != nullptr;
    }
    bool handleDiagnostics(const DiagnosticInfo &Info) override {
      const auto *Remark = dyn_cast<DiagnosticInfoOptimizationBase>(&Info);
      if (Remark && Config.OnRemark &&
          is_contained({"polly", "polly-detect"}, Remark->getPassName()))
        Config.OnRemark(
            {Remark->getPassName().str(), Remark->getRemarkName().str(),
             Remark->getFunction().getName().str(), Remark->getMsg()});
      if (Info.getSeverity() == DS_Error) {
        raw_string_ostream OS(Errors);
        DiagnosticPrinterRawOStream Printer(OS);
        Info.print(Printer);
      }
      return true;
    }
    const JitConfig &Config;
    std::string &Errors;
  };

  LLVMContext &Context;
  std::unique_ptr<DiagnosticHandler> Previous;
};

Expected<orc::JITTargetMachineBuilder>
machineFor(const std::string &Processor) {
  static std::once_flag Initialized;
  std::call_once(Initialized, [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    InitializeNativeTargetAsmParser();
  });
  Expected<orc::JITTargetMachineBuilder> Builder =
      orc::JITTargetMachineBuilder::detectHost();
  if (!Builder)
    return Builder;
  Builder->setCodeGenOptLevel(CodeGenOptLevel::Aggressive)
      .setRelocationModel(Reloc::PIC_)
      .setCodeModel(CodeModel::Small);
  if (Processor.empty())
    return Builder;
  Expected<std::unique_ptr<TargetMachine>> Host =
      Builder->createTargetMachine();
  if (!Host)
    return Host.takeError();
  std::unique_ptr<MCSubtargetInfo> Processors(
      (*Host)->getTarget().createMCSubtargetInfo((*Host)->getTargetTriple(), "",
                                                 ""));
  if (!Processors->isCPUStringValid(Processor))
    return createStringError("unknown processor '" + Processor + "'");
  Builder->setCPU(Processor).setFeatures("");
  return Builder;
}

Error addOpenMPRuntime(orc::LLJIT &Engine, OpenMPBackend Backend) {
  const char *Library =
      Backend == OpenMPBackend::GNU ? "libgomp.so.1" : "libomp.so.5";
  // LLVM's own loader would unload it at exit, while its idle threads still
  // spin.
  void *Runtime = dlopen(Library, RTLD_LAZY | RTLD_NODELETE);
  if (!Runtime)
    return createStringError(Twine("-polly-parallel needs ") + Library + ": " +
                             dlerror());
  Engine.getMainJITDylib().addGenerator(std::make_unique<
                                        orc::DynamicLibrarySearchGenerator>(
      sys::DynamicLibrary(Runtime), Engine.getDataLayout().getGlobalPrefix(),
      // It would also offer the C library, ahead of what the host overrides.
      [](const orc::SymbolStringPtr &Name) {
        return (*Name).contains_insensitive("omp_") || (*Name).contains("kmp");
      }));
  return Error::success();
}

Error addGPURuntime(orc::LLJIT &Engine) {
  initializeGPUTargets();
  orc::SymbolMap Symbols;
  for (auto [Name, Address] : gpuRuntimeSymbols())
    Symbols[Engine.mangleAndIntern(Name)] =
        orc::ExecutorSymbolDef::fromPtr(Address, JITSymbolFlags::Exported);
  return Engine.getMainJITDylib().define(
      orc::absoluteSymbols(std::move(Symbols)));
}

/// Returns Polly's errors, if there are any.
std::string optimize(Module &M, TargetMachine &Machine, const JitConfig &Config,
                     Options Opts) {
  for (Function &F : M)
    if (!F.isDeclaration() && !F.hasFnAttribute("target-cpu"))
      F.addFnAttr("target-cpu", Machine.getTargetCPU());
  PipelineTuningOptions Tuning;
  Tuning.SLPVectorization = Config.VectorizeStraightLineCode;
  std::string Errors;
  Opts.OnError = [&](const std::string &Message) { Errors += Message + "\n"; };
  Opts.OnReport = Config.OnReport;
  runDefaultPipeline(M, &Machine, OptimizationLevel::O3, Tuning, Opts);
  return Errors;
}

} // namespace

struct Jit::State {
  JitConfig Config;
  Options Opts;
  orc::JITTargetMachineBuilder Machine;
  std::atomic<unsigned> Modules = 0;
  std::unique_ptr<orc::LLJIT> Engine;
  Linker Symbols;
  Initializers Statics;

  State(JitConfig Config, Options Opts, orc::JITTargetMachineBuilder Machine,
        std::unique_ptr<orc::LLJIT> Own)
      : Config(std::move(Config)), Opts(std::move(Opts)),
        Machine(std::move(Machine)), Engine(std::move(Own)), Symbols(*Engine),
        Statics(*Engine, Symbols) {}
};

Jit::Jit(std::unique_ptr<State> Own) : Own(std::move(Own)) {}

Jit::~Jit() { consumeError(Own->Statics.runDestructors()); }

absl::StatusOr<std::unique_ptr<Jit>> Jit::create(JitConfig Config) {
  Expected<Options> Opts = parseFlags(Config.ClOpts);
  if (!Opts)
    return toStatus(Opts.takeError(), absl::StatusCode::kInvalidArgument);
  Expected<orc::JITTargetMachineBuilder> Machine = machineFor(Config.Processor);
  if (!Machine)
    return toStatus(Machine.takeError(), absl::StatusCode::kInvalidArgument);
  // LLJIT compiles its own small modules on whichever thread needs them.
  auto Engine =
      orc::LLJITBuilder()
          .setJITTargetMachineBuilder(*Machine)
          .setCompileFunctionCreator([](orc::JITTargetMachineBuilder Own) {
            return std::make_unique<orc::ConcurrentIRCompiler>(std::move(Own));
          })
          .create();
  if (!Engine)
    return toStatus(Engine.takeError());
  if (Opts->Enabled && Opts->Parallel)
    if (Error Missing = addOpenMPRuntime(**Engine, Opts->Backend))
      return toStatus(std::move(Missing),
                      absl::StatusCode::kFailedPrecondition);

  if (Opts->offloads())
    if (Error Clash = addGPURuntime(**Engine))
      return toStatus(std::move(Clash));
  return std::unique_ptr<Jit>(new Jit(
      std::make_unique<State>(std::move(Config), std::move(*Opts),
                              std::move(*Machine), std::move(*Engine))));
}

absl::Status Jit::addModule(Module &M) {
  Expected<std::unique_ptr<TargetMachine>> Machine =
      orc::JITTargetMachineBuilder(Own->Machine).createTargetMachine();
  if (!Machine)
    return toStatus(Machine.takeError());
  const Triple &Host = (*Machine)->getTargetTriple();
  if (!M.getTargetTriple().empty() &&
      M.getTargetTriple().getArch() != Host.getArch())
    return absl::InvalidArgumentError(M.getModuleIdentifier() + " is for " +
                                      M.getTargetTriple().str() + ", not for " +
                                      Host.str());
  M.setTargetTriple(Host);
  M.setDataLayout((*Machine)->createDataLayout());
  std::string Problem;
  raw_string_ostream OS(Problem);
  if (verifyModule(M, &OS))
    return absl::InvalidArgumentError(M.getModuleIdentifier() +
                                      " is not valid IR: " + Problem);

  DiagnosticScope Diagnostics(M.getContext(), Own->Config);
  if (std::string Errors = optimize(M, **Machine, Own->Config, Own->Opts);
      !Errors.empty())
    return absl::InvalidArgumentError(Errors);
  if (verifyModule(M, &OS))
    return absl::InternalError("the optimizer broke " +
                               M.getModuleIdentifier() + ": " + Problem);
  if (Error Lacking = checkIntrinsics(M, **Machine))
    return toStatus(std::move(Lacking), absl::StatusCode::kInvalidArgument);
  ModuleInitializers Statics =
      takeInitializers(M, "module" + std::to_string(Own->Modules++) + ".");
  Expected<std::unique_ptr<MemoryBuffer>> Object =
      orc::SimpleCompiler(**Machine)(M);
  if (!Diagnostics.Errors.empty()) {
    consumeError(Object.takeError());
    return absl::InvalidArgumentError(Diagnostics.Errors);
  }
  if (!Object)
    return toStatus(Object.takeError());
  if (Error Clash = Own->Symbols.add(std::move(*Object)))
    return toStatus(std::move(Clash), absl::StatusCode::kInvalidArgument);
  Own->Statics.add(std::move(Statics));
  return absl::OkStatus();
}

absl::Status Jit::addIR(const std::string &Contents, const std::string &Name) {
  LLVMContext Context;
  SMDiagnostic Problem;
  if (std::unique_ptr<Module> M =
          parseIR(MemoryBufferRef(Contents, Name), Problem, Context))
    return addModule(*M);
  std::string Message;
  raw_string_ostream OS(Message);
  Problem.print(nullptr, OS, /*ShowColors=*/false);
  return absl::InvalidArgumentError(Message);
}

absl::StatusOr<void *> Jit::lookup(const std::string &Symbol) {
  Expected<void *> Address = Own->Symbols.lookup(Symbol);
  if (Address)
    return *Address;
  return toStatus(Address.takeError(), absl::StatusCode::kNotFound);
}

absl::Status Jit::runConstructors() {
  return toStatus(Own->Statics.runConstructors(), absl::StatusCode::kNotFound);
}

uint64_t Jit::fastRuns() {
  absl::StatusOr<void *> Counter = lookup("polly_fast_runs");
  return Counter.ok() ? static_cast<std::atomic<uint64_t> *>(*Counter)->load()
                      : 0;
}

} // namespace polly
