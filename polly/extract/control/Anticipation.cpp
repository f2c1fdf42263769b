#include "polly/extract/control/Anticipation.h"

#include "polly/extract/LLVMVersions.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

Set Anticipation::notNegative(const Polynomial &P) const {
  return take(isl_pw_aff_nonneg_set, Names.toIsl(P, 0));
}

/// What \p V is when \p Block first runs, where the guard knows that by now.
PwAff Anticipation::firstValue(Value *V, BasicBlock *Block) {
  const Loop *L = X.scopeOf(Block);
  if (auto *Phi = dyn_cast<PHINode>(V);
      Phi && L && Phi->getParent() == L->getHeader())
    V = Phi->getIncomingValueForBlock(L->getLoopPreheader());
  if (!V->getType()->isIntegerTy() || !Values.Fixed.representative(V))
    return {};
  std::optional<Symbolic> Found = Values.evaluate(V, L);
  if (!Found || Found->Base || Found->Value.degree() > 1 ||
      !(Found->IsSigned || Found->IsUnsigned))
    return {};
  PwAff First = Names.toIsl(Found->Value, 0);
  for (unsigned Number : Found->Needs) {
    const Obligation &O = Values.Owed[Number];
    if (O.K == Obligation::Kind::Hoist &&
        Hoisted.contains(Values.Fixed.representative(O.At)))
      continue;
    if ((O.K == Obligation::Kind::Use || O.K == Obligation::Kind::EarlyUse) &&
        X.Model.Parameters[O.Unlocks].Stage <= X.Model.Guard.size())
      continue;
    if (O.K != Obligation::Kind::Range || O.Value.degree() > 1)
      return {};
    if (O.Min)
      First = take(isl_pw_aff_intersect_domain, First,
                   notNegative(O.Value - *O.Min));
    if (O.Max)
      First = take(isl_pw_aff_intersect_domain, First,
                   notNegative(Polynomial(*O.Max) - O.Value));
  }
  return First;
}

/// Parameters for which the condition of \p Branch is \p Truth at first.
Set Anticipation::takesFirst(CondBrInst &Branch, bool Truth) {
  auto *Test = dyn_cast<ICmpInst>(Branch.getCondition());
  if (!Test)
    return {};
  PwAff Low = firstValue(Test->getOperand(0), Branch.getParent());
  PwAff High = firstValue(Test->getOperand(1), Branch.getParent());
  if (!Low || !High)
    return {};
  CmpInst::Predicate Holds =
      Truth ? Test->getPredicate() : Test->getInversePredicate();
  if (ICmpInst::isGT(Holds) || ICmpInst::isGE(Holds))
    std::swap(Low, High);
  Set Runs = take(Holds == CmpInst::ICMP_EQ           ? isl_pw_aff_eq_set
                  : Holds == CmpInst::ICMP_NE         ? isl_pw_aff_ne_set
                  : CmpInst::isStrictPredicate(Holds) ? isl_pw_aff_lt_set
                                                      : isl_pw_aff_le_set,
                  Low, High);
  // Within these bounds it does not matter whether the bits have a sign.
  unsigned Bits = Test->getOperand(0)->getType()->getIntegerBitWidth();
  for (const PwAff &Side : {Low, High}) {
    Runs = Runs & take(isl_pw_aff_nonneg_set, Side);
    if (Bits < 64)
      Runs = Runs & take(isl_pw_aff_le_set, Side,
                         Names.toIsl(Polynomial(maxIntN(Bits)), 0));
  }
  return parametersOf(Runs);
}

Set Anticipation::onEdge(BasicBlock *From, BasicBlock *To) {
  if (!X.R.contains(To) || X.DT.dominates(To, From))
    return {};
  if (auto Found = AtStart.find(To); Found != AtStart.end())
    return Found->second;
  // A store in a block that has yet to be walked may change what the guard has
  // read, and with that the address or the path.
  bool HasRead =
      any_of(Hoisted, [&](Value *V) { return V != Load && isa<LoadInst>(V); });
  auto First = find_if(*To, [&](Instruction &I) {
    return (I.mayHaveSideEffects() &&
            (HasRead || !isa<StoreInst>(I) || !I.willReturn())) ||
           (isa<LoadInst>(I) && Values.Fixed.representative(&I) == Load);
  });
  Set Loads = First == To->end()            ? after(To)
              : First->mayHaveSideEffects() ? Set()
                                            : parametersOf(X.universe(0));
  return AtStart[To] = Loads;
}

Set Anticipation::after(BasicBlock *Block) {
  auto *Branch = dyn_cast<CondBrInst>(Block->getTerminator());
  if (isa<UncondBrInst>(Block->getTerminator()))
    return onEdge(Block, Block->getSingleSuccessor());
  if (!Branch)
    return {};
  Set Then = onEdge(Block, Branch->getSuccessor(0));
  Set Else = onEdge(Block, Branch->getSuccessor(1));
  Set Both = Then && Else ? Then & Else : Set(), Either = Both;
  for (const auto &[Arm, Truth] :
       {std::pair(Then, true), std::pair(Else, false)})
    if (Set Takes = Arm ? takesFirst(*Branch, Truth) : Set())
      Either = Either ? coalesce(Either | (Takes & Arm)) : Takes & Arm;
  return !Both || isPolyhedron(Either) ? Either : Both;
}

} // namespace polly
