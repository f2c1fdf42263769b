#include "polly/extract/Markers.h"
#include "python/native/Arena.h"
#include "python/native/Compilation.h"
#include "python/native/Roundings.h"
#include "python/native/VectorizeStep.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace polly_jit {
namespace {

/// Whether XLA would compile a call of \p F as LLVM does.
bool isKnownToXla(const Function &F) {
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
         none_of(std::array{"exp", "log", "pow", "sin", "cos", "tan", "asin",
                            "acos", "atan"},
                 [&](const char *Prefix) { return Stem.starts_with(Prefix); });
}

Error checkCalls(const Module &M) {
  for (const Function &F : M)
    if (F.isDeclaration() && !F.use_empty() && !isKnownToXla(F) &&
        !F.hasFnAttribute("xla-kernel"))
      return createStringError("it calls '" + F.getName() +
                               "', of which XLA has its own version");
  return Error::success();
}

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

/// Makes one function of a kernel, which no longer says that its buffers are
/// apart.
Error flatten(Compilation &Own) {
  Module &M = Own.module();
  M.setModuleFlag(Module::Max, "xla_dylib_index", 0U);
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    if (!F.hasFnAttribute(Attribute::NoInline))
      F.addFnAttr(Attribute::AlwaysInline);
    if (!F.hasLocalLinkage())
      F.setName("inline." + F.getName());
    for (Argument &Formal : F.args())
      Formal.removeAttrs(AttributeMask()
                             .addAttribute(Attribute::NoAlias)
                             .addAttribute(Attribute::Alignment));
    for (Instruction &I : instructions(F)) {
      I.dropUnknownNonDebugMetadata();
      if (!F.hasLocalLinkage() && readsWorkgroup(I))
        I.replaceAllUsesWith(Constant::getNullValue(I.getType()));
    }
  }
  return Own.optimize([](PassBuilder &PB) {
    ModulePassManager Passes;
    cantFail(PB.parsePassPipeline(Passes,
                                  "always-inline,function(sroa,early-cse,"
                                  "instcombine<no-verify-fixpoint>,simplifycfg,"
                                  "loop(loop-rotate,loop-deletion),simplifycfg,"
                                  "instcombine<no-verify-fixpoint>)"));
    return Passes;
  });
}

/// A loop is "final" after XLA's passes, and "exact" if it has XLA's roundings.
/// In a "free" one they do not matter. Empty for any other kernel.
StringRef loopKindOf(const Module &M) {
  for (const Function &F : M)
    if (Attribute Kind = F.getFnAttribute("xla-loop"); Kind.isValid())
      return Kind.getValueAsString();
  return {};
}

Error prepareLoop(Compilation &Own, StringRef Kind, MemoryBufferRef Object) {
  if (Kind == "final")
    if (Error Problem = pinContraction(Own.module(), Object, Own.machine()))
      return Problem;
  if (Kind != "free")
    Own.machine().Options.AllowFPOpFusion = FPOpFusion::Standard;
  for (Function &F : Own.module()) {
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

void registerCleanUp(PassBuilder &PB, Function &Merged) {
  PB.registerOptimizerEarlyEPCallback([&](ModulePassManager &Passes, auto...) {
    Passes.addPass(PromiseMemoryPass{{}, Merged});
    // Peeling takes the ends of a concatenation out of its loop.
    cantFail(PB.parsePassPipeline(
        Passes, "globaldce,function(instsimplify,simplifycfg,"
                "loop-unroll<peeling;no-partial;no-runtime;no-upperbound;"
                "full-unroll-max=8>,"
                "sroa,instcombine<no-verify-fixpoint>,simplifycfg)"));
  });
}

} // namespace

Expected<std::string> prepareForMerging(const Job &J) {
  Compilation Own(J), Xlas(J);
  if (Error Problem = Own.start(J.Modules.front()))
    return Problem;
  if (Error Problem = flatten(Own))
    return Problem;
  if (Error Problem = checkCalls(Own.module()))
    return Problem;
  if (J.Modules.size() == 1)
    return Own.bitcode();
  if (Error Problem = Xlas.start(J.Modules.back()))
    return Problem;
  if (Error Problem = copyRoundings(Xlas.module(), J.HostObject, Own.machine(),
                                    Own.module()))
    return Problem;
  return Own.bitcode();
}

Expected<std::string> compileForXla(Job &J) {
  Compilation Own(J);
  if (Error Problem = Own.start(J.Modules))
    return Problem;
  Module &M = Own.module();
  StringRef LoopKind = loopKindOf(M);
  if (!LoopKind.empty())
    if (Error Problem = prepareLoop(Own, LoopKind, J.HostObject))
      return Problem;
  // What `_merged_kernel.py` makes of several thunks.
  Function *Merged = M.getFunction("polly_jit.merged");
  // LLVM would unroll each nest of small constant sizes, and take seconds.
  Own.Tuning.LoopUnrolling = !Merged;
  auto Build = [&](PassBuilder &PB) {
    if (Merged)
      registerCleanUp(PB, *Merged);
    ModulePassManager Passes =
        PB.buildPerModuleDefaultPipeline(OptimizationLevel::O3);
    if (!LoopKind.empty()) {
      FunctionPassManager Last;
      Last.addPass(RevealFloatsPass());
      Last.addPass(VectorizeStepPass());
      Passes.addPass(createModuleToFunctionPassAdaptor(std::move(Last)));
    }
    return Passes;
  };
  if (Error Problem = Own.optimize(Build))
    return Problem;
  if (LoopKind.empty() && none_of(M, [](const Function &F) {
        return F.hasFnAttribute(polly::GeneratedAttribute);
      }))
    return "";
  if (Merged) {
    if (Error Problem = placeInArena(*Merged).moveInto(J.ArenaBytes))
      return Problem;
    Merged->setLinkage(GlobalValue::InternalLinkage);
  }
  if (Error Problem = checkCalls(M))
    return Problem;
  return Own.object();
}

} // namespace polly_jit
