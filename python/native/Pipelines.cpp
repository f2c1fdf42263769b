#include "python/native/Pipelines.h"

#include "polly/RegisterPasses.h"
#include "polly/extract/Markers.h"
#include "python/native/Arena.h"
#include "python/native/Contraction.h"
#include "python/native/Lines.h"
#include "python/native/Marks.h"
#include "python/native/NumbaPasses.h"
#include "python/native/Roundings.h"
#include "python/native/VectorizeStep.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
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

/// The second field of a kernel's frame points to the number of its workgroup.
bool readsWorkgroup(const Instruction &I) {
  const auto *Number = dyn_cast<LoadInst>(&I);
  const auto *Field =
      Number ? dyn_cast<LoadInst>(
                   Number->getPointerOperand()->stripInBoundsConstantOffsets())
             : nullptr;
  int64_t Place = 0;
  return Field &&
         isa<Argument>(GetPointerBaseWithConstantOffset(
             Field->getPointerOperand(), Place, I.getDataLayout())) &&
         Place == 8;
}

class Compilation {
public:
  explicit Compilation(const Job &J) : J(J) {
    auto Handler = std::make_unique<ErrorCollector>();
    Errors = &Handler->Text;
    Context.setDiagnosticHandler(std::move(Handler));
  }

  Error start() {
    for (MemoryBufferRef Text : J.Modules) {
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

  /// \p Build makes the pipeline. \p Register adds hooks that precede Polly's.
  Error optimize(function_ref<void(PassBuilder &)> Register,
                 function_ref<ModulePassManager(PassBuilder &)> Build) {
    // Polly finds the family of the processor in this attribute.
    for (Function &F : *M)
      if (!F.isDeclaration() && !F.hasFnAttribute("tune-cpu"))
        F.addFnAttr("tune-cpu", Machine->getTargetCPU());
    PassInstrumentationCallbacks Callbacks;
    OptNoneInstrumentation SkipsOptNone(/*DebugLogging=*/false);
    SkipsOptNone.registerCallbacks(Callbacks);
    LoopAnalysisManager Loops;
    FunctionAnalysisManager Functions;
    CGSCCAnalysisManager Components;
    ModuleAnalysisManager Modules;
    // LLVM would unroll each nest of small constant sizes, and take seconds.
    PipelineTuningOptions Tuning;
    Tuning.LoopUnrolling = !merged();
    PassBuilder PB(Machine.get(), Tuning, std::nullopt, &Callbacks);
    Register(PB);
    polly::registerPollyPasses(PB, J.Opts);
    PB.registerModuleAnalyses(Modules);
    PB.registerCGSCCAnalyses(Components);
    PB.registerFunctionAnalyses(Functions);
    PB.registerLoopAnalyses(Loops);
    PB.crossRegisterProxies(Loops, Functions, Components, Modules);
    Build(PB).run(*M, Modules);
    return verify();
  }

  void readAsNumbas() {
    HadLocations = M->getNamedMetadata("llvm.dbg.cu");
    addLocations(*M);
    hideMarks(*M);
    M->getOrInsertNamedMetadata(polly::ExportedTimesMetadata);
    M->getOrInsertNamedMetadata(polly::ForwardedMathMetadata);
  }

  std::string bitcode() {
    if (!HadLocations)
      StripDebugInfo(*M);
    for (Function &F : *M) {
      F.removeFnAttr("tune-cpu");
      // Numba's tests take the word "fast" in the IR for the fast-math flag.
      if (F.hasLocalLinkage() && F.getName().contains(".polly.fast"))
        F.setName(join(split(F.getName(), ".fast"), "_fast"));
    }
    std::string Bytes;
    raw_string_ostream OS(Bytes);
    WriteBitcodeToFile(*M, OS);
    return Bytes;
  }

  /// A loop is "final" after XLA's passes, and "exact" if it has XLA's
  /// roundings. In a "free" one they do not matter.
  Error readAsXlas() {
    for (const Function &F : *M)
      if (Attribute Kind = F.getFnAttribute("xla-loop"); Kind.isValid())
        LoopKind = Kind.getValueAsString();
    if (LoopKind == "final")
      if (Error Problem = pinContraction(*M, J.HostObject, *Machine))
        return Problem;
    if (!isLoop())
      return Error::success();
    if (LoopKind != "free")
      Machine->Options.AllowFPOpFusion = FPOpFusion::Standard;
    for (Function &F : *M) {
      // XLA's threads flush them.
      F.addFnAttr("denormal-fp-math", "preserve-sign");
      // The copies of buffers change, and become registers only if small loops
      // unroll.
      for (Instruction &I : instructions(F)) {
        I.setMetadata(LLVMContext::MD_invariant_load, nullptr);
        I.setMetadata(LLVMContext::MD_loop, nullptr);
      }
    }
    return Error::success();
  }

  /// Leaves one function, which no longer says that its buffers are apart.
  Error readAsPart() {
    M->setModuleFlag(Module::Max, "xla_dylib_index", 0U);
    for (Function &F : *M) {
      if (F.isDeclaration())
        continue;
      if (!F.hasFnAttribute(Attribute::NoInline))
        F.addFnAttr(Attribute::AlwaysInline);
      if (!F.hasLocalLinkage())
        F.setName("inline." + F.getName());
      for (Argument &Own : F.args())
        Own.removeAttrs(AttributeMask()
                            .addAttribute(Attribute::NoAlias)
                            .addAttribute(Attribute::Alignment));
      for (Instruction &I : instructions(F)) {
        I.dropUnknownNonDebugMetadata();
        if (!F.hasLocalLinkage() && readsWorkgroup(I))
          I.replaceAllUsesWith(Constant::getNullValue(I.getType()));
      }
    }
    auto Build = [](PassBuilder &PB) {
      ModulePassManager Passes;
      cantFail(PB.parsePassPipeline(
          Passes, "always-inline,function(sroa,early-cse,instcombine<no-verify-"
                  "fixpoint>,simplifycfg,loop(loop-rotate,loop-deletion),"
                  "simplifycfg,instcombine<no-verify-fixpoint>)"));
      return Passes;
    };
    if (Error Problem = optimize([](PassBuilder &) {}, Build))
      return Problem;
    return checkCalls();
  }

  Error roundAs(Compilation &Xlas) {
    return copyRoundings(*Xlas.M, J.HostObject, *Machine, *M);
  }

  /// What `_merging.py` makes of several thunks.
  Function *merged() const { return M->getFunction("polly_jit.merged"); }
  bool isLoop() const { return !LoopKind.empty(); }

  /// Empty if nothing gains, since XLA has compiled the kernel already.
  Expected<std::string> object() {
    if (!isLoop() && none_of(*M, [](const Function &F) {
          return F.hasFnAttribute(polly::GeneratedAttribute);
        }))
      return "";
    if (Function *Merged = merged()) {
      if (Error Problem = placeInArena(*Merged).moveInto(*J.ArenaBytes))
        return Problem;
      Merged->setLinkage(GlobalValue::InternalLinkage);
    }
    if (Error Problem = checkCalls())
      return Problem;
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

private:
  Error checkCalls() const {
    for (const Function &F : *M)
      if (F.isDeclaration() && !F.use_empty() && !isKnownToXla(F) &&
          !F.hasFnAttribute("xla-kernel"))
        return createStringError("it calls '" + F.getName() +
                                 "', of which XLA has its own version");
    return Error::success();
  }

  /// Whether XLA would compile a call of \p F as LLVM does.
  static bool isKnownToXla(const Function &F) {
    StringRef Name = F.getName();
    if (!F.isIntrinsic())
      return is_contained({"malloc", "free", "sin", "sinf", "cos", "cosf",
                           "sincos", "sincosf", "pow", "powf", "atan2f", "log",
                           "erf"},
                          Name);
    StringRef Stem = Name.split('.').second.split('.').first;
    if (is_contained({"sin", "cos", "sincos", "tan", "pow", "atan2"}, Stem))
      return Name.ends_with("f32") || Name.ends_with("f64");
    return (Stem == "log" && Name.ends_with("f64")) || Stem == "experimental" ||
           none_of(
               std::array{"exp", "log", "pow", "sin", "cos", "tan", "asin",
                          "acos", "atan"},
               [&](const char *Prefix) { return Stem.starts_with(Prefix); });
  }

  Error verify() const {
    std::string Problem = *Errors;
    raw_string_ostream OS(Problem);
    verifyModule(*M, &OS);
    return Problem.empty() ? Error::success() : createStringError(Problem);
  }

  Error findMachine() {
    static const bool HasTarget =
        !InitializeNativeTarget() && !InitializeNativeTargetAsmPrinter();
    std::string Problem = "LLVM has no target for this machine";
    const Target *Kind =
        HasTarget ? TargetRegistry::lookupTarget(M->getTargetTriple(), Problem)
                  : nullptr;
    if (!Kind)
      return createStringError(Problem);
    SubtargetFeatures Features(J.Features);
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

  const Job &J;
  LLVMContext Context;
  const std::string *Errors;
  bool HadLocations = false;
  StringRef LoopKind;
  std::unique_ptr<Module> M;
  std::unique_ptr<TargetMachine> Machine;
};

} // namespace

Expected<std::string> simplifyForNumba(const Job &J) {
  auto Build = [](PassBuilder &PB) {
    registerCompletion(PB);
    ModulePassManager Passes = PB.buildModuleSimplificationPipeline(
        OptimizationLevel::O3, ThinOrFullLTOPhase::None);
    PB.invokeOptimizerEarlyEPCallbacks(Passes, OptimizationLevel::O3,
                                       ThinOrFullLTOPhase::None);
    return Passes;
  };
  Compilation Own(J);
  if (Error Problem = Own.start())
    return Problem;
  Own.readAsNumbas();
  if (Error Problem = Own.optimize(registerPreparation, Build))
    return Problem;
  return Own.bitcode();
}

Expected<std::string> prepareForMerging(const Job &J) {
  Job Before = J, After = J;
  Before.Modules = {J.Modules.front()};
  After.Modules = {J.Modules.back()};
  Compilation Own(Before), Xlas(After);
  if (Error Problem = Own.start())
    return Problem;
  if (Error Problem = Own.readAsPart())
    return Problem;
  if (J.Modules.size() == 1)
    return Own.bitcode();
  if (Error Problem = Xlas.start())
    return Problem;
  if (Error Problem = Own.roundAs(Xlas))
    return Problem;
  return Own.bitcode();
}

Expected<std::string> compileForXla(const Job &J) {
  Compilation Own(J);
  if (Error Problem = Own.start())
    return Problem;
  if (Error Problem = Own.readAsXlas())
    return Problem;
  auto Build = [&](PassBuilder &PB) {
    if (Function *Merged = Own.merged())
      PB.registerOptimizerEarlyEPCallback(
          [Merged, &PB](ModulePassManager &Passes, auto...) {
            Passes.addPass(PromiseMemoryPass{{}, *Merged});
            // Peeling takes the ends of a concatenation out of its loop.
            cantFail(PB.parsePassPipeline(
                Passes,
                "globaldce,function(instsimplify,simplifycfg,loop-unroll<"
                "peeling;no-partial;no-runtime;no-upperbound;full-unroll-max=8>"
                ",sroa,instcombine<no-verify-fixpoint>,simplifycfg)"));
          });
    ModulePassManager Passes =
        PB.buildPerModuleDefaultPipeline(OptimizationLevel::O3);
    if (Own.isLoop()) {
      FunctionPassManager Last;
      Last.addPass(RevealFloatsPass());
      Last.addPass(VectorizeStepPass());
      Passes.addPass(createModuleToFunctionPassAdaptor(std::move(Last)));
    }
    return Passes;
  };
  if (Error Problem = Own.optimize([](PassBuilder &) {}, Build))
    return Problem;
  return Own.object();
}

} // namespace polly_jit
