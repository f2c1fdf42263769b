#include "tests/differential/Hosting.h"

#include "tests/differential/Schedules.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include <dlfcn.h>

using namespace llvm;

namespace differential {

void addFastMathFlags(Module &M, const std::vector<Kernel> &Kernels) {
  for (const Kernel &K : Kernels) {
    FastMathFlags Flags;
    Flags.setFast(K.FastMath == "fast");
    for (auto [Name, Set] :
         {std::pair("reassoc", &FastMathFlags::setAllowReassoc),
          {"nnan", &FastMathFlags::setNoNaNs},
          {"ninf", &FastMathFlags::setNoInfs},
          {"nsz", &FastMathFlags::setNoSignedZeros},
          {"arcp", &FastMathFlags::setAllowReciprocal},
          {"contract", &FastMathFlags::setAllowContract},
          {"afn", &FastMathFlags::setApproxFunc}})
      if (K.FastMath == Name)
        (Flags.*Set)(true);
    // The loops alone have exact values.
    DominatorTree DT(*M.getFunction(K.Name));
    LoopInfo LI(DT);
    for (Instruction &I : instructions(M.getFunction(K.Name)))
      if (isa<FPMathOperator>(I) && LI.getLoopFor(I.getParent()))
        I.setFastMathFlags(Flags);
  }
}

std::string findLostAttribute(const Module &M) {
  for (const Function &F : M) {
    const Function *Parent = M.getFunction(F.getName().split(".polly.").first);
    if (!Parent || F.isDeclaration())
      continue;
    for (Attribute::AttrKind Kind :
         {Attribute::StackProtectStrong, Attribute::SpeculativeLoadHardening,
          Attribute::SanitizeAddress, Attribute::SanitizeThread})
      if (Parent->hasFnAttribute(Kind) && !F.hasFnAttribute(Kind))
        return (F.getName() + " lacks " + Attribute::getNameFromAttrKind(Kind))
            .str();
    if (Parent->getSubprogram() && !F.getSubprogram())
      return F.getName().str() + " lacks debug information";
  }
  return "";
}

static bool isUnderAddressSanitizer() {
  return dlsym(RTLD_DEFAULT, "__asan_init");
}

bool isUnderThreadSanitizer() { return dlsym(RTLD_DEFAULT, "__tsan_init"); }

std::vector<const char *> sanitizerFlags() {
  if (isUnderAddressSanitizer())
    return {"-fsanitize=address"};
  if (isUnderThreadSanitizer())
    return {"-fsanitize=thread"};
  return {};
}

void instrument(Module &M) {
  if (isUnderAddressSanitizer())
    runPasses(M, "asan<use-after-scope>");
  else if (isUnderThreadSanitizer())
    runPasses(M, "function(tsan)");
}

} // namespace differential
