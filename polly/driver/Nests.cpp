#include "polly/driver/Nests.h"

#include "polly/extract/LLVMVersions.h"
#include "polly/extract/Markers.h"
#include "polly/extract/prepare/ArrayAssignments.h"
#include "polly/extract/prepare/Bypasses.h"
#include "polly/extract/prepare/Callees.h"
#include "polly/extract/prepare/LocalBuffers.h"
#include "polly/extract/prepare/PrivateCopy.h"
#include "polly/extract/prepare/Region.h"
#include "polly/extract/prepare/Screen.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polly {

constexpr unsigned MaxLoopsInRun = 8, MaxLoopsWithBuffers = 32,
                   MaxFunctionSize = 50000;

LoopRun outermostLoops(const LoopInfo &LI) { return LoopRun(reverse(LI)); }

unsigned sizeOf(const Loop &L) {
  unsigned Size = 0;
  for (const BasicBlock *Block : L.blocks())
    Size += Block->size();
  return Size;
}

bool isLarge(ArrayRef<Loop *> Run) {
  size_t Size = 0, Stores = 0;
  for (const Loop *L : Run) {
    if (any_of(L->getLoopsInPreorder(), [](const Loop *Inner) {
          return getBooleanLoopAttribute(Inner, InlinedProperty);
        }))
      return true;
    Size += sizeOf(*L);
    for (const BasicBlock *Block : L->blocks())
      Stores += count_if(*Block, IsaPred<StoreInst>);
  }
  return Size > LargeNest || Stores > MaxStatements;
}

bool isVersioned(const Loop *L) {
  return getBooleanLoopAttribute(L, VersionedProperty);
}

/// A module without a triple is for whatever runs it.
static bool isForProcessor(const Triple &Machine) {
  return Machine.isX86() || Machine.isAArch64() || Machine.isPPC() ||
         Machine.isRISCV() || Machine.isSystemZ() || Machine.isLoongArch() ||
         Machine.isMIPS() || Machine.isSPARC() || Machine.isWasm() ||
         Machine.getArch() == Triple::UnknownArch;
}

std::optional<Reason> obstacleIn(const Function &F) {
  if (F.hasFnAttribute(Attribute::StrictFP) || F.isPresplitCoroutine() ||
      F.hasGC() || any_of(F, [](const BasicBlock &Block) {
        return Block.hasAddressTaken();
      }))
    return Reason{ReasonKind::UnsupportedInstruction,
                  "its function is a coroutine, or uses strict floating "
                  "point, a garbage collector or computed jumps"};
  if (F.getDataLayout().getPointerSizeInBits() != 64 ||
      F.getDataLayout().getAllocaAddrSpace() != 0 ||
      !isForProcessor(F.getParent()->getTargetTriple()))
    return Reason{ReasonKind::UnsupportedType, "the target is no 64-bit CPU"};
  if (F.getInstructionCount() > MaxFunctionSize)
    return Reason{ReasonKind::LimitExceeded,
                  "its function has more than " +
                      std::to_string(MaxFunctionSize) + " instructions"};
  return std::nullopt;
}

/// Follows operands back from \p V, a few steps and within \p L, to the first
/// instruction that \p IsWanted.
static const Instruction *
findSource(const Value *V, const Loop &L,
           function_ref<bool(const Instruction &)> IsWanted,
           unsigned Steps = 5) {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || !L.contains(I) || IsWanted(*I))
    return I && L.contains(I) ? I : nullptr;
  if (Steps > 0 && isa<BinaryOperator, CastInst, GetElementPtrInst, PHINode,
                       IntrinsicInst, SelectInst>(I))
    for (const Value *Operand : make_range(
             I->op_begin(), I->op_begin() + std::min(I->getNumOperands(), 3U)))
      if (const Instruction *Found =
              findSource(Operand, L, IsWanted, Steps - 1))
        return Found;
  return nullptr;
}

bool isCarried(const Value *V, const Loop &L) {
  return findSource(V, L, [&](const Instruction &I) {
    return isa<PHINode>(I) && I.getParent() == L.getHeader();
  });
}

bool dependsOnData(const Value *V, const Loop &L) {
  return findSource(V, L, [&](const Instruction &I) {
    const auto *Load = dyn_cast<LoadInst>(&I);
    if (I.getType()->isFloatingPointTy())
      return true;
    return Load &&
           !isa<AllocaInst>(getUnderlyingObject(Load->getPointerOperand())) &&
           isCarried(Load->getPointerOperand(), L);
  });
}

static const ICmpInst *exitTestOf(const BasicBlock &Block, const Loop &L) {
  const auto *Branch = dyn_cast<CondBrInst>(Block.getTerminator());
  return Branch && L.isLoopExiting(&Block)
             ? dyn_cast<ICmpInst>(Branch->getCondition())
             : nullptr;
}

/// A search, as of a string or a list, which ends when it finds a value. Such
/// loops are most of many programs, so they must be refused without a copy.
static std::optional<Reason> screenSearch(const Loop &L) {
  for (const BasicBlock *Block : L.blocks()) {
    const ICmpInst *Test = exitTestOf(*Block, L);
    if (Test && Test->isEquality() &&
        any_of(Test->operands(),
               [&](const Value *Side) { return dependsOnData(Side, L); }))
      return reasonAt(Block->getTerminator(), ReasonKind::DataDependentExit,
                      "data decides whether it leaves a loop early");
  }
  return std::nullopt;
}

/// Whether \p L may be part of a statement, and has arithmetic to gain on.
static bool onlyComputes(const Loop &L) {
  return !hasInstruction(L, IsaPred<StoreInst>) &&
         hasInstruction(L, isFloatArithmetic);
}

static unsigned heightOf(const Loop *L) {
  unsigned Height = 1;
  for (const Loop *Inner : *L)
    Height = std::max(Height, 1 + heightOf(Inner));
  return Height;
}

static bool looksFixed(const Value *V, const Loop &L, unsigned Steps = 4) {
  return L.isLoopInvariant(V) ||
         (Steps > 0 &&
          isa<CmpInst, CastInst, BinaryOperator, LoadInst, GetElementPtrInst>(
              V) &&
          all_of(cast<User>(V)->operand_values(), [&](const Value *Operand) {
            return looksFixed(Operand, L, Steps - 1);
          }));
}

/// Whether \p Block runs only under a flag, which the guard may take to be off.
/// Not beside a nest, which would lose its own fast version if the flag is on.
static bool isBehindFlag(const BasicBlock *Block, const Loop &L) {
  constexpr unsigned MostSteps = 4;
  const Loop *Own = &L;
  for (const Loop *Inner : L.getLoopsInPreorder())
    Own = Inner->contains(Block) ? Inner : Own;
  for (unsigned Step = 0;
       Step < MostSteps && heightOf(Own) <= 2 &&
       (Block = Block->getSinglePredecessor()) && Own->contains(Block);
       ++Step)
    if (const auto *Branch = dyn_cast<CondBrInst>(Block->getTerminator());
        Branch && !Own->isLoopExiting(Block) &&
        looksFixed(Branch->getCondition(), L))
      return true;
  return false;
}

std::optional<Reason> obstacleIn(const Loop &L, const TargetLibraryInfo &TLI,
                                 bool SeesOriginals) {
  for (const BasicBlock *Block : L.blocks()) {
    MDNode *Properties =
        Block->getTerminator()->getMetadata(LLVMContext::MD_loop);
    if (Properties && findOptionMDForLoopID(Properties, ExcludedProperty))
      return Reason{ReasonKind::Excluded,
                    "a loop comes from a function that opts out, or that "
                    "-polly-ignore-func names"};
    if (Properties &&
        findOptionMDForLoopID(Properties, "llvm.loop.disable_nonforced"))
      return reasonAt(Block->getTerminator(), ReasonKind::Excluded,
                      "a loop has llvm.loop.disable_nonforced, a pragma that "
                      "rules out all it does not ask for");
    for (const Instruction &I : *Block)
      if (std::optional<Reason> Why = screenEffects(I, TLI);
          Why && !(callsFastVersion(&I)
                       ? SeesOriginals
                       : isArrayAssignment(I) || isBehindFlag(Block, L)))
        return Why;
  }
  for (const Loop *Inner : L.getLoopsInPreorder())
    if (std::optional<Reason> Why = screenSearch(*Inner);
        Why && (Inner == &L || !onlyComputes(*Inner)))
      return Why;
  return std::nullopt;
}

void prepareForOptimizer(PrivateCopy &Copy) {
  Copy.inlineCallees();
  auto IsHopeless = [&](const Loop &L) {
    return obstacleIn(L, Copy.facts().TLI).has_value();
  };
  Copy.unrollSmallLoops([&](Loop *L) { return isLarge(L) && !IsHopeless(*L); },
                        IsHopeless);
}

/// Whether \p Test ends \p L after a few iterations, whatever the input.
static bool endsSoon(const ICmpInst &Test, const Loop &L) {
  constexpr uint64_t FewIterations = 256;
  auto IsSmall = [](const Value *V) {
    const auto *Number = dyn_cast<ConstantInt>(V);
    return Number && Number->getValue().ule(FewIterations);
  };
  const Value *Compared = Test.getOperand(0);
  if (const auto *Next = dyn_cast<BinaryOperator>(Compared);
      Next && IsSmall(Next->getOperand(1)))
    Compared = Next->getOperand(0);
  const auto *Counter = dyn_cast<PHINode>(Compared);
  return Counter && Counter->getParent() == L.getHeader() &&
         IsSmall(Test.getOperand(1)) &&
         any_of(Counter->incoming_values(), IsSmall);
}

bool mayGainFromFusion(const Loop &L) {
  auto Scatters = [&](const Instruction &I) {
    const auto *Store = dyn_cast<StoreInst>(&I);
    return Store && dependsOnData(Store->getPointerOperand(), L);
  };
  return none_of(L.blocks(), [&](const BasicBlock *Block) {
    const ICmpInst *Test = exitTestOf(*Block, L);
    return (Test && endsSoon(*Test, L)) || any_of(*Block, Scatters);
  });
}

bool areNeighbours(const Loop &First, const Loop &Second,
                   const TargetLibraryInfo &TLI) {
  constexpr size_t MostBlocks = 12;
  SmallVector<BasicBlock *> Exits;
  First.getExitBlocks(Exits);
  SmallSetVector<const BasicBlock *, MostBlocks> Seen(Exits.begin(),
                                                      Exits.end());
  const Loop *Parent = First.getParentLoop();
  for (size_t Place = 0, Passed = 0; Place < Seen.size() && Passed < MostBlocks;
       ++Place) {
    const BasicBlock *Block = Seen[Place];
    if (Block == Second.getHeader())
      return true;
    if ((Parent && Block == Parent->getHeader()) || isDeadEnd(Block) ||
        any_of(*Block,
               [&](const Instruction &I) { return screenEffects(I, TLI); }))
      continue;
    Passed += succ_size(Block) > 1;
    Seen.insert_range(successors(Block));
  }
  return false;
}

NestQueue::NestQueue(const LoopInfo &LI, const TargetLibraryInfo &TLI,
                     bool MergesNests)
    : TLI(TLI), MergesNests(MergesNests) {
  add(outermostLoops(LI), LI);
}

void NestQueue::add(ArrayRef<Loop *> Siblings, const LoopInfo &LI) {
  decltype(Pending) Runs;
  const Loop *Previous = nullptr;
  for (const Loop *L : Siblings) {
    if (isVersioned(L) || isBypass(*L))
      continue;
    bool IsClear = MergesNests && !obstacleIn(*L, TLI);
    if (!IsClear || !Previous ||
        Runs.back().size() >=
            (usesLocalBuffer(*L, TLI) ? MaxLoopsWithBuffers : MaxLoopsInRun) ||
        !canShareRegion(*Previous, *L, LI, TLI))
      Runs.emplace_back();
    Runs.back().push_back(L->getHeader());
    Previous = IsClear ? L : nullptr;
  }
  append_range(Pending, reverse(Runs));
}

LoopRun NestQueue::next(const LoopInfo &LI) {
  LoopRun Run;
  if (!Pending.empty())
    for (BasicBlock *Header : Pending.pop_back_val())
      Run.push_back(LI.getLoopFor(Header));
  return Run;
}

bool NestQueue::giveUp(ArrayRef<Loop *> Run, const Reason &Why,
                       const LoopInfo &LI) {
  if (Why.Kind == ReasonKind::Stopped || Why.Kind == ReasonKind::BadInput)
    return true;
  if (Run.size() == 1) {
    // Its deepest nest outweighs the others in the estimate, but may not do so
    // in the program.
    const std::vector<Loop *> &Inner = Run.front()->getSubLoops();
    if (Why.Kind != ReasonKind::Unprofitable || isLarge(Run) ||
        (Inner.size() > 2 && !all_equal(map_range(Inner, heightOf))))
      add(Inner, LI);
    return true;
  }
  // One unsuitable part costs only the smallest nest around it.
  auto KindOf = [&](const Loop *L) {
    return Why.Cause ? L->contains(Why.Cause) : heightOf(L);
  };
  bool IsAlike = all_equal(map_range(Run, KindOf));
  for (auto [Place, L] : enumerate(reverse(Run))) {
    if (Place == 0 || IsAlike || KindOf(L) != KindOf(Run[Run.size() - Place]))
      Pending.emplace_back();
    Pending.back().insert(Pending.back().begin(), L->getHeader());
  }
  return false;
}

RegionNames::RegionNames(const Function &F, const LoopInfo &LI) {
  DenseMap<const BasicBlock *, unsigned> Numbers;
  for (const BasicBlock &Block : F)
    Numbers.try_emplace(&Block, Numbers.size());
  auto NameOf = [&](const BasicBlock *Block) -> std::string {
    if (!Block)
      return "FunctionExit";
    return "%" + (Block->hasName() ? Block->getName().str()
                                   : std::to_string(Numbers[Block]));
  };
  for (const Loop *L : LI.getLoopsInPreorder()) {
    SmallVector<BasicBlock *> Exits;
    L->getExitBlocks(Exits);
    const auto *Regular = find_if_not(Exits, isDeadEnd);
    Ends[L->getHeader()] = {
        NameOf(L->getHeader()),
        NameOf(Regular == Exits.end() ? nullptr : *Regular)};
  }
}

std::string RegionNames::headerOf(const Loop &L) const {
  return Ends.lookup(L.getHeader()).first;
}

std::string RegionNames::of(ArrayRef<Loop *> Run) const {
  return headerOf(*Run.front()) + "---" +
         Ends.lookup(Run.back()->getHeader()).second;
}

} // namespace polly
