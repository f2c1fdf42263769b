#include "polly/driver/Selection.h"

#include "polly/extract/Markers.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace polly {

constexpr const char *Choice = "polly";

bool matches(StringRef Pattern, const Function &F) {
  Regex Compiled(Pattern);
  return Compiled.match(F.getName()) || Compiled.match(demangle(F.getName()));
}

static bool matchesAny(ArrayRef<std::string> Patterns, const Function &F) {
  return any_of(Patterns,
                [&](StringRef Pattern) { return matches(Pattern, F); });
}

bool optsIn(const Function &F) {
  return F.getFnAttribute(Choice).getValueAsString() == "on";
}

static bool optsOut(const Function &F) {
  // The second is the attribute that LLVM's Polly reads.
  return F.getFnAttribute(Choice).getValueAsString() == "off" ||
         F.hasFnAttribute("polly.skip.fn");
}

std::optional<Reason> exclusionOf(const Function &F, const Options &Opts) {
  if (F.hasOptNone() || F.hasOptSize())
    return Reason{ReasonKind::OptimizationDisabled,
                  "its function is not to be optimized for speed"};
  if (optsOut(F))
    return Reason{ReasonKind::Excluded, "its function opts out"};
  if (optsIn(F))
    return std::nullopt;
  if (matchesAny(Opts.IgnoredFunctions, F))
    return Reason{ReasonKind::Excluded,
                  "-polly-ignore-func names its function"};
  if (!Opts.OnlyFunctions.empty() && !matchesAny(Opts.OnlyFunctions, F))
    return Reason{ReasonKind::Excluded,
                  "-polly-only-func does not name its function"};
  return std::nullopt;
}

static bool readAnnotations(Module &M) {
  const GlobalVariable *List = M.getNamedGlobal("llvm.global.annotations");
  if (!List || !List->hasInitializer())
    return false;
  bool Changed = false;
  for (const Value *Item : List->getInitializer()->operand_values()) {
    const auto *Entry = dyn_cast<ConstantStruct>(Item);
    if (!Entry || Entry->getNumOperands() < 2)
      continue;
    auto *F = dyn_cast<Function>(Entry->getOperand(0)->stripPointerCasts());
    StringRef Text;
    if (F && getConstantStringInfo(Entry->getOperand(1), Text) &&
        is_contained({"polly", "no-polly"}, Text)) {
      F->addFnAttr(Choice, Text == "polly" ? "on" : "off");
      Changed = true;
    }
  }
  return Changed;
}

bool markSelection(Module &M, const Options &Opts) {
  bool Changed = readAnnotations(M);
  if (!Opts.Enabled && none_of(M, optsIn))
    return Changed;
  for (Function &F : M) {
    if (F.isDeclaration() || F.use_empty() ||
        !(optsOut(F) || (!optsIn(F) && matchesAny(Opts.IgnoredFunctions, F))))
      continue;
    DominatorTree DT(F);
    LoopInfo LI(DT);
    for (Loop *L : LI.getLoopsInPreorder()) {
      addStringMetadataToLoop(L, ExcludedProperty, 1);
      Changed = true;
    }
  }
  return Changed;
}

} // namespace polly
