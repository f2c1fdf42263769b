#include "python/native/NumbaPasses.h"

#include "polly/extract/LLVMVersions.h"
#include "polly/extract/Markers.h"
#include "polly/extract/prepare/SmallLoops.h"
#include "python/native/Exceptions.h"
#include "python/native/FreshArrays.h"
#include "python/native/Indices.h"
#include "python/native/Marks.h"
#include "python/native/Ranges.h"
#include "python/native/ReferenceCounts.h"
#include "python/native/Runtime.h"
#include "python/native/ZeroDivisions.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/JumpThreading.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace llvm;

namespace polly_jit {
namespace {

bool isUfuncLoop(const Function &F) {
  return F.getName().starts_with("__gufunc__") ||
         F.getName().starts_with("__ufunc__");
}

/// A helper's arrays are local only in its caller, and the kernel of an array
/// expression or a gufunc belongs in its loop. So does the reading of a list.
struct InlineHelpers : PassInfoMixin<InlineHelpers> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    constexpr size_t MostGrowth = 8000;
    // Of each helper, with all that is inlined into it.
    DenseMap<const Function *, size_t> Sizes;
    CallGraph Calls(M);
    for (auto Cycle = scc_begin(&Calls); !Cycle.isAtEnd(); ++Cycle) {
      Function *F = Cycle->front()->getFunction();
      // The module's own function would be optimized again in each wrapper.
      if (!F || F->isDeclaration() || !F->isDiscardableIfUnused() ||
          Cycle.hasCycle() || F->hasFnAttribute(Attribute::NoInline))
        continue;
      size_t Inlined = 0;
      for (const auto &Call : *Cycle->front())
        Inlined += Sizes.lookup(Call.second->getFunction());
      size_t Size = F->getInstructionCount() + Inlined;
      bool IsKernel = any_of(F->users(), [](const User *U) {
        return isa<CallInst>(U) &&
               isUfuncLoop(*cast<CallInst>(U)->getFunction());
      });
      if ((hasMarks(*F) || Inlined > 0 || IsKernel ||
           F->getName().contains("__numba_array_expr") ||
           F->getName().contains("10listobject12impl_getitem")) &&
          Size * F->getNumUses() <= MostGrowth) {
        F->addFnAttr(Attribute::AlwaysInline);
        Sizes[F] = Size;
      }
    }
    return PreservedAnalyses::none();
  }
};

/// Whether paths meet only to part again, or to count an object that each
/// knows.
bool mergesPaths(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    return referencesTakenBy(I) != 0
               ? isa<PHINode, SelectInst>(I.getOperand(0))
               : isa<polly::CondBrInst>(I) && isa<PHINode>(I.getOperand(0));
  });
}

/// Takes out of Numba's loops what keeps them from being modelled.
struct Prepare : PassInfoMixin<Prepare> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
    FindFunctionBackedges(F, BackEdges);
    auto Run = [&](auto Pass) { FAM.invalidate(F, Pass.run(F, FAM)); };
    auto Simplify = [&] {
      FAM.invalidate(F, PreservedAnalyses::none());
      Run(EarlyCSEPass());
      Run(InstCombinePass());
      Run(SimplifyCFGPass());
    };
    if (BackEdges.empty()) {
      showMarksToPolly(F);
      return PreservedAnalyses::none();
    }
    // Most of what is duplicated counts references, and goes again.
    constexpr int MostDuplicated = 48;
    // Only the checks that raise an exception have weights.
    F.addFnAttr(polly::RareExitsAttribute);
    F.addFnAttr(polly::ExpectationsAttribute);
    if (isUfuncLoop(F))
      F.addFnAttr(polly::QuietLanesAttribute);
    Run(SROAPass(SROAOptions::ModifyCFG));
    Simplify();
    // `x ** 2` is a loop over the bits of the exponent.
    Run(LoopSimplifyPass());
    if (polly::unrollTinyLoops(F, FAM))
      Simplify();
    for (unsigned Round = 0;
         Round < 3 && ((Round == 0 && hasMarks(F)) || mergesPaths(F));
         ++Round) {
      // An inlined helper's status then leads straight to the caller's return,
      // and an iterator's view to its use.
      Run(LoopSimplifyPass());
      Run(JumpThreadingPass(MostDuplicated));
      do
        Simplify();
      while (foldMarks(F));
    }
    if (showMarksToPolly(F))
      do
        Simplify();
      while (foldMarks(F));
    if (expectPositiveIndices(F))
      Simplify();
    Run(SimplifyCFGPass());
    cutOffExceptions(F);
    FAM.invalidate(F, PreservedAnalyses::none());
    Run(LoopSimplifyPass());
    if (deferZeroDivisions(F, FAM))
      Simplify();
    localizeArrays(F);
    const auto &TLI = FAM.getResult<TargetLibraryAnalysis>(F);
    pruneReferenceCounts(F, TLI);
    hoistAllocations(F, TLI);
    deferReferenceCounts(F, TLI);
    return PreservedAnalyses::none();
  }
};

struct Complete : PassInfoMixin<Complete> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    restoreExceptions(F);
    removeMarks(F);
    FAM.invalidate(F, PreservedAnalyses::none());
    // Polly reads the bounds better as they are.
    countRangesToZero(F, FAM.getResult<LoopAnalysis>(F));
    return PreservedAnalyses::none();
  }
};

template <typename Pass> void addAfterInlining(PassBuilder &PB) {
  PB.registerCGSCCOptimizerLateEPCallback(
      [](CGSCCPassManager &Passes, OptimizationLevel) {
        Passes.addPass(createCGSCCToFunctionPassAdaptor(Pass()));
      });
}

} // namespace

void registerPreparation(PassBuilder &PB) {
  PB.registerPipelineEarlySimplificationEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel, ThinOrFullLTOPhase) {
        Passes.addPass(InlineHelpers());
      });
  addAfterInlining<Prepare>(PB);
}

void registerCompletion(PassBuilder &PB) { addAfterInlining<Complete>(PB); }

} // namespace polly_jit
