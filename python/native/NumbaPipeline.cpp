#include "polly/extract/Markers.h"
#include "python/native/Compilation.h"
#include "python/native/Lines.h"
#include "python/native/Marks.h"
#include "python/native/NumbaPasses.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfo.h"

using namespace llvm;

namespace polly_jit {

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
  if (Error Problem = Own.start(J.Modules))
    return Problem;
  Module &M = Own.module();
  bool HadLocations = M.getNamedMetadata("llvm.dbg.cu");
  addLocations(M);
  hideMarks(M);
  M.getOrInsertNamedMetadata(polly::ExportedTimesMetadata);
  M.getOrInsertNamedMetadata(polly::ForwardedMathMetadata);
  if (Error Problem = Own.optimize(Build, registerPreparation))
    return Problem;
  if (!HadLocations)
    StripDebugInfo(M);
  for (Function &F : M) {
    F.removeFnAttr("tune-cpu");
    // Numba's tests take the word "fast" in the IR for the fast-math flag.
    if (F.hasLocalLinkage() && F.getName().contains(".polly.fast"))
      F.setName(join(split(F.getName(), ".fast"), "_fast"));
  }
  return Own.bitcode();
}

} // namespace polly_jit
