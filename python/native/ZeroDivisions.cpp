#include "python/native/ZeroDivisions.h"

#include "polly/extract/prepare/Region.h"
#include "python/native/FreshArrays.h"
#include "python/native/Runtime.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace polly_jit {
namespace {

constexpr StringLiteral RaiseIf = "polly_jit.raise_if";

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
               !calls(I, Raise) && !calls(I, "free") &&
               !I.isLifetimeStartOrEnd())
        return nullptr;
  return Exception && isZeroDivision(Exception) ? Exception : nullptr;
}

Value *targetOf(Instruction &I) {
  auto *Sweep = dyn_cast<MemIntrinsic>(&I);
  return Sweep               ? Sweep->getDest()
         : isa<StoreInst>(I) ? I.getOperand(1)
                             : nullptr;
}

class Nest {
public:
  Nest(Loop &Top, const LoopInfo &LI, const DominatorTree &DT)
      : Top(Top), LI(LI), DT(DT) {}

  /// Whether it has such checks, and can safely go on after one has failed.
  bool plan(ScalarEvolution &SE, const TargetLibraryInfo &TLI) {
    for (BasicBlock *Block : Top.blocks())
      for (Instruction &I : *Block)
        if (Value *Target = targetOf(I)) {
          Written.insert(getUnderlyingObject(Target, 0));
          WritesIntegers |= isa<StoreInst>(I) &&
                            !I.getOperand(0)->getType()->isFloatingPointTy();
          // Data may be what keeps a store inside its array.
          if (!diesWithException(Target) ||
              !DT.dominates(Block, LI.getLoopFor(Block)->getLoopLatch()))
            Stores.push_back(&I);
        } else if (isOpaque(I, TLI)) {
          return false;
        }
    SmallVector<Loop::Edge> Edges;
    Top.getExitEdges(Edges);
    for (auto [From, To] : Edges)
      if (!isa<BranchInst>(From->getTerminator()))
        return false;
      else
        (isCheckOnData(From, To) ? Checks : Exits).emplace_back(From, To);
    // A loop over time may be meant to end by the exception.
    return !Checks.empty() && walksMemory(Top) &&
           none_of(Top.blocks(),
                   [&](BasicBlock *Block) {
                     return any_of(*Block, [&](Instruction &I) {
                       return mayGoAstray(I);
                     });
                   }) &&
           all_of(Top.getLoopsInPreorder(),
                  [&](Loop *L) { return endsInTime(*L, SE); });
  }

  /// Adds its flags to \p Cells.
  void rewrite(SmallVectorImpl<AllocaInst *> &Cells) {
    Function &F = *Top.getHeader()->getParent();
    IRBuilder<> B(&F.getEntryBlock().front());
    DenseMap<const Loop *, AllocaInst *> Flags;
    auto Note = [&](const Loop *L, Value *Fails) {
      B.CreateStore(B.CreateOr(B.CreateLoad(B.getInt1Ty(), Flags[L]), Fails),
                    Flags[L]);
    };
    auto HasFailed = [&](const BasicBlock *Block) {
      Value *Any = B.getFalse();
      for (Loop *L = LI.getLoopFor(Block); Top.contains(L);
           L = L->getParentLoop())
        Any = B.CreateOr(B.CreateLoad(B.getInt1Ty(), Flags[L]), Any);
      return Any;
    };
    SmallVector<Loop *, 4> Loops = Top.getLoopsInPreorder();
    for (Loop *L : Loops) {
      // A flag of its own keeps the iterations around a loop independent,
      // unless it has a store that waits for all earlier checks.
      if (L != &Top &&
          any_of(Stores, [&](Instruction *I) { return L->contains(I); })) {
        Flags.insert({L, Flags.lookup(L->getParentLoop())});
        continue;
      }
      B.SetInsertPointPastAllocas(&F);
      Flags[L] = Cells.emplace_back(B.CreateAlloca(B.getInt1Ty()));
      B.SetInsertPoint(L->getLoopPreheader()->getTerminator());
      B.CreateStore(B.getFalse(), Flags[L]);
    }
    for (Loop *L : drop_begin(Loops)) {
      SmallVector<BasicBlock *> Ends;
      L->getUniqueExitBlocks(Ends);
      for (BasicBlock *End : Ends)
        if (Top.contains(End)) {
          B.SetInsertPoint(End->getFirstInsertionPt());
          Note(LI.getLoopFor(End), B.CreateLoad(B.getInt1Ty(), Flags[L]));
        }
    }
    for (auto [From, To] : Checks) {
      auto *Branch = cast<BranchInst>(From->getTerminator());
      bool Leaves = Branch->getSuccessor(0) == To;
      B.SetInsertPoint(Branch);
      Value *Test = B.CreateFreeze(Branch->getCondition());
      Note(LI.getLoopFor(From), Leaves ? Test : B.CreateNot(Test));
      Branch->setCondition(B.getInt1(!Leaves));
    }
    for (auto [From, To] : Exits) {
      B.SetInsertPoint(
          SplitBlockPredecessors(To, From, ".check")->getTerminator());
      B.CreateCall(F.getParent()->getOrInsertFunction(
                       RaiseIf, B.getVoidTy(), B.getInt1Ty(), B.getPtrTy()),
                   {HasFailed(From), Exception});
    }
    for (Instruction *Store : Stores) {
      B.SetInsertPoint(Store);
      Guarded.emplace_back(Store, B.CreateNot(HasFailed(Store->getParent())));
    }
  }

  /// Each store that a caller could see, and when it may run.
  SmallVector<std::pair<Instruction *, Value *>> Guarded;

private:
  /// Whether \p Root depends inside the nest on an instruction that \p Matches.
  bool dependsOn(Value *Root, function_ref<bool(Instruction &)> Matches) const {
    SmallSetVector<Value *, 32> Seen;
    Seen.insert(Root);
    for (size_t Place = 0; Place < Seen.size(); ++Place) {
      auto *I = dyn_cast<Instruction>(Seen[Place]);
      if (!I || !Top.contains(I))
        continue;
      if (Matches(*I))
        return true;
      Seen.insert_range(I->operand_values());
      if (auto *Phi = dyn_cast<PHINode>(I);
          Phi && !LI.isLoopHeader(I->getParent()))
        for (BasicBlock *From : Phi->blocks())
          for (auto *Node = DT.getNode(From);
               Node != DT.getNode(I->getParent())->getIDom()->getIDom();
               Node = Node->getIDom())
            Seen.insert(Node->getBlock()->getTerminator());
    }
    return false;
  }

  /// Whether a failed check may change \p V.
  bool isTainted(Value *V) const {
    return dependsOn(V, [&](Instruction &I) {
      return I.getType()->isFloatingPointTy() ||
             (isa<LoadInst>(I) &&
              (WritesIntegers ||
               Written.contains(getUnderlyingObject(I.getOperand(0), 0))));
    });
  }

  bool mayGoAstray(Instruction &I) const {
    if (Value *Address = getLoadStorePointerOperand(&I))
      return isTainted(Address);
    return (isa<MemIntrinsic>(I) || I.isIntDivRem()) && isTainted(&I);
  }

  bool walksMemory(const Loop &L) const {
    return any_of(L.blocks(), [&](BasicBlock *Block) {
      return any_of(*Block, [&](Instruction &Access) {
        Value *Address = getLoadStorePointerOperand(&Access);
        return Address && dependsOn(Address, [&](Instruction &I) {
                 return I.getParent() == L.getHeader() && isa<PHINode>(I) &&
                        I.getType()->isIntegerTy();
               });
      });
    });
  }

  /// A search for convergence must give up soon, since it may be fed a NaN.
  bool endsInTime(Loop &L, ScalarEvolution &SE) const {
    constexpr unsigned FewTrips = 4096;
    SmallVector<Loop::Edge> Edges;
    L.getExitEdges(Edges);
    erase_if(Edges,
             [](Loop::Edge Own) { return polly::isDeadEnd(Own.second); });
    size_t OnData = count_if(Edges, [&](Loop::Edge Own) {
      return isTainted(Own.first->getTerminator());
    });
    return L.isLoopSimplifyForm() && OnData < Edges.size() &&
           (OnData == 0 || walksMemory(L) ||
            SE.getSmallConstantMaxTripCount(&L) - 1 < FewTrips) &&
           all_of(
               Edges,
               [&](Loop::Edge Own) {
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
    if (!Own || (Exception && Own != Exception) ||
        (Load &&
         !Written.contains(getUnderlyingObject(Load->getOperand(0), 0))) ||
        !dependsOn(Test, [](Instruction &I) {
          return isa<LoadInst>(I) || I.getType()->isFloatingPointTy();
        }))
      return false;
    Exception = Own;
    return true;
  }

  Loop &Top;
  const LoopInfo &LI;
  const DominatorTree &DT;
  SmallVector<Loop::Edge> Checks, Exits;
  SmallVector<Instruction *> Stores;
  SmallPtrSet<const Value *, 8> Written;
  Value *Exception = nullptr;
  bool WritesIntegers = false;
};

} // namespace

bool deferZeroDivisions(Function &F, FunctionAnalysisManager &FAM) {
  const auto &LI = FAM.getResult<LoopAnalysis>(F);
  std::vector<Nest> Nests;
  for (SmallVector<Loop *> Pending(LI.begin(), LI.end()); !Pending.empty();) {
    Loop *L = Pending.pop_back_val();
    if (Nest Own(*L, LI, FAM.getResult<DominatorTreeAnalysis>(F));
        L->isLoopSimplifyForm() &&
        Own.plan(FAM.getResult<ScalarEvolutionAnalysis>(F),
                 FAM.getResult<TargetLibraryAnalysis>(F)))
      Nests.push_back(std::move(Own));
    else
      append_range(Pending, L->getSubLoops());
  }
  SmallVector<AllocaInst *> Cells;
  for (Nest &Own : Nests)
    Own.rewrite(Cells);
  for (const Nest &Own : Nests)
    for (auto [Store, Runs] : Own.Guarded)
      Store->moveBefore(
          SplitBlockAndInsertIfThen(Runs, Store, /*Unreachable=*/false)
              ->getIterator());
  if (Nests.empty())
    return false;
  DominatorTree DT(F);
  PromoteMemToReg(Cells, DT);
  return true;
}

void raiseZeroDivisions(Function &F) {
  for (Instruction *Call : to_vector(make_filter_range(
           make_pointer_range(instructions(F)),
           [](Instruction *I) { return calls(*I, RaiseIf); }))) {
    Instruction *End = SplitBlockAndInsertIfThen(
        Call->getOperand(0), Call, /*Unreachable=*/true,
        MDBuilder(F.getContext()).createUnlikelyBranchWeights());
    IRBuilder<> B(End);
    B.CreateStore(Call->getOperand(1), F.getArg(1));
    B.CreateRet(B.getInt32(1));
    End->eraseFromParent();
    Call->eraseFromParent();
  }
}

} // namespace polly_jit
