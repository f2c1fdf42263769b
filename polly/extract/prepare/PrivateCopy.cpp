#include "polly/extract/prepare/PrivateCopy.h"

#include "polly/ScopInfo.h"
#include "polly/extract/MathCalls.h"
#include "polly/extract/prepare/ArrayAssignments.h"
#include "polly/extract/prepare/Callees.h"
#include "polly/extract/prepare/SmallLoops.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace polly {

Function *cloneBody(Function &F, ValueToValueMapTy &Copies) {
  Function *Copy = Function::Create(
      F.getFunctionType(), Function::ExternalLinkage, F.getAddressSpace(),
      F.getName() + ".polly", F.getParent());
  Copy->setAttributes(F.getAttributes());
  Copy->setCallingConv(F.getCallingConv());
  if (F.hasPersonalityFn())
    Copy->setPersonalityFn(F.getPersonalityFn());
  Copy->setSubprogram(F.getSubprogram());
  Copy->setMetadata(LLVMContext::MD_prof, F.getMetadata(LLVMContext::MD_prof));
  for (auto [From, To] : zip(F.args(), Copy->args())) {
    To.setName(From.getName());
    Copies[&From] = &To;
  }
  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock &Block : F) {
    Blocks.push_back(CloneBasicBlock(&Block, Copies, "", Copy, nullptr,
                                     /*MapAtoms=*/false));
    Copies[&Block] = Blocks.back();
  }
  remapInstructionsInBlocks(Blocks, Copies);
  return Copy;
}

PrivateCopy::PrivateCopy(Function &Original, FunctionAnalysisManager &FAM,
                         function_ref<void(ValueToValueMapTy &)> Edit)
    : Original(Original), FAM(FAM) {
  {
    ValueToValueMapTy Copies;
    Copy = cloneBody(Original, Copies);
    if (Edit)
      Edit(Copies);
  }
  canonicalize(*Copy, FAM);
}

PrivateCopy::~PrivateCopy() {
  FAM.clear(*Copy, Copy->getName());
  Module &M = *Copy->getParent();
  auto Added = std::next(Copy->getIterator());
  Copy->eraseFromParent();
  for (Function &F : make_early_inc_range(make_range(Added, M.end())))
    if (F.isDeclaration() && F.use_empty() &&
        (!IsCommitted || F.getName().starts_with("polly.")))
      F.eraseFromParent();
}

FunctionFacts PrivateCopy::facts() const {
  return {FAM.getResult<DominatorTreeAnalysis>(*Copy),
          FAM.getResult<LoopAnalysis>(*Copy), FAM.getResult<AAManager>(*Copy),
          FAM.getResult<AssumptionAnalysis>(*Copy),
          FAM.getResult<TargetLibraryAnalysis>(*Copy)};
}

void PrivateCopy::invalidate() {
  FAM.invalidate(*Copy, PreservedAnalyses::none());
}

void PrivateCopy::unrollSmallLoops(
    function_ref<bool(Loop *)> IsLarge,
    function_ref<bool(const Loop &)> IsHopeless) {
  if (polly::unrollSmallLoops(*Copy, FAM, IsLarge, IsHopeless))
    canonicalize(*Copy, FAM);
}

void PrivateCopy::inlineCallees() {
  auto Update = [&](bool HasChanged) {
    if (!HasChanged)
      return;
    invalidate();
    canonicalize(*Copy, FAM);
  };
  Update(expandArrayAssignments(facts().LI, facts().DT));
  Update(polly::inlineCallees(facts().LI, facts().TLI));
  Update(splitSinCos(facts().LI, facts().TLI));
}

void PrivateCopy::commit() {
  IsCommitted = true;
  joinSinCos(*Copy);
  FAM.clear(*Copy, Copy->getName());
  // The assumption cache survives invalidation, and would miss the new calls.
  if (auto *Assumptions = FAM.getCachedResult<AssumptionAnalysis>(Original))
    Assumptions->clear();
  // Inlining may have changed them.
  Original.setAttributes(Copy->getAttributes());
  if (Copy->hasPersonalityFn())
    Original.setPersonalityFn(Copy->getPersonalityFn());
  for (BasicBlock &Block : Original)
    Block.dropAllReferences();
  Original.erase(Original.begin(), Original.end());
  Original.splice(Original.end(), Copy);
  for (auto [From, To] : zip(Copy->args(), Original.args()))
    From.replaceAllUsesWith(&To);
}

} // namespace polly
