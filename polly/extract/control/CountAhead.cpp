#include "polly/extract/control/CountAhead.h"

#include "polly/extract/LLVMVersions.h"
#include "polly/extract/Opcodes.h"
#include "polly/extract/prepare/Region.h"
#include "polly/extract/prepare/Screen.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace polly {

static BasicBlock *pastEmptyBlocks(BasicBlock *Block) {
  while (Block->size() == 1 && Block->getSinglePredecessor() &&
         Block->getSingleSuccessor())
    Block = Block->getSingleSuccessor();
  return Block;
}

/// The branches that leave \p L, if they act as one: they follow each other,
/// with no effect in between, and lead to the same place with the same values.
static SmallVector<Instruction *, 2> exitTestsOf(const Loop &L,
                                                 const LoopInfo &LI) {
  SmallVector<BasicBlock *, 2> Exiting, Exits;
  L.getExitingBlocks(Exiting);
  L.getExitBlocks(Exits);
  transform(Exits, Exits.begin(), pastEmptyBlocks);
  BasicBlock *Block = regularExiting(L, LI);
  if (!Block || !all_equal(Exits) ||
      (Exits.size() > 1 && any_of(Exits[0]->phis(), [](const PHINode &Phi) {
         return !all_equal(Phi.incoming_values());
       })))
    return {};
  SmallVector<Instruction *, 2> Tests{Block->getTerminator()};
  while (Tests.size() < Exiting.size()) {
    Block =
        Tests.back()->getSuccessor(!L.contains(Tests.back()->getSuccessor(0)));
    if (!Block->getSinglePredecessor() || !is_contained(Exiting, Block) ||
        !isa<CondBrInst>(Block->getTerminator()) ||
        any_of(*Block, std::mem_fn(&Instruction::mayHaveSideEffects)))
      return {};
    Tests.push_back(Block->getTerminator());
  }
  return Tests;
}

static bool isFixedIn(const Loop &L, const Value *Pointer) {
  return L.isLoopInvariant(Pointer->stripInBoundsConstantOffsets());
}

static bool isNeverWritten(const LoadInst &Load, const Loop &L, AAResults &AA) {
  // A scope may hold for only one iteration.
  auto ByType = [](MemoryLocation Place) {
    Place.AATags.Scope = Place.AATags.NoAlias = nullptr;
    return Place;
  };
  return isFixedIn(L, Load.getPointerOperand()) &&
         !hasInstruction(L, [&](const Instruction &I) {
           return I.mayWriteToMemory() &&
                  !(isa<StoreInst>(I) &&
                    AA.isNoAlias(ByType(MemoryLocation::get(&I)),
                                 ByType(MemoryLocation::get(&Load))));
         });
}

/// Whether the guard can run \p I just as each iteration of \p L does. Floats
/// might round in another way there, or trap.
static bool canRunAhead(const Instruction &I, const Loop &L,
                        const FunctionFacts &Facts) {
  if (Facts.LI.getLoopFor(I.getParent()) != &L ||
      !Facts.DT.dominates(I.getParent(), L.getLoopLatch()) ||
      !I.getType()->isIntOrPtrTy())
    return false;
  if (isa<PHINode>(I))
    return I.getParent() == L.getHeader();
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return isNeverWritten(*Load, L, Facts.AA);
  std::optional<Opcode> Code = opcodeOf(I, Facts.TLI);
  // Two copies of a freeze may differ.
  return !isa<FreezeInst>(I) &&
         (isa<SelectInst, GetElementPtrInst>(I) ||
          (Code && infoOf(*Code).Cost <= CostClass::Multiply));
}

std::optional<ExitSlice> findExitSlice(const Region &R,
                                       const FunctionFacts &Facts) {
  constexpr size_t Longest = 24;
  const BasicBlock *Header = R.Blocks.front()->getSingleSuccessor();
  const Loop *L = Header ? Facts.LI.getLoopFor(Header) : nullptr;
  if (!L || L == R.Parent || L->isInnermost() ||
      hasInstruction(*L, [&](const Instruction &I) {
        return screenEffects(I, Facts.TLI).has_value();
      }))
    return std::nullopt;
  SmallSetVector<Instruction *, Longest> Steps(from_range,
                                               exitTestsOf(*L, Facts.LI));
  for (size_t Next = 0; Next < Steps.size(); ++Next) {
    for (Value *Operand : Steps[Next]->operand_values()) {
      if (!R.defines(Operand))
        continue;
      auto *I = cast<Instruction>(Operand);
      if (Steps.insert(I) &&
          (Steps.size() > Longest || !canRunAhead(*I, *L, Facts)))
        return std::nullopt;
    }
  }
  if (Steps.empty())
    return std::nullopt;
  ExitSlice Found{L, {Steps.begin(), Steps.end()}};
  sort(Found.Steps, [&](const Instruction *A, const Instruction *B) {
    return R.precedes(*A, *B);
  });
  return Found;
}

} // namespace polly
