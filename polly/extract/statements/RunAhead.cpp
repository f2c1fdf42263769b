// A cheap recurrence, such as a random state or a running offset, gets a
// statement of its own at the top of its loop. The other statements read what
// that has left for their iteration, and so no longer wait for each other.

#include "polly/extract/statements/Statements.h"

#include "polly/extract/Opcodes.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace polly {

/// Adds what \p L computes \p V from, if all of that may run at its top.
bool StatementBuilder::addToRecurrence(Value *V, const Loop *L,
                                       Recurrence &Found) {
  constexpr size_t Longest = 16;
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !L->contains(I) || Found.contains(I) ||
      (isa<PHINode>(I) && I->getParent() == L->getHeader() &&
       isInduction(*I, L)))
    return true;
  if (X.LI.getLoopFor(I->getParent()) != L || Found.size() == Longest ||
      !X.DT.dominates(I->getParent(), L->getLoopLatch()))
    return false;
  Found.insert(I);
  if (auto *Phi = dyn_cast<PHINode>(I))
    return I->getParent() == L->getHeader() &&
           addToRecurrence(Phi->getIncomingValueForBlock(L->getLoopLatch()), L,
                           Found);
  if (isa<LoadInst>(I))
    return all_of(Flow.Accesses.References[I], [&](unsigned Number) {
      const Reference &R = Arrays.reference(Number);
      return !R.Modelled.IsUncertain && !isEverWritten(R.Address.Base);
    });
  std::optional<Opcode> Code = opcodeOf(*I, X.TLI);
  return Code && infoOf(*Code).IsSpeculatable &&
         infoOf(*Code).Cost <= CostClass::FloatArithmetic &&
         all_of(I->operands(), [&](Value *Operand) {
           return addToRecurrence(Operand, L, Found);
         });
}

/// Whether so much of \p L waits for \p Chain that it is worth setting free.
static bool holdsUpWork(ArrayRef<Instruction *> Chain, const Loop &L,
                        const Extraction &X) {
  constexpr unsigned LeastWork = 6;
  unsigned Work = 0;
  SetVector<Instruction *> Waiting(Chain.begin(), Chain.end());
  for (size_t Next = 0; Next < Waiting.size() && Work < LeastWork; ++Next) {
    for (User *U : Waiting[Next]->users()) {
      auto *I = cast<Instruction>(U);
      if (!L.contains(I) || !Waiting.insert(I))
        continue;
      CostClass Cost = infoOf(opcodeOf(*I, X.TLI).value_or(Opcode::None)).Cost;
      Work += X.LI.getLoopFor(I->getParent()) != &L ||
                      Cost >= CostClass::FloatDivide
                  ? LeastWork
                  : Cost >= CostClass::Multiply;
    }
  }
  return Work >= LeastWork;
}

StatementBuilder::Recurrence StatementBuilder::recurrencesOf(const Loop *L) {
  Recurrence All;
  if (X.For != Reader::Optimizer ||
      !Flow.Domains.runsOnAnyData(L->getLoopLatch()))
    return All;
  for (PHINode &Phi : L->getHeader()->phis())
    if (Recurrence More = All;
        addToRecurrence(&Phi, L, More) &&
        holdsUpWork(More.getArrayRef().drop_front(All.size()), *L, X))
      All = std::move(More);
  return All;
}

/// \p Block is the first of \p L that only whole iterations run.
void StatementBuilder::runAhead(const Loop *L, BasicBlock *Block) {
  Recurrence Chain = recurrencesOf(L);
  // What precedes the block must find the values of this iteration.
  auto IsEarly = [&](const Instruction *I) {
    return !isa<PHINode>(I) && SegmentOf.contains(I);
  };
  if (Chain.empty() || any_of(Chain, IsEarly))
    return;
  Segment &Own = addSegment(Block, Flow.Domains.factsOf(Block)->Domain);
  for (Instruction *I : Chain)
    Ahead[I] = &Own;
}

} // namespace polly
