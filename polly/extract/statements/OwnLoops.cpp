// The loops that are part of a statement.

#include "polly/extract/statements/Statements.h"

#include "polly/extract/LLVMVersions.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polly {

using Kind = Operation::Kind;

/// If not, the While follows all of the loop, and asks whether it got through.
bool StatementBuilder::testsAt(const Loop *L, const BasicBlock *Block) const {
  return L && L->getExitingBlock() == Block &&
         regularExiting(*L, X.LI) == Block;
}

unsigned StatementBuilder::endOf(Segment &S, const Loop *L) {
  if (auto Found = S.Ends.find(L); Found != S.Ends.end())
    return Found->second;
  SaveAndRestore Around(Inside, X.ownLoopOf(L->getLoopPreheader()));
  unsigned Runs = predicateOf(S, L->getLoopPreheader());
  unsigned Start = add(S, Kind::Repeat, nullptr, {});
  S.Graph.Operations[Start].Predicate = Runs;
  unsigned Test = add(S, Kind::While, nullptr, {Start});
  Deferred.emplace_back([this, &S, L, Test] {
    SaveAndRestore Own(Inside, L);
    unsigned GoesOn = 0;
    if (BasicBlock *Exiting = L->getExitingBlock();
        Exiting && testsAt(L, Exiting)) {
      auto *Branch = cast<CondBrInst>(Exiting->getTerminator());
      GoesOn = valueOf(S, Branch->getCondition());
      if (!L->contains(Branch->getSuccessor(0)))
        GoesOn = add(S, Kind::Not, nullptr, {GoesOn});
    } else {
      GoesOn = predicateOf(S, L->getLoopLatch(), L->getHeader());
    }
    S.Graph.Operations[Test].Operands.push_back(GoesOn);
  });
  unsigned End = add(S, Kind::Again, nullptr, {Test});
  return S.Ends[L] = End;
}

unsigned StatementBuilder::testOf(Segment &S, const Loop *L) {
  unsigned End = endOf(S, L);
  return S.Graph.Operations[End].Operands[0];
}

unsigned StatementBuilder::startOf(Segment &S, const Loop *L) {
  unsigned Test = testOf(S, L);
  return S.Graph.Operations[Test].Operands[0];
}

unsigned StatementBuilder::carried(Segment &S, PHINode &Phi) {
  const Loop *L = Inside;
  unsigned Start = startOf(S, L);
  SaveAndRestore Around(Inside, X.ownLoopOf(L->getLoopPreheader()));
  unsigned First =
      valueOf(S, Phi.getIncomingValueForBlock(L->getLoopPreheader()));
  unsigned Number = add(S, Kind::Carried, Phi.getType(), {Start, First});
  Deferred.emplace_back([this, &S, &Phi, L, Number] {
    SaveAndRestore Own(Inside, L);
    unsigned Next = valueOf(S, Phi.getIncomingValueForBlock(L->getLoopLatch()));
    append_values(S.Graph.Operations[S.Ends[L]].Operands, Number, Next);
  });
  return Number;
}

/// Builds an operation of \p Block, and takes it out of the loops that have
/// ended where it is needed.
unsigned StatementBuilder::within(Segment &S, const BasicBlock *Block,
                                  function_ref<unsigned()> Build) {
  const Loop *User = Inside, *L = SegmentOf.lookup(&Block->front()) == &S
                                      ? X.ownLoopOf(Block)
                                      : nullptr;
  SaveAndRestore Own(Inside, L);
  unsigned Number = Build();
  for (; L && !L->contains(User); L = X.ownLoopOf(L->getLoopPreheader())) {
    unsigned End = endOf(S, L);
    auto [Entry, IsNew] = S.Afters.try_emplace({End, Number});
    if (IsNew)
      Entry->second =
          add(S, Kind::After, X.IR.Types[S.Graph.Operations[Number].Type],
              {End, Number});
    Number = Entry->second;
  }
  return Number;
}

} // namespace polly
