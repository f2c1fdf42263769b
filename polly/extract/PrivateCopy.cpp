#include "polly/extract/PrivateCopy.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/JumpThreading.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Analysis/CFG.h"

using namespace llvm;

namespace polly {

/// The copy shares the original's debug information, so that its blocks can
/// move back as they are.
static Function *cloneBody(Function &F) {
  Function *Copy = Function::Create(F.getFunctionType(), Function::ExternalLinkage,
                                    F.getAddressSpace(), F.getName() + ".polly", F.getParent());
  Copy->setAttributes(F.getAttributes());
  Copy->setCallingConv(F.getCallingConv());
  if (F.hasPersonalityFn())
    Copy->setPersonalityFn(F.getPersonalityFn());
  Copy->setSubprogram(F.getSubprogram());
  ValueToValueMapTy Copies;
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

/// Whether \p Block merges paths only to part them again, as the use of an
/// iterator's optional value does.
static bool branchesOnPhi(const BasicBlock &Block) {
  const Instruction *End = Block.getTerminator();
  if (!isa<BranchInst, SwitchInst>(End) || End->getNumSuccessors() < 2)
    return false;
  const Value *Test = End->getOperand(0);
  while (isa<CastInst, ICmpInst, ExtractValueInst, BinaryOperator>(Test)) {
    const auto *I = cast<Instruction>(Test);
    if (I->getNumOperands() > 1 && !isa<Constant>(I->getOperand(1)))
      return false;
    Test = I->getOperand(0);
  }
  const auto *Phi = dyn_cast<PHINode>(Test);
  // A counter depends on itself.
  auto IsCounter = [&](const Value *V) {
    return isa<BinaryOperator>(V) && is_contained(cast<User>(V)->operand_values(), Phi);
  };
  return Phi && none_of(Phi->incoming_values(), IsCounter);
}

/// Keeps InstCombine from merging the last store of a loop with one before it,
/// which would turn a sum in memory into a phi.
static SmallVector<WeakVH> fenceBackEdges(Function &F) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  SmallVector<WeakVH> Fences;
  for (auto [Latch, Header] : BackEdges)
    if (isa<BranchInst>(Latch->getTerminator()))
      Fences.push_back(IRBuilder<>(const_cast<Instruction *>(Latch->getTerminator()))
                           .CreateIntrinsic(Intrinsic::sideeffect, {}));
  return Fences;
}

PrivateCopy::PrivateCopy(Function &Original, FunctionAnalysisManager &FAM)
    : Original(Original), FAM(FAM), Copy(cloneBody(Original)) {
  // Not through a pass manager: the host's instrumentation must not see this.
  auto Run = [&](auto Pass) { FAM.invalidate(*Copy, Pass.run(*Copy, FAM)); };
  Run(SROAPass(SROAOptions::ModifyCFG));
  Run(EarlyCSEPass());
  Run(SimplifyCFGPass());
  Run(InstSimplifyPass());
  Run(SROAPass(SROAOptions::ModifyCFG));
  // Threading copies code and turns loads into phis, so it needs a reason.
  if (any_of(*Copy, branchesOnPhi))
    Run(JumpThreadingPass());
  SmallVector<WeakVH> Fences = fenceBackEdges(*Copy);
  Run(InstCombinePass());
  for (Value *Fence : Fences)
    if (Fence)
      cast<Instruction>(Fence)->eraseFromParent();
  invalidate();
  Run(SimplifyCFGPass());
  Run(LoopSimplifyPass());
}

PrivateCopy::~PrivateCopy() {
  FAM.clear(*Copy, Copy->getName());
  Module &M = *Copy->getParent();
  auto Added = std::next(Copy->getIterator());
  Copy->eraseFromParent();
  if (IsCommitted)
    return;
  for (Function &F : make_early_inc_range(make_range(Added, M.end())))
    if (F.isDeclaration() && F.use_empty())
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

void PrivateCopy::commit() {
  IsCommitted = true;
  FAM.clear(*Copy, Copy->getName());
  // The assumption cache survives invalidation, and would miss the new calls.
  if (auto *Assumptions = FAM.getCachedResult<AssumptionAnalysis>(Original))
    Assumptions->clear();
  for (BasicBlock &Block : Original)
    Block.dropAllReferences();
  Original.erase(Original.begin(), Original.end());
  Original.splice(Original.end(), Copy);
  for (auto [From, To] : zip(Copy->args(), Original.args()))
    From.replaceAllUsesWith(&To);
}

} // namespace polly
