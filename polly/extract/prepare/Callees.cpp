#include "polly/extract/prepare/Callees.h"

#include "polly/extract/Markers.h"
#include "polly/extract/prepare/Region.h"
#include "polly/extract/prepare/Screen.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace polly {

constexpr unsigned DeepestCall = 2;

static size_t countLoops(const Function &F) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> Edges;
  FindFunctionBackedges(F, Edges);
  return Edges.size();
}

/// What gains most from the loops of its caller.
static bool isSmallLoop(const Function &F) {
  constexpr unsigned MostInstructions = 200;
  return F.getInstructionCount() <= MostInstructions &&
         !F.hasFnAttribute("patchable-function-entry") && countLoops(F) > 0;
}

static const Value *beforeCast(const Value *V) {
  return isa<CastInst>(V) ? cast<User>(V)->getOperand(0) : V;
}

/// Whether it computes with an element of an array of integers.
static bool isIntegerArithmetic(const Instruction &I) {
  return (isa<MinMaxIntrinsic>(I) || I.isBitwiseLogicOp() ||
          is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul},
                       I.getOpcode())) &&
         any_of(I.operand_values(), [](const Value *Operand) {
           const auto *Load = dyn_cast<LoadInst>(beforeCast(Operand));
           const auto *Element =
               Load ? dyn_cast<GetElementPtrInst>(Load->getPointerOperand())
                    : nullptr;
           return Element && !Element->hasAllConstantIndices();
         });
}

/// Whether it makes a stride, which a loop of the caller may lack.
static bool scalesCounter(const Instruction &I) {
  return I.getOpcode() == Instruction::Mul &&
         any_of(I.operand_values(),
                [](const Value *Factor) {
                  return isa<PHINode>(beforeCast(Factor));
                }) &&
         any_of(I.users(), [](const User *U) {
           return isa<GetElementPtrInst>(U) ||
                  any_of(U->users(), IsaPred<GetElementPtrInst, CastInst>);
         });
}

bool callsFastVersion(const Value *V) {
  const auto *Call = dyn_cast<CallInst>(V);
  return Call && Call->getCalledFunction() &&
         Call->hasFnAttr(GeneratedAttribute);
}

void dropFastVersion(Instruction &Call) {
  if (!Call.use_empty())
    Call.replaceAllUsesWith(ConstantInt::getFalse(Call.getType()));
  Call.eraseFromParent();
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
  /// Whether a callee is a small loop that computes or has a stride.
  bool HasInnerLoop = false;

  /// False if no region could hold \p Block.
  bool add(BasicBlock &Block, unsigned Depth = 0) {
    // The fast version of a single loop gains less than its caller's nest may.
    auto MayRevert = [&] {
      return Depth > 0 && countLoops(*Block.getParent()) == 1;
    };
    if (MDNode *Properties =
            Block.getTerminator()->getMetadata(LLVMContext::MD_loop))
      for (const char *Name :
           {ExcludedProperty, VersionedProperty, "llvm.loop.disable_nonforced"})
        if (findOptionMDForLoopID(Properties, Name) &&
            !(StringRef(Name) == VersionedProperty && MayRevert()))
          return false;
    return all_of(Block, [&](Instruction &I) {
      Arithmetic += isFloatArithmetic(I);
      Function *Callee = inlinableCallee(I);
      if (++Instructions > MaxRegionSize || !Callee)
        return Instructions <= MaxRegionSize &&
               (isDeadEnd(&Block) || !screenEffects(I, TLI) ||
                (callsFastVersion(&I) && MayRevert()));
      if (Depth == 0)
        Calls.push_back(cast<CallBase>(&I));
      HasInnerLoop |= isSmallLoop(*Callee) &&
                      any_of(instructions(*Callee), [](const Instruction &Own) {
                        return isFloatArithmetic(Own) ||
                               isIntegerArithmetic(Own) || scalesCounter(Own);
                      });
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
      (!Seen.HasInnerLoop && Seen.Arithmetic < LeastArithmetic) ||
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

/// \p Own has the blocks that \p F had before the last round of inlining.
static void markCalleesLoops(Function &F,
                             const SmallPtrSetImpl<const BasicBlock *> &Own) {
  LoopInfo LI((DominatorTree(F)));
  for (Loop *L : LI.getLoopsInPreorder())
    if (!Own.contains(L->getHeader()) && !L->isOutermost() &&
        Own.contains(L->getParentLoop()->getHeader()))
      addStringMetadataToLoop(L, CalleesLoopProperty, 1);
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
    if (!isSmallLoop(*Call->getCalledFunction()))
      addStringMetadataToLoop(LI.getLoopFor(Call->getParent()), InlinedProperty,
                              1);
  bool HasCalls = !Pending.empty();
  for (unsigned Depth = 0; Depth < DeepestCall && !Pending.empty(); ++Depth) {
    Function &Caller = *Pending.front()->getFunction();
    SmallPtrSet<const BasicBlock *, 32> Own(from_range,
                                            make_pointer_range(Caller));
    for (CallBase *Call : std::exchange(Pending, {})) {
      InlineFunctionInfo Info(nullptr, nullptr, nullptr, nullptr,
                              /*UpdateProfile=*/false);
      if (inlinableCallee(*Call) &&
          InlineFunction(*Call, Info, /*MergeAttributes=*/true).isSuccess())
        for (CallBase *Inner : Info.InlinedCallSites) {
          if (callsFastVersion(Inner))
            dropFastVersion(*Inner);
          else
            Pending.push_back(Inner);
        }
    }
    markCalleesLoops(Caller, Own);
  }
  return HasCalls;
}

} // namespace polly
