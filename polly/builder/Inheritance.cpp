#include "polly/builder/Inheritance.h"

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polly {

static bool isInherited(Attribute A) {
  if (!A.isStringAttribute())
    return !is_contained(
        {// Effects, which allocation and threads change.
         Attribute::Memory, Attribute::NoFree, Attribute::NoSync,
         Attribute::NoCallback, Attribute::NoRecurse, Attribute::Speculatable,
         Attribute::NoCreateUndefOrPoison,
         // How the parent is called, and how it returns.
         Attribute::AlwaysInline, Attribute::InlineHint, Attribute::AllocKind,
         Attribute::AllocSize, Attribute::Builtin, Attribute::JumpTable,
         Attribute::Naked, Attribute::NoCfCheck, Attribute::NoReturn,
         Attribute::ReturnsTwice, Attribute::HybridPatchable,
         // These act on entry, and the parent has been entered.
         Attribute::SanitizeRealtime, Attribute::SanitizeRealtimeBlocking},
        A.getKindAsEnum());
  // The parent's limit on vector widths does not hold for the new code.
  constexpr StringLiteral Prefixes[] = {"min-legal-vector-width",
                                        "instrument-function",
                                        "alloc-",
                                        "interrupt",
                                        "no_caller_saved_registers",
                                        "aarch64_",
                                        "dontcall-",
                                        "modular-format",
                                        "wasm-",
                                        "_ZGV"};
  return none_of(Prefixes, [&](StringRef Prefix) {
    return A.getKindAsString().starts_with(Prefix);
  });
}

void inheritAttributes(Function &F, const Function &Parent) {
  AttrBuilder Kept(F.getContext());
  for (Attribute A : Parent.getAttributes().getFnAttrs())
    if (isInherited(A))
      Kept.addAttribute(A);
  F.addFnAttrs(Kept);
  F.setSection(Parent.getSection());
  inlineAtomics(F);
}

static StringRef featuresOf(const Function &F) {
  return F.getFnAttribute("target-features").getValueAsString();
}

static void addFeatures(Function &F, StringRef More) {
  F.addFnAttr("target-features", (featuresOf(F) + "," + More).str());
}

void inlineAtomics(Function &F) {
  if (featuresOf(F).contains("+outline-atomics"))
    addFeatures(F, "-outline-atomics");
}

void keepFromGathers(Function &F) {
  // A new list would hide the features of the host's target machine.
  if (F.getParent()->getTargetTriple().isX86() && !featuresOf(F).empty())
    addFeatures(F, "+prefer-no-gather,+prefer-no-scatter");
}

void inheritDebugInfo(Function &F, const DILocation *Start) {
  if (!Start) {
    for (Instruction &I : instructions(F))
      I.setDebugLoc({});
    return;
  }
  DIBuilder Info(*F.getParent(), /*AllowUnresolved=*/true,
                 Start->getInlinedAtScope()->getSubprogram()->getUnit());
  DISubprogram *Own = Info.createFunction(
      Start->getFile(), F.getName(), "", Start->getFile(), Start->getLine(),
      Info.createSubroutineType(Info.getOrCreateTypeArray({})),
      Start->getLine(), DINode::FlagArtificial,
      DISubprogram::SPFlagDefinition | DISubprogram::SPFlagLocalToUnit |
          DISubprogram::SPFlagOptimized);
  F.setSubprogram(Own);
  for (Instruction &I : instructions(F)) {
    const DILocation *Place = I.getDebugLoc() ? I.getDebugLoc().get() : Start;
    DILocalScope *Scope = Own;
    if (Place->getFile() != Own->getFile())
      Scope = Info.createLexicalBlockFile(Own, Place->getFile());
    I.setDebugLoc(DILocation::get(F.getContext(), Place->getLine(),
                                  Place->getColumn(), Scope));
  }
  Info.finalizeSubprogram(Own);
}

} // namespace polly
