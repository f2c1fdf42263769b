#include "polly/lockstep/Nest.h"

#include "polly/extract/Opcodes.h"
#include "polly/extract/Screen.h"
#include "polly/lockstep/Addresses.h"
#include "polly/lockstep/Forwarding.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace polly::lockstep {

Instruction *incrementOf(const PHINode &Phi, const Loop &L) {
  auto *Next =
      dyn_cast<Instruction>(Phi.getIncomingValueForBlock(L.getLoopLatch()));
  return Next &&
                 is_contained(
                     {Instruction::Add + 0U, Instruction::GetElementPtr + 0U},
                     Next->getOpcode()) &&
                 Next->getOperand(0) == &Phi
             ? Next
             : nullptr;
}

void Nest::spreadVarying(SmallVector<const Value *> Sources) {
  while (!Sources.empty())
    if (const Value *V = Sources.pop_back_val(); Varying.insert(V).second)
      append_range(Sources, V->users());
}

static Reason refusal(const Instruction *At, const char *Why) {
  return reasonAt(At, ReasonKind::Unprofitable, Why);
}

static bool isLaneType(const Type *T) {
  return T->isFloatTy() || T->isDoubleTy() ||
         (T->isIntegerTy() &&
          is_contained({1U, 8U, 16U, 32U, 64U}, T->getIntegerBitWidth()));
}

static std::optional<Reason> checkInstructions(const Nest &N) {
  for (const BasicBlock *Block : N.Blocks) {
    for (const Instruction &I : *Block) {
      Role Own = roleOf(I, *N.TLI);
      bool IsRoot = opcodeOf(I, *N.TLI) == Opcode::ErrnoSquareRoot;
      if ((Own != Role::Pure && Own != Role::Access && !IsRoot) ||
          any_of(I.users(), [&](const User *U) { return !N.defines(U); }))
        return refusal(&I, "an instruction must run in order");
      if (I.mayWriteToMemory() && Block == N.L->getExitingBlock() &&
          Block != N.L->getLoopLatch())
        return refusal(&I, "its last iteration stops halfway");
    }
  }
  for (const PHINode &Phi : N.L->getHeader()->phis())
    if (const Instruction *Next = incrementOf(Phi, *N.L);
        !Next || any_of(drop_begin(Next->operand_values()),
                        [&](const Value *V) { return N.defines(V); }))
      return refusal(&Phi, "each iteration needs a value of the one before");
  return std::nullopt;
}

/// Keeps the order of \p All, except that each loop's blocks come together.
static void appendBlocks(const Loop &L, const std::vector<BasicBlock *> &All,
                         Nest &N) {
  for (BasicBlock *Block : All) {
    const Loop *Own = N.LI->getLoopFor(Block);
    if (Own == &L)
      N.Blocks.push_back(Block);
    else if (Own->getParentLoop() == &L && Own->getHeader() == Block)
      appendBlocks(*Own, All, N);
  }
}

static void findSkeleton(Nest &N) {
  SmallVector<const Value *> Pending;
  for (const BasicBlock *Block : N.Blocks) {
    append_range(Pending, Block->getTerminator()->operand_values());
    for (const Instruction &I : *Block)
      if (const Value *Pointer = getLoadStorePointerOperand(&I))
        Pending.push_back(Pointer);
  }
  while (!Pending.empty())
    if (const Value *V = Pending.pop_back_val();
        N.defines(V) && N.Skeleton.insert(V).second)
      append_range(Pending, cast<User>(V)->operand_values());
}

static void findInvariants(Nest &N) {
  std::map<std::vector<const Value *>, SmallVector<Instruction *, 2>>
      ByOperands;
  for (BasicBlock *Block : N.Blocks) {
    for (Instruction &I : *Block) {
      if (!N.Skeleton.contains(&I) || isa<PHINode, FreezeInst>(I))
        continue;
      std::vector<const Value *> Operands;
      for (const Value *V : I.operand_values())
        Operands.push_back(N.defines(V) ? N.Invariants.lookup(V) : V);
      if (is_contained(Operands, nullptr))
        continue;
      auto &Known = ByOperands[Operands];
      auto *Same = find_if(Known, [&](const Instruction *Other) {
        return I.isSameOperationAs(Other) &&
               I.getRawSubclassOptionalData() ==
                   Other->getRawSubclassOptionalData();
      });
      N.Invariants[&I] = Same == Known.end() ? Known.emplace_back(&I) : *Same;
    }
  }
}

/// The guard runs the skeleton without the stores, so none may change it.
static std::optional<Reason> checkSkeleton(const Nest &N, AAResults &AA,
                                           AreDistinct Distinct) {
  constexpr size_t MostPairs = 20000;
  // One access stands for all with its object and its type.
  using Key = std::pair<const Value *, MDNode *>;
  MapVector<Key, const Instruction *> Loads, Stores;
  for (const BasicBlock *Block : N.Blocks) {
    for (const Instruction &I : *Block) {
      bool IsNeeded = N.Skeleton.contains(&I);
      if (IsNeeded && (I.mayWriteToMemory() ||
                       (isa<LoadInst>(I) && N.Varying.contains(&I))))
        return refusal(&I, "data decides a branch or an address");
      if (isa<StoreInst>(I) || (IsNeeded && isa<LoadInst>(I))) {
        const Value *Object =
            getUnderlyingObject(getLoadStorePointerOperand(&I));
        const Value *First = N.Invariants.lookup(Object);
        (IsNeeded ? Loads : Stores)
            .try_emplace(Key(First ? First : Object,
                             I.getMetadata(LLVMContext::MD_tbaa)),
                         &I);
      }
    }
    if (const Instruction *End = Block->getTerminator();
        N.Varying.contains(End) && End != N.exitBranch())
      return refusal(End, "its iterations take different branches");
  }
  if (Loads.size() * Stores.size() > MostPairs)
    return refusal(nullptr, "it has too many arrays");
  auto Anywhere = [](const Key &Own) {
    AAMDNodes Tags;
    Tags.TBAA = Own.second;
    return MemoryLocation::getBeforeOrAfter(Own.first, Tags);
  };
  for (const auto &[Read, Load] : Loads)
    for (const Key &Written : make_first_range(Stores))
      if (!AA.isNoAlias(Anywhere(Read), Anywhere(Written)) &&
          !Distinct(Read.first, Written.first))
        return refusal(Load, "a store may change a size or a pointer");
  return std::nullopt;
}

/// Whether \p V follows from the counters of the loop and from invariants.
static bool isCountable(const Nest &N, const Value *V, unsigned Steps = 5) {
  if (!N.defines(V) || N.Invariants.contains(V))
    return true;
  const auto *I = cast<Instruction>(V);
  if (isa<PHINode>(I))
    return I->getParent() == N.L->getHeader();
  return Steps > 0 && !isa<LoadInst, FreezeInst>(I) &&
         all_of(I->operand_values(), [&](const Value *Operand) {
           return isCountable(N, Operand, Steps - 1);
         });
}

static std::optional<Reason> findWideValues(Nest &N) {
  SmallVector<const Value *> Pending;
  bool SetsErrno = false, MayTouchErrno = false;
  for (const BasicBlock *Block : N.Blocks) {
    for (const Instruction &I : *Block) {
      if (const Value *Pointer = getLoadStorePointerOperand(&I)) {
        Type *T = getLoadStoreType(&I);
        MayTouchErrno |=
            T->isIntegerTy() && !T->isIntegerTy(64) &&
            !isa<AllocaInst, GlobalVariable>(getUnderlyingObject(Pointer));
      } else {
        SetsErrno |= I.mayWriteToMemory();
      }
      if (I.mayWriteToMemory())
        Pending.push_back(&I);
    }
  }
  if (SetsErrno && MayTouchErrno)
    return refusal(nullptr, "it may look at errno");
  while (!Pending.empty()) {
    const Value *V = Pending.pop_back_val();
    if (!N.Varying.contains(V) || !N.Wide.insert(V).second)
      continue;
    const auto *I = cast<Instruction>(V);
    bool IsAccess = isa<LoadInst, StoreInst>(I);
    Type *T = IsAccess ? getLoadStoreType(I) : I->getType();
    if (!isLaneType(T) || (IsAccess && T->isIntegerTy(1)) ||
        isPartOfComplexProduct(*I))
      return refusal(I, "a value cannot be a lane of a vector");
    if (isa<StoreInst>(I))
      Pending.push_back(I->getOperand(0));
    else if (!IsAccess)
      for (const Value *Operand : I->operand_values()) {
        if (!isLaneType(Operand->getType()) && !isa<Function>(Operand))
          return refusal(I, "a value cannot be a lane of a vector");
        Pending.push_back(Operand);
      }
  }
  return std::nullopt;
}

Result<Nest> analyse(Function &F, FunctionAnalysisManager &FAM,
                     AreDistinct Distinct) {
  Nest N;
  LoopInfo &LI = FAM.getResult<LoopAnalysis>(F);
  N.LI = &LI;
  N.TLI = &FAM.getResult<TargetLibraryAnalysis>(F);
  N.L = LI.getTopLevelLoops().size() == 1 ? *LI.begin() : nullptr;
  const BasicBlock *Exiting = N.L ? N.L->getExitingBlock() : nullptr;
  if (!Exiting || !isa<BranchInst>(Exiting->getTerminator()) ||
      (Exiting != N.L->getHeader() && Exiting != N.L->getLoopLatch()) ||
      !all_of(LI.getLoopsInPreorder(),
              [](const Loop *L) { return L->isLoopSimplifyForm(); }) ||
      any_of(instructions(F), [&](const Instruction &I) {
        return I.mayWriteToMemory() && !N.defines(&I);
      }))
    return refusal(nullptr, "it has no single exit");
  LoopBlocksRPO Order(N.L);
  Order.perform(&LI);
  if (containsIrreducibleCFG<const BasicBlock *>(Order, LI))
    return refusal(nullptr, "a loop has several entries");
  appendBlocks(*N.L, {Order.begin(), Order.end()}, N);
  if (std::optional<Reason> Why = checkInstructions(N))
    return *Why;

  findSkeleton(N);
  findInvariants(N);
  N.spreadVarying(to_vector_of<const Value *>(
      make_pointer_range(N.L->getHeader()->phis())));
  if (!isCountable(N, N.exitBranch()->getCondition()))
    return refusal(N.exitBranch(), "data decides when it ends");
  // The module's GlobalsAA does not know that F's arguments may point into
  // static variables.
  AAResults AA(*N.TLI);
  AA.addAAResult(FAM.getResult<BasicAA>(F));
  AA.addAAResult(FAM.getResult<TypeBasedAA>(F));
  if (std::optional<Reason> Why = checkSkeleton(N, AA, Distinct))
    return *Why;
  if (const Instruction *Irregular = placeAccesses(N))
    return refusal(
        Irregular,
        "they may share elements, or are not evenly spaced in an array");
  for (const auto &[Access, Where] : N.Places)
    if (N.Streams[Where.Stream].isScratch())
      N.spreadVarying({Access});
  forwardAccesses(N);
  if (std::optional<Reason> Why = findWideValues(N))
    return *Why;
  return N;
}

} // namespace polly::lockstep
