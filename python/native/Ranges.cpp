#include "python/native/Ranges.h"

#include "llvm/Analysis/SimplifyQuery.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polly_jit {

bool countRangesToZero(Function &F, const LoopInfo &LI) {
  bool Changed = false;
  for (const Loop *L : LI.getLoopsInPreorder()) {
    Instruction *Branch = L->getHeader()->getTerminator();
    Value *Test = nullptr, *Counter = nullptr;
    BasicBlock *Inside = nullptr, *Outside = nullptr;
    if (!match(Branch, m_Br(m_Value(Test), Inside, Outside)) ||
        L->contains(Outside) ||
        !match(Test,
               m_SpecificICmp(CmpInst::ICMP_SGT, m_Value(Counter), m_Zero())))
      continue;
    auto *Left = dyn_cast<PHINode>(Counter);
    if (!Left || Left->getParent() != L->getHeader())
      continue;
    auto Less = m_Add(m_Specific(Left), m_AllOnes());
    auto IsNotNegative = [&](const Use &U) {
      if (!L->contains(Left->getIncomingBlock(U)))
        return isKnownNonNegative(U, SimplifyQuery(F.getDataLayout()));
      return match(U.get(), Less) ||
             match(U.get(),
                   m_Select(m_Specific(Test), Less, m_Specific(Left))) ||
             match(U.get(),
                   m_c_Add(m_Specific(Left), m_SExt(m_Specific(Test))));
    };
    if (!all_of(Left->incoming_values(), IsNotNegative))
      continue;
    cast<ICmpInst>(Test)->setPredicate(CmpInst::ICMP_NE);
    Changed = true;
  }
  return Changed;
}

} // namespace polly_jit
