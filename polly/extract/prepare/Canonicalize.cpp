#include "polly/ScopInfo.h"

#include "polly/extract/LLVMVersions.h"
#include "polly/extract/prepare/Accumulators.h"
#include "polly/extract/prepare/Screen.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/JumpThreading.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/Scalarizer.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace llvm;

namespace polly {

/// Whether \p Block merges paths only to part them again, as the use of an
/// iterator's optional value does.
static bool branchesOnPhi(const BasicBlock &Block) {
  const Instruction *End = Block.getTerminator();
  if (!isa<CondBrInst, SwitchInst>(End) || End->getNumSuccessors() < 2)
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
    return isa<BinaryOperator>(V) &&
           is_contained(cast<User>(V)->operand_values(), Phi);
  };
  return Phi && none_of(Phi->incoming_values(), IsCounter);
}

/// SimplifyCFG makes a switch even of `i == 0 || i == 7`. This undoes that.
static void expandSwitch(SwitchInst &Switch) {
  BasicBlock *From = Switch.getParent();
  IRBuilder<> B(&Switch);
  auto MoveEdge = [&](BasicBlock *To) {
    for (PHINode &Phi : To->phis())
      Phi.setIncomingBlock(Phi.getBasicBlockIndex(From), B.GetInsertBlock());
    return To;
  };
  for (const SwitchInst::CaseHandle &Case : Switch.cases()) {
    BasicBlock *Next =
        BasicBlock::Create(From->getContext(), "", From->getParent(),
                           B.GetInsertBlock()->getNextNode());
    Value *Matches = B.CreateICmpEQ(Switch.getCondition(), Case.getCaseValue());
    B.CreateCondBr(Matches, MoveEdge(Case.getCaseSuccessor()), Next);
    B.SetInsertPoint(Next);
  }
  B.CreateBr(MoveEdge(Switch.getDefaultDest()));
  Switch.eraseFromParent();
}

static void expandShortSwitches(Function &F, FunctionAnalysisManager &FAM) {
  constexpr unsigned MostCases = 4;
  SmallVector<SwitchInst *> Short;
  for (BasicBlock &Block : F)
    if (auto *Switch = dyn_cast<SwitchInst>(Block.getTerminator());
        Switch && Switch->getNumCases() <= MostCases &&
        !Switch->hasMetadata(LLVMContext::MD_loop) &&
        FAM.getResult<LoopAnalysis>(F).getLoopFor(&Block))
      Short.push_back(Switch);
  for (SwitchInst *Switch : Short)
    expandSwitch(*Switch);
  if (!Short.empty())
    FAM.invalidate(F, PreservedAnalyses::none());
}

static bool readsMemoryIn(const Loop &L, const Value *V, unsigned Steps = 5) {
  const auto *I = dyn_cast<Instruction>(V);
  return I && L.contains(I) && Steps > 0 &&
         (I->mayReadFromMemory() || any_of(I->operands(), [&](const Value *Op) {
            return readsMemoryIn(L, Op, Steps - 1);
          }));
}

/// SimplifyCFG merges a test of data with the test whether the loop behind it
/// is empty. The model needs the latter, without which the bound is garbage.
/// Returns whether it parted them.
static bool splitEntryTest(CondBrInst &Branch, const Loop &Around,
                           unsigned Steps = 3) {
  using namespace PatternMatch;
  Value *First = nullptr, *Second = nullptr;
  if (Branch.hasMetadata(LLVMContext::MD_loop) ||
      Branch.getSuccessor(0) == Branch.getSuccessor(1) ||
      !match(Branch.getCondition(),
             m_LogicalOp(m_Value(First), m_Value(Second))) ||
      !readsMemoryIn(Around, Branch.getCondition()))
    return false;
  // The successor that the first test alone cannot lead to.
  unsigned Late = match(Branch.getCondition(), m_LogicalAnd()) ? 0 : 1;
  BasicBlock *From = Branch.getParent(), *Early = Branch.getSuccessor(1 - Late);
  if (!Around.contains(Early) || Early == Around.getHeader())
    return false;
  BasicBlock *Rest = From->splitBasicBlock(&Branch);
  Branch.setCondition(Second);
  From->getTerminator()->eraseFromParent();
  auto *Opening = cast<CondBrInst>(IRBuilder<>(From).CreateCondBr(
      First, Late ? Early : Rest, Late ? Rest : Early));
  Opening->setDebugLoc(Branch.getDebugLoc());
  for (PHINode &Phi : Early->phis())
    Phi.addIncoming(Phi.getIncomingValueForBlock(Rest), From);
  if (Steps > 1)
    for (CondBrInst *Part : {Opening, &Branch})
      splitEntryTest(*Part, Around, Steps - 1);
  return true;
}

static void splitEntryTests(Function &F, FunctionAnalysisManager &FAM) {
  SmallSetVector<std::pair<CondBrInst *, const Loop *>, 8> Entries;
  const LoopInfo &LI = FAM.getResult<LoopAnalysis>(F);
  for (const Loop *L : LI.getLoopsInPreorder()) {
    BasicBlock *Before = L->getLoopPredecessor();
    while (Before && Before->getSingleSuccessor())
      Before = Before->getSinglePredecessor();
    if (Before && !L->isOutermost() &&
        LI.getLoopFor(Before) == L->getParentLoop())
      if (auto *Branch = dyn_cast<CondBrInst>(Before->getTerminator()))
        Entries.insert({Branch, L->getParentLoop()});
  }
  bool HasSplit = false;
  for (auto [Branch, Around] : Entries)
    HasSplit |= splitEntryTest(*Branch, *Around);
  if (HasSplit)
    FAM.invalidate(F, PreservedAnalyses::none());
}

/// Numba's iterators advance by `i = more ? i + 1 : i`, and then leave the loop
/// unless `more`. Inside the loop, that is `i + 1`. Returns whether it had any.
static bool resolveSelects(const Loop &L, DominatorTree &DT) {
  auto *Branch = dyn_cast<CondBrInst>(L.getHeader()->getTerminator());
  if (!Branch || !L.isLoopExiting(L.getHeader()))
    return false;
  bool Stays = L.contains(Branch->getSuccessor(0));
  BasicBlockEdge Inside(L.getHeader(), Branch->getSuccessor(Stays ? 0 : 1));
  using namespace PatternMatch;
  auto Test = m_Specific(Branch->getCondition());
  unsigned Replaced = 0;
  for (Instruction &I : *L.getHeader()) {
    Value *Known = nullptr, *Old = nullptr;
    if (match(&I, m_Select(Test, m_Value(), m_Value())))
      Known = I.getOperand(Stays ? 1 : 2);
    // What InstCombine makes of that.
    else if (Stays && match(&I, m_c_Add(m_Value(Old), m_ZExtOrSExt(Test))))
      Known = IRBuilder<>(&I).CreateAdd(
          Old,
          ConstantInt::getSigned(
              I.getType(),
              isa<SExtInst>(I.getOperand(I.getOperand(0) == Old)) ? -1 : 1));
    Replaced += Known ? replaceDominatedUsesWith(&I, Known, DT, Inside) : 0;
  }
  return Replaced > 0;
}

/// What only the body uses must not count for the header's last run, in which
/// it may well wrap around.
static void sinkIntoBody(const Loop &L, const DominatorTree &DT) {
  BasicBlock *Header = L.getHeader();
  auto Next = to_vector(make_filter_range(
      successors(Header), [&](BasicBlock *To) { return L.contains(To); }));
  if (!L.isLoopExiting(Header) || Next.size() != 1 ||
      !Next[0]->getSinglePredecessor() ||
      Next[0]->getFirstInsertionPt() != Next[0]->begin())
    return;
  for (Instruction &I : make_early_inc_range(reverse(*Header)))
    if (!isa<PHINode>(I) && !I.mayReadOrWriteMemory() &&
        isSafeToSpeculativelyExecute(&I) && all_of(I.uses(), [&](const Use &U) {
          return DT.dominates(BasicBlockEdge(Header, Next[0]), U);
        }))
      I.moveBefore(Next[0]->getFirstInsertionPt());
}

/// An unsigned index such as `4*k + 1` hides that its element lies next to that
/// of `4*k`. This moves the constant out, without `inbounds`, since the element
/// of `4*k` may not exist. Returns whether there was any.
static bool exposeFieldOffsets(Function &F) {
  using namespace PatternMatch;
  bool Found = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *GEP = dyn_cast<GetElementPtrInst>(&I);
    Value *Start = nullptr;
    const APInt *Field = nullptr;
    if (!GEP || GEP->getNumIndices() != 1 || !GEP->getType()->isPointerTy() ||
        !match(GEP->getOperand(1),
               m_ZExt(m_DisjointOr(m_Value(Start), m_APInt(Field)))))
      continue;
    IRBuilder<> B(GEP);
    Type *Element = GEP->getSourceElementType(),
         *Index = GEP->getOperand(1)->getType();
    Value *First = B.CreateGEP(Element, GEP->getPointerOperand(),
                               B.CreateZExt(Start, Index));
    GEP->replaceAllUsesWith(
        B.CreateGEP(Element, First, B.CreateZExt(B.getInt(*Field), Index)));
    GEP->eraseFromParent();
    Found = true;
  }
  return Found;
}

/// Whether \p F has vectors, but only those in which a calling convention
/// passes structures.
static bool hasOnlyPackedFields(const Function &F) {
  bool Found = false;
  for (const Instruction &I : instructions(F)) {
    Type *T = (isa<StoreInst, ExtractElementInst>(I) ? I.getOperand(0) : &I)
                  ->getType();
    // LLVM's pass cannot split what an invoke returns.
    if (T->isVectorTy() &&
        (!isPairOfFields(T) || I.isTerminator() ||
         any_of(I.operand_values(), IsaPred<InvokeInst, CallBrInst>)))
      return false;
    Found |= T->isVectorTy();
  }
  return Found;
}

/// The back end makes an instruction of a root that need not set errno.
static void useSquareRootIntrinsic(Function &F, const TargetLibraryInfo &TLI) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && !isa<IntrinsicInst>(Call) &&
        getIntrinsicForCallSite(*Call, &TLI) == Intrinsic::sqrt) {
      Call->replaceAllUsesWith(IRBuilder<>(Call).CreateUnaryIntrinsic(
          Intrinsic::sqrt, Call->getArgOperand(0), Call));
      Call->eraseFromParent();
    }
}

void canonicalize(Function &F, FunctionAnalysisManager &FAM) {
  // Not through a pass manager: the host's instrumentation must not see this.
  auto Run = [&](auto Pass) { FAM.invalidate(F, Pass.run(F, FAM)); };
  useSquareRootIntrinsic(F, FAM.getResult<TargetLibraryAnalysis>(F));
  Run(SROAPass(SROAOptions::ModifyCFG));
  Run(EarlyCSEPass());
  Run(SimplifyCFGPass());
  Run(InstSimplifyPass());
  Run(SROAPass(SROAOptions::ModifyCFG));
  if (hasOnlyPackedFields(F)) {
    Run(InstSimplifyPass());
    Run(ScalarizerPass({/*ScalarizeMinBits=*/0,
                        /*ScalarizeVariableInsertExtract=*/false,
                        /*ScalarizeLoadStore=*/true}));
  }
  // Threading copies code and turns loads into phis, so it needs a reason.
  if (any_of(F, branchesOnPhi)) {
    // It threads no exit that leads straight to the header of a loop.
    Run(LoopSimplifyPass());
    Run(JumpThreadingPass());
  }
  Run(InstCombinePass());
  Run(SimplifyCFGPass());
  bool HadSelects = false;
  for (const Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    HadSelects |= resolveSelects(*L, FAM.getResult<DominatorTreeAnalysis>(F));
  if (HadSelects)
    Run(InstCombinePass());
  if (exposeFieldOffsets(F))
    Run(EarlyCSEPass());
  expandShortSwitches(F, FAM);
  splitEntryTests(F, FAM);
  Run(LoopSimplifyPass());
  for (const Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    demoteAccumulators(*L, FAM.getResult<DominatorTreeAnalysis>(F));
    sinkIntoBody(*L, FAM.getResult<DominatorTreeAnalysis>(F));
  }
}

} // namespace polly
