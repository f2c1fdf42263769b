#include "python/native/Indices.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polly_jit {

/// Whether \p Index is made of arguments and positive steps alone.
static bool looksPositive(Value *Index) {
  constexpr size_t MostParts = 16;
  SmallSetVector<Value *, MostParts> Parts;
  Parts.insert(Index);
  for (size_t Place = 0; Place < Parts.size(); ++Place) {
    auto *I = dyn_cast<Instruction>(Parts[Place]);
    if (I && Parts.size() <= MostParts &&
        (isa<PHINode, SExtInst>(I) || I->getOpcode() == Instruction::Add))
      Parts.insert_range(I->operand_values());
    else if (!isa<Argument>(Parts[Place]) &&
             !match(Parts[Place], m_NonNegative()))
      return false;
  }
  return true;
}

bool expectPositiveIndices(Function &F) {
  bool Found = false;
  for (Instruction &I : instructions(F)) {
    Value *Index = nullptr;
    if (!match(&I, m_Select(m_SpecificICmp(ICmpInst::ICMP_SLT, m_Value(Index),
                                           m_Zero()),
                            m_Value(), m_Zero())) ||
        !all_of(I.users(),
                [&](User *U) {
                  return match(U, m_c_Add(m_Specific(Index), m_Value())) ||
                         isa<GetElementPtrInst>(U);
                }) ||
        !looksPositive(Index))
      continue;
    IRBuilder<> B(&I);
    I.setOperand(0, B.CreateNot(B.CreateIntrinsic(
                        Intrinsic::expect, {B.getInt1Ty()},
                        {B.CreateIsNotNeg(Index), B.getTrue()})));
    Found = true;
  }
  return Found;
}

} // namespace polly_jit
