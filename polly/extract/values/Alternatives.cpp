// Values that a condition selects.

#include "polly/extract/values/Evaluator.h"

#include "polly/extract/LLVMVersions.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polly {

namespace {
struct Alternative {
  Value *Test, *Then, *Else;
};
} // namespace

/// Of a select, or of a phi that joins the two sides of a branch.
static std::optional<Alternative> alternativeOf(Instruction &I,
                                                const Extraction &X) {
  if (isa<SelectInst>(I))
    return {{I.getOperand(0), I.getOperand(1), I.getOperand(2)}};
  if (!isa<PHINode>(I) || I.getNumOperands() != 2)
    return std::nullopt;
  BasicBlock *Fork = X.DT.getNode(I.getParent())->getIDom()->getBlock();
  auto *Branch = dyn_cast<CondBrInst>(Fork->getTerminator());
  if (!Branch || !X.R.contains(Fork) || X.scopeOf(Fork) != X.scopeOf(&I) ||
      X.ownLoopOf(Fork) || X.ownLoopOf(I.getParent()) ||
      Branch->getSuccessor(0) == Branch->getSuccessor(1))
    return std::nullopt;
  auto ComesFrom = [&](unsigned Operand, unsigned Side) {
    return X.DT.dominates(BasicBlockEdge(Fork, Branch->getSuccessor(Side)),
                          I.getOperandUse(Operand));
  };
  for (unsigned Then : {0, 1})
    if (ComesFrom(Then, 0) && ComesFrom(1 - Then, 1))
      return {
          {Branch->getCondition(), I.getOperand(Then), I.getOperand(1 - Then)}};
  return std::nullopt;
}

static bool onlyAddresses(const Value &V, unsigned Steps = 6) {
  return Steps > 0 && !V.hasNUsesOrMore(16) &&
         all_of(V.users(), [&](const User *U) {
           return isa<GetElementPtrInst>(U) ||
                  (isa<BinaryOperator, CastInst>(U) &&
                   onlyAddresses(*U, Steps - 1));
         });
}

std::optional<Symbolic> Evaluator::alternative(Instruction &I) {
  std::optional<Alternative> Arms = alternativeOf(I, X);
  if (!Arms)
    return std::nullopt;
  const Loop *Scope = X.scopeOf(&I);
  if (Arms->Test == Assumed.first)
    return evaluate(Assumed.second ? Arms->Then : Arms->Else, Scope);
  if (std::optional<Symbolic> S =
          forUsualSize(I, Arms->Test, Arms->Then, Arms->Else))
    return S;
  std::optional<Condition> If = Conditions.condition(Arms->Test, Scope);
  std::optional<bool> Outcome = If ? outcomeOf(*If) : std::nullopt;
  std::optional<Symbolic> Then =
      If ? evaluate(Outcome == false ? Arms->Else : Arms->Then, Scope)
         : std::nullopt;
  std::optional<Symbolic> Else =
      Then && !Outcome ? evaluate(Arms->Else, Scope) : Then;
  return If && Then && Else
             ? Math.choice(*If, *Then, *Else, Scope, onlyAddresses(I))
             : std::nullopt;
}

/// Adds the arithmetic and the alternatives that lead to \p V, and that are no
/// polynomials.
void Evaluator::findUndecided(Value *V, SmallVectorImpl<Instruction *> &Found) {
  constexpr size_t Most = 24;
  if (!X.R.defines(V) || Found.size() == Most || is_contained(Found, V) ||
      evaluate(V, X.scopeOf(V)))
    return;
  auto *I = cast<Instruction>(V);
  if (!isa<BinaryOperator, CastInst, GetElementPtrInst, MinMaxIntrinsic>(I) &&
      !alternativeOf(*I, X))
    return;
  Found.push_back(I);
  for (Value *Operand : drop_begin(I->operands(), isa<SelectInst>(I)))
    findUndecided(Operand, Found);
}

Value *Evaluator::decidingTest(Value *V) {
  SmallVector<Instruction *> Undecided;
  findUndecided(V, Undecided);
  for (Instruction *I : Undecided)
    if (std::optional<Alternative> Arms = alternativeOf(*I, X))
      return Arms->Test;
  return nullptr;
}

std::optional<Symbolic> Evaluator::evaluateIf(Value *V, const Loop *Scope,
                                              Value *Test, bool Truth) {
  SmallVector<Instruction *> Undecided;
  findUndecided(V, Undecided);
  SaveAndRestore KnownValues(Values);
  SaveAndRestore KnownConditions(Conditions.Known);
  SaveAndRestore Case(Assumed, {Test, Truth});
  for (Instruction *I : Undecided)
    Values.erase(I);
  return evaluate(V, Scope);
}

} // namespace polly
