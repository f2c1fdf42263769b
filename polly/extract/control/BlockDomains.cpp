#include "polly/extract/control/BlockDomains.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

const BlockFacts *BlockDomains::factsOf(const BasicBlock *Block) const {
  auto Found = Blocks.find(Block);
  return Found == Blocks.end() ? nullptr : &Found->second;
}

bool BlockDomains::runsOnAnyData(const BasicBlock *Block) const {
  const BlockFacts *Facts = factsOf(Block);
  return Facts && Facts->IsCertain;
}

SmallVector<BasicBlock *, 2>
BlockDomains::regularSuccessors(const BasicBlock *Block) const {
  const Loop *Scope = X.scopeOf(Block);
  SmallVector<BasicBlock *, 2> Next;
  for (const BasicBlock *Successor : successors(Block))
    if (X.R.contains(Successor) && (encloses(Scope, X.scopeOf(Successor)) ||
                                    regularExiting(*Scope, X.LI) == Block))
      Next.push_back(const_cast<BasicBlock *>(Successor));
  return Next;
}

Set BlockDomains::arrivals(const BasicBlock *From, const BasicBlock *To) const {
  const BlockFacts *Source = factsOf(From);
  if (!Source || !is_contained(regularSuccessors(From), To))
    return {};
  const Loop *Scope = X.scopeOf(From);
  if (Scope && regularExiting(*Scope, X.LI) == From)
    return Scope->contains(To) ? Continuing.lookup(Scope)
                               : factsOf(Scope->getLoopPreheader())->Domain;
  if (!Source->Taken)
    return Source->Domain;
  return From->getTerminator()->getSuccessor(0) == To
             ? Source->Domain & Source->Taken
             : Source->Domain - Source->Taken;
}

bool BlockDomains::isLive(const BasicBlock *From, const BasicBlock *To) const {
  Set Arriving = arrivals(From, To);
  return Arriving && !Guard.isEmpty(Arriving);
}

Set BlockDomains::parametersThatReach(const BasicBlock *Block) const {
  if (const BlockFacts *Facts = factsOf(Block))
    return parametersOf(Facts->Domain);
  while (!factsOf(X.DT.getNode(Block)->getIDom()->getBlock()))
    Block = X.DT.getNode(Block)->getIDom()->getBlock();
  Set Reaching = parametersOf(emptyOf(X.universe(0)));
  for (const BasicBlock *From : predecessors(Block))
    if (Set Arriving = arrivals(From, Block))
      Reaching = Reaching | parametersOf(Arriving);
  return Reaching;
}

bool BlockDomains::alwaysReaches(const BasicBlock *From,
                                 const BasicBlock *To) const {
  const Loop *Scope = X.ownLoopOf(To) ? X.ownLoopOf(To) : X.scopeOf(To);
  SmallPtrSet<const BasicBlock *, 16> Seen{From, To};
  SmallVector<const BasicBlock *> Pending{From};
  while (!Pending.empty()) {
    const BasicBlock *Block = Pending.pop_back_val();
    if (Block == X.R.Blocks.back())
      return false;
    for (const BasicBlock *Next : regularSuccessors(Block)) {
      if (Scope && (!Scope->contains(Next) || Next == Scope->getHeader()))
        return false;
      if (Seen.insert(Next).second)
        Pending.push_back(Next);
    }
  }
  return true;
}

Set BlockDomains::firstIterations(const BasicBlock *Block) const {
  const Loop *Scope = X.scopeOf(Block);
  if (Scope && Scope->getHeader() == Block)
    return firstIterations(Scope->getLoopPreheader());
  if (!runsOnAnyData(Block))
    return parametersOf(emptyOf(X.universe(0)));
  return parametersOf(inFirstIterations(factsOf(Block)->Domain, Scope));
}

Set BlockDomains::inFirstIterations(Set Domain, const Loop *Innermost) const {
  unsigned Depth = dimensionCount(Domain);
  for (const Loop *L = Innermost; L; L = X.parentOf(L)) {
    const LoopCounter &Counter = Values.Loops.counterOf(L);
    Domain =
        Domain &
        take(isl_pw_aff_zero_set,
             Names.toIsl(Polynomial::term({Counter.Symbol}) - Counter.First,
                         Depth));
  }
  return Domain;
}

Set BlockDomains::domainAround(const Instruction *At, unsigned Depth) const {
  const BasicBlock *Block = At ? At->getParent() : nullptr;
  while (X.R.contains(Block) &&
         (!factsOf(Block) || !encloses(X.scopeOf(Block), X.scopeOf(At))))
    Block = X.DT.getNode(Block)->getIDom()->getBlock();
  Set Domain = X.R.contains(Block) ? factsOf(Block)->Domain : X.universe(0);
  return dimensionCount(Domain) >= Depth ? Domain : Set();
}

} // namespace polly
