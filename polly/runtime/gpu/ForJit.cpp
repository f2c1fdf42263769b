#include "polly/runtime/gpu/ForJit.h"

#include "polly/runtime/gpu/GPURuntime.h"
#include "llvm/Config/Targets.h"
#include "llvm/Support/TargetSelect.h"
#include <mutex>

namespace polly {

#define POLLY_INITIALIZE(Name)                                                 \
  LLVMInitialize##Name##TargetInfo();                                          \
  LLVMInitialize##Name##Target();                                              \
  LLVMInitialize##Name##TargetMC();                                            \
  LLVMInitialize##Name##AsmPrinter()

void initializeGPUTargets() {
  static std::once_flag Once;
  std::call_once(Once, [] {
#if LLVM_HAS_NVPTX_TARGET
    POLLY_INITIALIZE(NVPTX);
#endif
#if LLVM_HAS_SPIRV_TARGET
    POLLY_INITIALIZE(SPIRV);
#endif
  });
}

std::vector<std::pair<const char *, void *>> gpuRuntimeSymbols() {
#define POLLY_SYMBOL(Function)                                                 \
  {#Function, reinterpret_cast<void *>(&(Function))},
  return {POLLY_GPU_CALLS(POLLY_SYMBOL)};
}

} // namespace polly
