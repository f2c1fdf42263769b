#include "python/native/FreshArrays.h"

#include "polly/extract/prepare/Region.h"
#include "python/native/Marks.h"
#include "python/native/Runtime.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/BuildLibCalls.h"

using namespace llvm;

namespace polly_jit {

static SmallVector<CallInst *> allocationsIn(Function &F) {
  SmallVector<CallInst *> Found;
  for (Instruction &I : instructions(F))
    if (calls(I, Allocate))
      Found.push_back(cast<CallInst>(&I));
  return Found;
}

static bool keepsLocal(const User *U) {
  const auto &I = *cast<Instruction>(U);
  return referencesTakenBy(I) != 0 || calls(I, DataOf) ||
         (isa<ICmpInst>(I) && isa<ConstantPointerNull>(I.getOperand(1)));
}

Instruction *ownerOf(const Value *Data) {
  const auto *Read = dyn_cast<Instruction>(Data);
  auto *Owner = Read && calls(*Read, DataOf)
                    ? dyn_cast<Instruction>(Read->getOperand(0))
                    : nullptr;
  return Owner && calls(*Owner, Allocate) ? Owner : nullptr;
}

bool diesWithException(const Value *Data) {
  const Instruction *Owner = ownerOf(Data);
  return Owner && all_of(Owner->users(), [&](const User *U) {
           // The first argument takes the function's result.
           return keepsLocal(U) ||
                  (isa<StoreInst>(U) && getUnderlyingObject(U->getOperand(1)) ==
                                            Owner->getFunction()->getArg(0));
         });
}

/// The calls that drop the last reference to \p Owner. Nothing if that depends
/// on the path.
static std::optional<SmallVector<Instruction *>> lastDrops(CallInst &Owner) {
  constexpr int Unknown = -1;
  DenseMap<BasicBlock *, int> OnEntry;
  SmallSetVector<Instruction *, 4> Found;
  SmallVector<std::pair<BasicBlock::iterator, int>> Pending{
      {std::next(Owner.getIterator()), 1}};
  while (!Pending.empty()) {
    auto [Start, Count] = Pending.pop_back_val();
    BasicBlock *Block = Start->getParent();
    for (Instruction &I : make_range(Start, Block->end())) {
      if (referencesTakenBy(I) == 0 || I.getOperand(0) != &Owner)
        continue;
      if (Count <= 0)
        return std::nullopt;
      Count += referencesTakenBy(I);
      if (Count == 0)
        Found.insert(&I);
    }
    for (BasicBlock *Next : successors(Block)) {
      // The next run of the allocation starts anew.
      if (Next == Owner.getParent())
        continue;
      auto [Known, IsNew] = OnEntry.try_emplace(Next, Count);
      if (IsNew || (Known->second != Count &&
                    std::exchange(Known->second, Unknown) != Unknown))
        Pending.emplace_back(Next->begin(), Known->second);
    }
  }
  return SmallVector<Instruction *>(Found.getArrayRef());
}

bool localizeArrays(Function &F) {
  Module &M = *F.getParent();
  TargetLibraryInfoImpl Library(M.getTargetTriple());
  TargetLibraryInfo TLI(Library);
  bool Changed = false;
  for (CallInst *Owner : allocationsIn(F)) {
    auto Drops =
        all_of(Owner->users(), keepsLocal) ? lastDrops(*Owner) : std::nullopt;
    if (!Drops)
      continue;
    IRBuilder<> B(Owner);
    Value *Data = emitMalloc(Owner->getOperand(0), B, M.getDataLayout(), &TLI);
    FunctionCallee Free =
        M.getOrInsertFunction("free", B.getVoidTy(), B.getPtrTy());
    inferNonMandatoryLibFuncAttrs(&M, "free", TLI);
    for (Instruction *Last : *Drops)
      IRBuilder<>(Last).CreateCall(Free, Data);
    for (User *U : make_early_inc_range(Owner->users()))
      if (auto *Call = dyn_cast<CallInst>(U)) {
        if (calls(*Call, DataOf)) {
          Call->replaceAllUsesWith(Data);
          Data->takeName(Call);
        }
        Call->eraseFromParent();
      }
    Owner->replaceAllUsesWith(Data);
    Owner->eraseFromParent();
    Changed = true;
  }
  return Changed;
}

namespace {

class Hoister {
public:
  Hoister(CallInst &Owner, const TargetLibraryInfo &TLI)
      : Owner(Owner), Home(Owner.getParent()), TLI(TLI),
        DT(*Owner.getFunction()), LI(DT), Level(LI.getLoopFor(Home)) {}

  void run() {
    BasicBlock *Top = nullptr;
    if (!isClear(make_range(Home->begin(), Owner.getIterator())))
      return;
    for (DomTreeNode *Node = DT.getNode(Home)->getIDom();
         Node && (!Level || Level->contains(Node->getBlock()));
         Node = Node->getIDom()) {
      BasicBlock *Block = Node->getBlock();
      if (LI.getLoopFor(Block) != Level)
        continue;
      if (!alwaysLeadsHome(Block) || !canMove(Owner.getOperand(0), Block))
        break;
      Top = HasPassedNest ? Block : nullptr;
    }
    if (Top)
      moveTo(Top);
  }

private:
  bool isClear(iterator_range<BasicBlock::iterator> Code) const {
    return none_of(Code, [&](const Instruction &I) {
      return isOpaque(I, TLI) && !calls(I, Allocate);
    });
  }

  /// Also lists the ways out that raise an exception.
  bool alwaysLeadsHome(BasicBlock *From) {
    Exits.clear();
    SmallSetVector<BasicBlock *, 32> Earlier;
    Earlier.insert(Home);
    for (size_t Place = 0; Place < Earlier.size(); ++Place)
      if (Earlier[Place] != From)
        Earlier.insert_range(predecessors(Earlier[Place]));
    SmallSetVector<BasicBlock *, 32> Seen;
    Seen.insert(From);
    for (size_t Place = 0; Place < Seen.size(); ++Place) {
      BasicBlock *Block = Seen[Place];
      if (!Earlier.contains(Block) || (Block != From && !isClear(*Block)))
        return false;
      HasPassedNest |= LI.getLoopFor(Block) != Level;
      for (BasicBlock *Next : successors(Block)) {
        if (polly::isDeadEnd(Next))
          Exits.insert({Block, Next});
        else if (Level &&
                 (Next == Level->getHeader() || !Level->contains(Next)))
          return false;
        else if (Next != Home)
          Seen.insert(Next);
      }
    }
    return true;
  }

  bool isAvailable(Value *V, BasicBlock *Top) const {
    return !isa<Instruction>(V) || DT.dominates(V, Top->getTerminator());
  }

  bool canMove(Value *V, BasicBlock *Top) {
    auto *I = dyn_cast<Instruction>(V);
    if (isAvailable(V, Top) || !Movable.insert({V, Top}).second)
      return true;
    return !isa<PHINode>(I) && !I->mayReadFromMemory() &&
           (isMark(*I) || isSafeToSpeculativelyExecute(I)) &&
           all_of(I->operand_values(),
                  [&](Value *Operand) { return canMove(Operand, Top); });
  }

  void move(Value *V, BasicBlock *Top) {
    if (isAvailable(V, Top))
      return;
    auto *I = cast<Instruction>(V);
    for (Value *Operand : I->operand_values())
      move(Operand, Top);
    I->moveBefore(Top->getTerminator()->getIterator());
    I->dropPoisonGeneratingAnnotations();
  }

  /// The checks of the size and of the result stay where they are.
  void moveTo(BasicBlock *Top) {
    move(&Owner, Top);
    // Numba's allocator adds its header to a size that is not checked yet.
    IRBuilder<> Sizing(&Owner);
    Owner.setOperand(0, Sizing.CreateBinaryIntrinsic(
                            Intrinsic::smax,
                            Sizing.CreateFreeze(Owner.getOperand(0)),
                            Sizing.getInt64(0)));
    Module &M = *Top->getModule();
    IRBuilder<> B(Top->getTerminator());
    Value *Exists = B.CreateIsNotNull(&Owner);
    alwaysLeadsHome(Top);
    for (auto [From, To] : Exits)
      IRBuilder<>(SplitBlockPredecessors(To, From, ".drop")->getTerminator())
          .CreateCall(M.getOrInsertFunction(Drop, B.getVoidTy(), B.getPtrTy()),
                      &Owner);
    for (User *U : to_vector(Owner.users())) {
      auto *Read = cast<Instruction>(U);
      if (!calls(*Read, DataOf))
        continue;
      Instruction *Rest = cast<Instruction>(Exists)->getNextNode();
      BasicBlock *Fork = Rest->getParent();
      Read->moveBefore(
          SplitBlockAndInsertIfThen(Exists, Rest, /*Unreachable=*/false)
              ->getIterator());
      PHINode *Data = IRBuilder<>(Rest).CreatePHI(B.getPtrTy(), 2);
      Read->replaceAllUsesWith(Data);
      Data->takeName(Read);
      Data->addIncoming(Read, Read->getParent());
      Data->addIncoming(ConstantPointerNull::get(B.getPtrTy()), Fork);
    }
  }

  CallInst &Owner;
  BasicBlock *Home;
  const TargetLibraryInfo &TLI;
  DominatorTree DT;
  LoopInfo LI;
  const Loop *Level;
  bool HasPassedNest = false;
  SmallSetVector<std::pair<BasicBlock *, BasicBlock *>, 8> Exits;
  DenseSet<std::pair<Value *, BasicBlock *>> Movable;
};

} // namespace

void hoistAllocations(Function &F, const TargetLibraryInfo &TLI) {
  constexpr size_t Most = 16;
  SmallVector<CallInst *> All = allocationsIn(F);
  for (CallInst *Owner : ArrayRef(All).take_front(Most))
    Hoister(*Owner, TLI).run();
}

} // namespace polly_jit
