#include "polly/extract/prepare/Callees.h"

#include "polly/extract/Markers.h"
#include "polly/extract/prepare/Region.h"
#include "polly/extract/prepare/Screen.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace polly {

constexpr unsigned DeepestCall = 2;

/// What gains most from the loops of its caller.
static bool isSmallLoop(const Function &F) {
  constexpr unsigned MostInstructions = 200;
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> Edges;
  if (F.getInstructionCount() <= MostInstructions &&
      !F.hasFnAttribute("patchable-function-entry"))
    FindFunctionBackedges(F, Edges);
  return !Edges.empty();
}

static Function *inlinableCallee(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || Callee->isDeclaration() || Callee->isInterposable() ||
      Callee->hasOptNone() || (Call->isNoInline() && !isSmallLoop(*Callee)) ||
      Call->isStrictFP() || Callee->isVarArg() || Call->hasOperandBundles() ||
      Call->hasFnAttr(GeneratedAttribute) ||
      Call->getCallingConv() != Callee->getCallingConv() ||
      isDeadEnd(I.getParent()))
    return nullptr;
  const Function &Caller = *I.getFunction();
  auto IsSame = [&](const char *Name) {
    return Caller.getFnAttribute(Name) == Callee->getFnAttribute(Name);
  };
  return IsSame("target-cpu") && IsSame("target-features") &&
                 AttributeFuncs::areInlineCompatible(Caller, *Callee)
             ? Callee
             : nullptr;
}

namespace {

/// What a loop holds, with its callees.
struct Census {
  const TargetLibraryInfo &TLI;
  unsigned Instructions = 0, Arithmetic = 0;
  SmallVector<CallBase *> Calls = {};
  bool HasInnerLoop = false;

  /// False if no region could hold \p Block.
  bool add(BasicBlock &Block, unsigned Depth = 0) {
    if (MDNode *Properties =
            Block.getTerminator()->getMetadata(LLVMContext::MD_loop))
      for (const char *Name :
           {ExcludedProperty, VersionedProperty, "llvm.loop.disable_nonforced"})
        if (findOptionMDForLoopID(Properties, Name))
          return false;
    return all_of(Block, [&](Instruction &I) {
      Arithmetic += isFloatArithmetic(I);
      Function *Callee = inlinableCallee(I);
      if (++Instructions > MaxRegionSize || !Callee)
        return Instructions <= MaxRegionSize &&
               (isDeadEnd(&Block) || !screenEffects(I, TLI));
      if (Depth == 0)
        Calls.push_back(cast<CallBase>(&I));
      HasInnerLoop |= isSmallLoop(*Callee);
      // Each caller in the module may do the same.
      return Depth < DeepestCall &&
             !Callee->hasNUsesOrMore(1 + MaxRegionSize /
                                             Callee->getInstructionCount()) &&
             all_of(
                 *Callee,
                 [&](BasicBlock &Own) { return add(Own, Depth + 1); }) &&
             isInlineViable(*Callee).isSuccess();
    });
  }
};

} // namespace

/// Takes the instructions of \p L out of \p Budget.
static SmallVector<CallBase *>
callsToInline(const Loop &L, const TargetLibraryInfo &TLI, unsigned &Budget) {
  // Most loops with calls have no arithmetic, and must cost next to nothing.
  constexpr unsigned LeastArithmetic = 8;
  Census Seen{TLI};
  if (!all_of(L.blocks(),
              [&](BasicBlock *Block) { return Seen.add(*Block); }) ||
      Seen.Calls.empty() ||
      Seen.Arithmetic < (Seen.HasInnerLoop ? 1 : LeastArithmetic) ||
      Seen.Instructions > Budget)
    return {};
  Budget -= Seen.Instructions;
  return Seen.Calls;
}

SmallVector<CallBase *> callsToInline(const Loop &L,
                                      const TargetLibraryInfo &TLI) {
  unsigned Budget = MaxRegionSize;
  return callsToInline(L, TLI, Budget);
}

bool inlineCallees(const LoopInfo &LI, const TargetLibraryInfo &TLI) {
  SmallVector<CallBase *> Pending;
  unsigned Budget = MaxRegionSize;
  for (SmallVector<Loop *> Loops(LI.begin(), LI.end()); !Loops.empty();) {
    const Loop *L = Loops.pop_back_val();
    SmallVector<CallBase *> Calls = callsToInline(*L, TLI, Budget);
    if (Calls.empty())
      append_range(Loops, *L);
    append_range(Pending, Calls);
  }
  for (const CallBase *Call : Pending)
    addStringMetadataToLoop(LI.getLoopFor(Call->getParent()), InlinedProperty,
                            1);
  bool HasCalls = !Pending.empty();
  for (unsigned Depth = 0; Depth < DeepestCall; ++Depth) {
    for (CallBase *Call : std::exchange(Pending, {})) {
      InlineFunctionInfo Info(nullptr, nullptr, nullptr, nullptr,
                              /*UpdateProfile=*/false);
      if (inlinableCallee(*Call) &&
          InlineFunction(*Call, Info, /*MergeAttributes=*/true).isSuccess())
        append_range(Pending, Info.InlinedCallSites);
    }
  }
  return HasCalls;
}

} // namespace polly
