#include "polly/lockstep/Prepare.h"

#include "polly/extract/Opcodes.h"
#include "polly/extract/SmallLoops.h"
#include "polly/lockstep/Candidates.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace llvm;

namespace polly {

static bool isHint(const Instruction &I) {
  return isa<AssumeInst, NoAliasScopeDeclInst, LifetimeIntrinsic>(I);
}

/// Keeps the types of accesses. What else \p F says of itself, such as alias
/// scopes, may hold only within one iteration.
static void dropHints(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    I.dropDbgRecords();
    I.dropUnknownNonDebugMetadata({LLVMContext::MD_tbaa});
    I.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
    if (isHint(I))
      I.eraseFromParent();
  }
}

Closure outlineLoop(Builder &B, const Loop &L, Value *Extra) {
  return B.outline("fast", B.getInt1Ty(), {}, [&](ArrayRef<Value *>) {
    Function &F = *B.GetInsertBlock()->getParent();
    if (Extra)
      B.CreateFreeze(Extra);
    ValueToValueMapTy Copies;
    BasicBlock *Done = B.addBlock("done");
    Copies[L.getLoopPreheader()] = B.GetInsertBlock();
    Copies[L.getExitBlock()] = Done;
    SmallVector<BasicBlock *> Blocks;
    for (BasicBlock *Block : L.blocks())
      Copies[Block] =
          Blocks.emplace_back(CloneBasicBlock(Block, Copies, "", &F));
    remapInstructionsInBlocks(Blocks, Copies);
    B.CreateBr(cast<BasicBlock>(Copies[L.getHeader()]));
    B.SetInsertPoint(Done);
    B.CreateRet(B.getTrue());
    dropHints(F);
  });
}

static unsigned inlineCalls(Function &F) {
  SmallVector<CallBase *> Pending;
  for (Instruction &I : instructions(F))
    if (isa<CallBase>(I))
      Pending.push_back(cast<CallBase>(&I));
  unsigned Count = 0;
  while (!Pending.empty()) {
    CallBase *Call = Pending.pop_back_val();
    InlineFunctionInfo Info(nullptr, nullptr, nullptr, nullptr,
                            /*UpdateProfile=*/false);
    Count += inlinableCallee(*Call) &&
             InlineFunction(*Call, Info, /*MergeAttributes=*/true, nullptr,
                            /*InsertLifetime=*/false)
                 .isSuccess();
    append_range(Pending, Info.InlinedCallSites);
  }
  return Count;
}

/// The type that \p F stores most often, or null.
static Type *usualElement(Function &F) {
  MapVector<Type *, unsigned> Counts;
  for (Instruction &I : instructions(F))
    if (isa<StoreInst>(I) && getLoadStoreType(&I)->isFloatingPointTy())
      ++Counts[getLoadStoreType(&I)];
  return Counts.empty() ? nullptr : max_element(Counts, less_second())->first;
}

/// Spells out the short runs of stores that LLVM made into memset or memcpy.
static void expandSweeps(Function &F) {
  constexpr uint64_t MostElements = 128;
  Type *T = usualElement(F);
  if (!T)
    return;
  uint64_t Bytes = F.getDataLayout().getTypeAllocSize(T);
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Sweep = dyn_cast<MemIntrinsic>(&I);
    auto *Length = Sweep ? dyn_cast<ConstantInt>(Sweep->getLength()) : nullptr;
    auto *Copy = dyn_cast<MemTransferInst>(&I);
    auto *Fill = dyn_cast<MemSetInst>(&I);
    if (!Length || Sweep->isVolatile() || Length->uge(MostElements * Bytes) ||
        Length->getZExtValue() % Bytes != 0 || T->isX86_FP80Ty() ||
        !(Copy || (Fill && isa<Constant>(Fill->getValue()) &&
                   cast<Constant>(Fill->getValue())->isNullValue())))
      continue;
    IRBuilder<> B(Sweep);
    SmallVector<Value *> Elements(Length->getZExtValue() / Bytes,
                                  Constant::getNullValue(T));
    for (auto [Place, Element] : enumerate(Elements))
      if (Copy)
        Element = B.CreateAlignedLoad(
            T, B.CreateConstGEP1_64(T, Copy->getRawSource(), Place), Align(1));
    for (auto [Place, Element] : enumerate(Elements))
      B.CreateAlignedStore(Element,
                           B.CreateConstGEP1_64(T, Sweep->getRawDest(), Place),
                           Align(1));
    Sweep->eraseFromParent();
  }
}

/// Computes both sides of the branch of \p Fork before it, if they are cheap
/// and harmless, and selects the results.
static bool flattenBranch(BasicBlock &Fork, const TargetLibraryInfo &TLI) {
  constexpr size_t LongestArm = 24;
  auto *Branch = dyn_cast<BranchInst>(Fork.getTerminator());
  if (!Branch || Branch->isUnconditional())
    return false;
  auto IsHarmless = [&](const Instruction &I) {
    std::optional<Opcode> Code = opcodeOf(I, TLI);
    return (isa<LoadInst>(I) || (Code && infoOf(*Code).IsSpeculatable)) &&
           isSafeToSpeculativelyExecute(&I);
  };
  std::array<BasicBlock *, 2> Arms{&Fork, &Fork}, Joins{};
  for (unsigned Side : {0, 1}) {
    BasicBlock *Next = Joins[Side] = Branch->getSuccessor(Side);
    if (Next->getSinglePredecessor() && Next->getSingleSuccessor() &&
        Next->size() <= LongestArm && all_of(drop_end(*Next), IsHarmless))
      std::tie(Arms[Side], Joins[Side]) =
          std::pair(Next, Next->getSingleSuccessor());
  }
  if (Joins[0] != Joins[1] || Arms[0] == Arms[1])
    return false;
  for (BasicBlock *Arm : Arms)
    if (Arm != &Fork)
      hoistAllInstructionsInto(&Fork, Branch, Arm);
  IRBuilder<> B(Branch);
  for (PHINode &Phi : Joins[0]->phis()) {
    Value *Chosen = B.CreateSelect(Branch->getCondition(),
                                   Phi.getIncomingValueForBlock(Arms[0]),
                                   Phi.getIncomingValueForBlock(Arms[1]));
    for (BasicBlock *Arm : Arms)
      Phi.setIncomingValueForBlock(Arm, Chosen);
  }
  Branch->setCondition(B.getTrue());
  return true;
}

unsigned straighten(Function &F, FunctionAnalysisManager &FAM) {
  constexpr unsigned DeepestBranch = 4;
  auto Run = [&](auto Pass) { FAM.invalidate(F, Pass.run(F, FAM)); };
  unsigned Calls = inlineCalls(F);
  dropHints(F);
  if (Calls > 0)
    Run(SROAPass(SROAOptions::ModifyCFG));
  Run(LoopSimplifyPass());
  unrollTinyLoops(F, FAM);
  expandSweeps(F);
  const TargetLibraryInfo &TLI = FAM.getResult<TargetLibraryAnalysis>(F);
  bool HasChanged = true;
  for (unsigned Round = 0; HasChanged; ++Round) {
    FAM.invalidate(F, PreservedAnalyses::none());
    Run(SimplifyCFGPass());
    Run(EarlyCSEPass());
    HasChanged = false;
    for (BasicBlock &Block : F)
      HasChanged |= Round < DeepestBranch && flattenBranch(Block, TLI);
  }
  Run(LoopSimplifyPass());
  return Calls;
}

} // namespace polly
