#include "polly/passes/GlobalAliases.h"

#include "polly/extract/Markers.h"
#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polly {

using HiddenUses = std::vector<std::pair<Use *, Value *>>;

static void findOwnUses(Value &Pointer, HiddenUses &Found) {
  for (Use &U : Pointer.uses()) {
    auto *Taker = cast<Instruction>(U.getUser());
    const auto *Call = dyn_cast<CallInst>(Taker);
    if (Taker->getFunction()->hasFnAttribute(GeneratedAttribute) ||
        (Call && Call->hasFnAttr(GeneratedAttribute)))
      Found.emplace_back(&U, &Pointer);
    else if (isa<GetElementPtrInst>(Taker))
      findOwnUses(*Taker, Found);
  }
}

void restoreGlobalAliases(Module &M, ModuleAnalysisManager &AM) {
  HiddenUses Hidden;
  for (GlobalVariable &Global : M.globals())
    if (Global.hasLocalLinkage() && Global.getValueType()->isPointerTy())
      for (User *U : Global.users())
        if (isa<LoadInst>(U) && U->getType()->isPointerTy())
          findOwnUses(*U, Hidden);
  if (Hidden.empty())
    return;
  for (auto [U, Pointer] : Hidden)
    U->set(PoisonValue::get(Pointer->getType()));
  RecomputeGlobalsAAPass().run(M, AM);
  for (auto [U, Pointer] : Hidden)
    U->set(Pointer);
}

} // namespace polly
