#include "polly/extract/Library.h"

#include "polly/extract/LLVMVersions.h"
#include "polly/extract/Markers.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polly {

LibFunc libraryFunction(const CallBase &Call, const TargetLibraryInfo &TLI) {
  LibFunc Known = libFuncOf(Call, TLI);
  return Known != NotLibFunc && TLI.has(Known) &&
                 Call.getCalledFunction()->isDeclarationForLinker()
             ? Known
             : NotLibFunc;
}

bool canCallByName(const Module &M, StringRef Name) {
  const GlobalValue *Known = M.getNamedValue(Name);
  return !Known || (isa<Function>(Known) && !Known->hasLocalLinkage());
}

bool isXlaModule(const Module &M) {
  return M.getModuleFlag("xla_dylib_index") ||
         M.getNamedMetadata("xla_cpu_memory_region_name") ||
         StringRef(M.getSourceFileName()).starts_with("__compute_module");
}

bool forwardsMathCalls(const Module &M) {
  return M.getNamedMetadata(ForwardedMathMetadata);
}

StringRef errnoFunction(const Module &M) {
  const Triple &Machine = M.getTargetTriple();
  StringRef Name;
  if (Machine.isAndroid() || Machine.isOSNetBSD() || Machine.isOSOpenBSD())
    Name = "__errno";
  else if (Machine.isOSDarwin() || Machine.isOSFreeBSD())
    Name = "__error";
  else if (Machine.isOSWindows())
    Name = "_errno";
  else if (Machine.isOSLinux() || Machine.isOSFuchsia())
    Name = "__errno_location";
  return canCallByName(M, Name) ? Name : "";
}

} // namespace polly
