#include "polly/lockstep/Candidates.h"

#include "polly/extract/Markers.h"
#include "polly/extract/Screen.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace polly {

/// Floating-point operations: fewer do not repay the shuffling of lanes.
constexpr unsigned LeastArithmetic = 24;
constexpr unsigned MostInstructions = 16000, DeepestCall = 2;

Function *inlinableCallee(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || Callee->isDeclaration() || Callee->isInterposable() ||
      Call->isNoInline() || Call->isStrictFP() || Callee->isVarArg() ||
      Call->hasOperandBundles() || !isa<CallInst>(Call) ||
      Call->getCallingConv() != Callee->getCallingConv())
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

struct Census {
  const TargetLibraryInfo &TLI;
  unsigned Instructions = 0, Arithmetic = 0, Calls = 0;

  /// False if \p Block holds what cannot run in lockstep.
  bool add(const BasicBlock &Block, unsigned Depth = 0) {
    if (MDNode *Properties =
            Block.getTerminator()->getMetadata(LLVMContext::MD_loop))
      for (const char *Name :
           {ExcludedProperty, VersionedProperty, "llvm.loop.disable_nonforced"})
        if (findOptionMDForLoopID(Properties, Name))
          return false;
    for (const Instruction &I : Block) {
      if (++Instructions > MostInstructions)
        return false;
      if (const Function *Callee = inlinableCallee(I)) {
        ++Calls;
        if (Depth == DeepestCall ||
            !all_of(*Callee,
                    [&](const BasicBlock &Own) { return add(Own, Depth + 1); }))
          return false;
      } else if (screenEffects(I, TLI)) {
        return false;
      }
      Arithmetic +=
          I.getType()->isFloatingPointTy() && isa<BinaryOperator, CallInst>(I);
    }
    return true;
  }
};

} // namespace

/// Whether \p L does next to nothing but repeat a nest, whose iterations lie
/// closer together than its own.
static bool wrapsNest(const Loop &L) {
  auto SizeOf = [](const Loop &Own) {
    size_t Size = 0;
    for (const BasicBlock *Block : Own.blocks())
      Size += Block->size();
    return Size;
  };
  return L.getSubLoops().size() == 1 &&
         !L.getSubLoops().front()->isInnermost() &&
         10 * SizeOf(*L.getSubLoops().front()) > 9 * SizeOf(L);
}

bool mayRunInLockstep(const Loop &L, const TargetLibraryInfo &TLI,
                      const Options &Opts) {
  if (Opts.Lockstep == LockstepUse::Never || !Opts.Vectorize ||
      !Opts.PostOptimize || !Opts.AllowOverlapChecks || Opts.TraceStatements ||
      Opts.TraceAccesses || !L.getExitingBlock())
    return false;
  Census Seen{TLI};
  if (!all_of(L.blocks(),
              [&](const BasicBlock *Block) { return Seen.add(*Block); }))
    return false;
  return (!L.isInnermost() || Seen.Calls > 0) &&
         (Opts.Lockstep == LockstepUse::First ||
          (Seen.Arithmetic >= LeastArithmetic && !wrapsNest(L)));
}

} // namespace polly
