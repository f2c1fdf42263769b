#include "python/native/ZeroDivisions.h"

#include "polly/extract/LLVMVersions.h"
#include "polly/extract/prepare/Region.h"
#include "python/native/FreshArrays.h"
#include "python/native/Marks.h"
#include "python/native/Runtime.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace polly_jit {
namespace {

/// An exception is a table whose first entry points at its pickle.
bool isZeroDivision(Value *Exception) {
  auto *Table = dyn_cast<GlobalVariable>(Exception);
  Constant *Pickle = Table && Table->hasInitializer()
                         ? Table->getInitializer()->getAggregateElement(0U)
                         : nullptr;
  StringRef Bytes;
  // With its length in front, which excludes the integers' message.
  return Pickle && getConstantStringInfo(Pickle, Bytes, /*TrimAtNul=*/false) &&
         Bytes.contains("\x10"
                        "division by zero");
}

/// The exception, if the dead end \p To does nothing but raise that one.
Value *zeroDivisionOn(BasicBlock *From, BasicBlock *To) {
  Value *Exception = nullptr;
  for (; To; From = std::exchange(To, To->getSingleSuccessor()))
    for (Instruction &I : *To)
      if (isa<StoreInst>(I) && I.getOperand(1) == I.getFunction()->getArg(1))
        Exception = I.getOperand(0)->DoPHITranslation(To, From);
      else if (I.mayWriteToMemory() && referencesTakenBy(I) == 0 &&
               !calls(I, Raise) && !I.isLifetimeStartOrEnd())
        return nullptr;
  return Exception && isZeroDivision(Exception) ? Exception : nullptr;
}

Value *baseOf(Value *Pointer) {
  while (auto *Step = dyn_cast<GEPOperator>(Pointer))
    Pointer = Step->getPointerOperand();
  return Pointer;
}

/// The numbers whose product is the size of \p Array. None if it is not known.
SmallVector<Value *, 2> sizeOf(Value *Array) {
  // An array is passed as its fields. The count and the size of its items are
  // in front of its data.
  if (auto *Data = dyn_cast<Argument>(Array);
      Data && Data->getName().ends_with(".dense"))
    return {Data->getParent()->getArg(Data->getArgNo() - 2),
            Data->getParent()->getArg(Data->getArgNo() - 1)};
  if (Instruction *Owner = ownerOf(Array))
    return {Owner->getOperand(0)};
  return {};
}

/// The addresses that \p I reads or writes from, of which the first is written.
SmallVector<Value *, 2> addressesOf(Instruction &I) {
  if (auto *Copy = dyn_cast<MemTransferInst>(&I))
    return {Copy->getRawDest(), Copy->getRawSource()};
  if (auto *Fill = dyn_cast<MemSetInst>(&I))
    return {Fill->getRawDest()};
  if (Value *Address = getLoadStorePointerOperand(&I))
    return {Address};
  return {};
}

class Nest {
public:
  Nest(Loop &Top, const LoopInfo &LI) : Top(Top), LI(LI) {}

  /// Whether it has such checks, and could go on after one has failed.
  bool plan(ScalarEvolution &SE, const TargetLibraryInfo &TLI) {
    for (BasicBlock *Block : Top.blocks())
      for (Instruction &I : *Block)
        if (!add(I, TLI))
          return false;
    SmallVector<Loop::Edge> Edges;
    Top.getExitEdges(Edges);
    for (auto [From, To] : Edges)
      (isCheckOnData(From, To) ? Checks : Exits).emplace_back(From, To);
    return !Checks.empty() && all_of(Top.getLoopsInPreorder(), [&](Loop *L) {
      return endsInTime(*L, SE);
    });
  }

  /// Adds its flags to \p Cells. It splits no block, so the loops stay known.
  void addConditions(SmallVectorImpl<AllocaInst *> &Cells) {
    IRBuilder<> B(Top.getHeader()->getContext());
    addFlags(B, Cells);
    auto FailedBefore = [&](Instruction *I) {
      B.SetInsertPoint(I);
      return hasFailed(B, I->getParent());
    };
    for (auto [From, To] : Checks) {
      auto *Branch = cast<polly::CondBrInst>(From->getTerminator());
      bool Leaves = Branch->getSuccessor(0) == To;
      B.SetInsertPoint(Branch);
      Value *Test = B.CreateFreeze(Branch->getCondition());
      Test = Leaves ? Test : B.CreateNot(Test);
      setFlag(B, LI.getLoopFor(From), Test);
      Test = B.CreateLogicalAnd(B.CreateNot(inModel(B)), Test);
      Branch->setCondition(Leaves ? Test : B.CreateNot(Test));
    }
    // A fast version may hand a flag to the original loops around it.
    for (Instruction *Access : Accesses) {
      Value *Failed = FailedBefore(Access);
      if (is_contained(Visible, Access))
        Guards.emplace_back(Access, B.CreateNot(Failed));
      Raises.emplace_back(Access,
                          B.CreateLogicalAnd(B.CreateNot(inModel(B)), Failed));
      Raises.emplace_back(
          Access, B.CreateLogicalAnd(inModel(B), isOutside(B, *Access)));
    }
    for (auto [From, To] : Exits) {
      Instruction *At = From->getTerminator();
      Value *Failed = FailedBefore(At);
      if (polly::isDeadEnd(To))
        Raises.emplace_back(
            At, B.CreateLogicalAnd(B.CreateNot(inModel(B)), Failed));
      else
        Ends.emplace_back(Loop::Edge(From, To), Failed);
    }
  }

  void addBranches() {
    for (auto [Edge, Failed] : Ends)
      raiseIf(Failed, SplitBlockPredecessors(Edge.second, Edge.first, ".check")
                          ->getTerminator());
    for (auto [At, Fails] : Raises)
      raiseIf(Fails, At);
    for (auto [Store, Runs] : Guards)
      Store->moveBefore(
          SplitBlockAndInsertIfThen(Runs, Store, /*Unreachable=*/false)
              ->getIterator());
  }

private:
  bool add(Instruction &I, const TargetLibraryInfo &TLI) {
    SmallVector<Value *, 2> Addresses = addressesOf(I);
    if (Addresses.empty())
      // LLVM may have merged the check of an integer division with ours.
      return I.isIntDivRem() ? isSafeToSpeculativelyExecute(&I)
                             : !isa<SwitchInst>(I) &&
                                   (!isOpaque(I, TLI) || calls(I, Allocate));
    Accesses.push_back(&I);
    if (!isa<LoadInst>(I)) {
      Written.insert(baseOf(Addresses[0]));
      if (!diesWithException(baseOf(Addresses[0])))
        Visible.push_back(&I);
    }
    return none_of(Addresses,
                   [](Value *Own) { return sizeOf(baseOf(Own)).empty(); });
  }

  /// Whether \p Root is computed in the nest from an instruction that \p
  /// Matches, by way of those that \p Passes.
  bool dependsOn(Value *Root, function_ref<bool(Instruction &)> Matches,
                 function_ref<bool(Instruction &)> Passes = nullptr) const {
    SmallSetVector<Value *, 32> Seen;
    Seen.insert(Root);
    for (size_t Place = 0; Place < Seen.size(); ++Place) {
      auto *I = dyn_cast<Instruction>(Seen[Place]);
      if (I && Top.contains(I) && Matches(*I))
        return true;
      if (I && Top.contains(I) && (!Passes || Passes(*I)))
        Seen.insert_range(I->operand_values());
    }
    return false;
  }

  bool dependsOnData(Value *V) const {
    return dependsOn(V, [&](Instruction &I) {
      return isa<LoadInst>(I) || I.getType()->isFloatingPointTy() ||
             (isa<PHINode>(I) && I.getNumOperands() > 1 &&
              !LI.isLoopHeader(I.getParent()));
    });
  }

  /// Whether the size of an array limits its iterations.
  bool walksArray(const Loop &L) const {
    return any_of(Accesses, [&](Instruction *Access) {
      return L.contains(Access) &&
             dependsOn(
                 addressesOf(*Access)[0],
                 [&](Instruction &I) {
                   return isa<PHINode>(I) && I.getParent() == L.getHeader();
                 },
                 [](Instruction &I) {
                   return isa<GetElementPtrInst>(I) ||
                          is_contained({Instruction::Add, Instruction::Sub,
                                        Instruction::Mul, Instruction::Shl},
                                       I.getOpcode());
                 });
    });
  }

  /// A loop over time, or a search for convergence, may be meant to end by the
  /// exception.
  bool endsInTime(Loop &L, ScalarEvolution &SE) const {
    constexpr unsigned FewTrips = 4096;
    SmallVector<Loop::Edge> Ways;
    L.getExitEdges(Ways);
    erase_if(Ways, [](Loop::Edge Own) { return polly::isDeadEnd(Own.second); });
    const SCEV *Most =
        SE.getExitCount(&L, L.getHeader(), ScalarEvolution::SymbolicMaximum);
    return L.isLoopSimplifyForm() && !isa<SCEVCouldNotCompute>(Most) &&
           !SCEVExprContains(Most,
                             [&](const SCEV *Part) {
                               return isa<SCEVUnknown>(Part) &&
                                      dependsOnData(
                                          cast<SCEVUnknown>(Part)->getValue());
                             }) &&
           ((&L != &Top && Ways.size() == 1) || walksArray(L) ||
            SE.getUnsignedRangeMax(Most).ule(FewTrips)) &&
           all_of(Ways, [&](Loop::Edge Own) {
             return !Top.contains(Own.second) ||
                    LI.getLoopFor(Own.second) == L.getParentLoop();
           });
  }

  /// A guard rules out the other checks: those of sizes, and of the elements of
  /// an array that is only read.
  bool isCheckOnData(BasicBlock *From, BasicBlock *To) {
    Value *Test = From->getTerminator()->getOperand(0),
          *Own = polly::isDeadEnd(To) ? zeroDivisionOn(From, To) : nullptr;
    auto *Load = isa<FCmpInst>(Test)
                     ? dyn_cast<LoadInst>(cast<FCmpInst>(Test)->getOperand(0))
                     : nullptr;
    if (!Own || (Exception && Own != Exception) || !dependsOnData(Test) ||
        (Load && !Written.contains(baseOf(Load->getOperand(0)))))
      return false;
    Exception = Own;
    return true;
  }

  void addFlags(IRBuilder<> &B, SmallVectorImpl<AllocaInst *> &Cells) {
    for (Loop *L : Top.getLoopsInPreorder()) {
      // A flag of its own keeps the iterations around a loop independent,
      // unless it has a store that waits for all earlier checks.
      if (L != &Top &&
          any_of(Visible, [&](Instruction *I) { return L->contains(I); })) {
        Flags.insert({L, Flags.lookup(L->getParentLoop())});
        continue;
      }
      B.SetInsertPointPastAllocas(L->getHeader()->getParent());
      Flags[L] = Cells.emplace_back(B.CreateAlloca(B.getInt1Ty()));
      B.SetInsertPoint(L->getLoopPreheader()->getTerminator());
      B.CreateStore(B.getFalse(), Flags[L]);
      SmallVector<BasicBlock *> After;
      L->getUniqueExitBlocks(After);
      for (BasicBlock *Block : After)
        if (Top.contains(Block)) {
          B.SetInsertPoint(Block->getFirstInsertionPt());
          setFlag(B, L->getParentLoop(), B.CreateLoad(B.getInt1Ty(), Flags[L]));
        }
    }
  }

  void setFlag(IRBuilder<> &B, const Loop *L, Value *Fails) {
    B.CreateStore(B.CreateOr(B.CreateLoad(B.getInt1Ty(), Flags[L]), Fails),
                  Flags[L]);
  }

  Value *hasFailed(IRBuilder<> &B, const BasicBlock *Block) {
    Value *Any = B.getFalse();
    for (Loop *L = LI.getLoopFor(Block); Top.contains(L);
         L = L->getParentLoop())
      Any = B.CreateOr(B.CreateLoad(B.getInt1Ty(), Flags[L]), Any);
    return Any;
  }

  static Value *isOutside(IRBuilder<> &B, Instruction &Access) {
    const DataLayout &DL = Access.getDataLayout();
    Value *Any = B.getFalse(),
          *Bytes =
              isa<MemIntrinsic>(Access)
                  ? cast<MemIntrinsic>(Access).getLength()
                  : B.getInt64(DL.getTypeStoreSize(getLoadStoreType(&Access)));
    for (Value *Address : addressesOf(Access)) {
      Value *Offset = B.getInt64(0), *Size = B.getInt64(1);
      for (Value *Factor : sizeOf(baseOf(Address)))
        Size = B.CreateMul(Size, Factor);
      for (; auto *Step = dyn_cast<GEPOperator>(Address);
           Address = Step->getPointerOperand())
        Offset = B.CreateAdd(
            Offset, emitGEPOffset(&B, DL, Step, /*NoAssumptions=*/true));
      Any = B.CreateOr({Any, B.CreateIsNeg(Offset),
                        B.CreateICmpSGT(Offset, B.CreateSub(Size, Bytes))});
    }
    return Any;
  }

  void raiseIf(Value *Fails, Instruction *Before) const {
    IRBuilder<> B(
        SplitBlockAndInsertIfThen(Fails, Before, /*Unreachable=*/true));
    B.CreateStore(Exception, Before->getFunction()->getArg(1));
    B.CreateCall(Before->getModule()->getFunction(Raise), B.getInt32(1))
        ->addFnAttr(Attribute::NoMerge);
  }

  using Conditions = SmallVector<std::pair<Instruction *, Value *>>;
  Loop &Top;
  const LoopInfo &LI;
  SmallVector<Loop::Edge> Checks, Exits;
  /// The latter are the stores that a caller could see after an exception.
  SmallVector<Instruction *> Accesses, Visible;
  SmallPtrSet<const Value *, 8> Written;
  Value *Exception = nullptr;
  DenseMap<const Loop *, AllocaInst *> Flags;
  /// When to raise in front of an instruction, and when to run a store.
  Conditions Raises, Guards;
  /// The regular ways out, and whether a check has failed there.
  SmallVector<std::pair<Loop::Edge, Value *>> Ends;
};

} // namespace

bool deferZeroDivisions(Function &F, FunctionAnalysisManager &FAM) {
  const auto &LI = FAM.getResult<LoopAnalysis>(F);
  std::vector<Nest> Nests;
  for (SmallVector<Loop *> Pending(LI.begin(), LI.end()); !Pending.empty();) {
    Loop *L = Pending.pop_back_val();
    if (Nest Own(*L, LI); Own.plan(FAM.getResult<ScalarEvolutionAnalysis>(F),
                                   FAM.getResult<TargetLibraryAnalysis>(F)))
      Nests.push_back(std::move(Own));
    else
      append_range(Pending, L->getSubLoops());
  }
  if (Nests.empty())
    return false;
  SmallVector<AllocaInst *> Cells;
  for (Nest &Own : Nests)
    Own.addConditions(Cells);
  for (Nest &Own : Nests)
    Own.addBranches();
  DominatorTree DT(F);
  PromoteMemToReg(Cells, DT);
  return true;
}

} // namespace polly_jit
