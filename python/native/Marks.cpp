#include "python/native/Marks.h"

#include "python/native/FreshArrays.h"
#include "python/native/Runtime.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polly_jit {

constexpr StringLiteral Expect = "polly_jit.expect",
                        AreApart = "polly_jit.are_apart",
                        IsNegated = "polly_jit.is_negated",
                        InModel = "polly_jit.in_model";

static void replace(Instruction &I, Value *With) {
  I.replaceAllUsesWith(With);
  I.eraseFromParent();
}

void hideMarks(Module &M) {
  auto MakeOpaque = [](Function &F) {
    F.deleteBody();
    F.setDoesNotAccessMemory();
    F.setDoesNotThrow();
    F.setWillReturn();
  };
  for (StringRef Question : {AreApart, IsNegated, InModel})
    if (Function *Own = M.getFunction(Question))
      MakeOpaque(*Own);
  if (Function *Plain = M.getFunction("llvm.expect.i1")) {
    Function *Own = Function::Create(Plain->getFunctionType(),
                                     Function::ExternalLinkage, Expect, M);
    MakeOpaque(*Own);
    Plain->replaceAllUsesWith(Own);
  }
}

bool isMark(const Instruction &I) {
  return calls(I, Expect) || calls(I, InModel) ||
         match(&I, m_Intrinsic<Intrinsic::expect>());
}

bool hasMarks(const Function &F) { return any_of(instructions(F), isMark); }

/// The calls that made the memory at \p Pointer, if all are allocations or
/// arguments. An argument is null.
static std::optional<SmallVector<const Value *>>
allocationsOf(const Value *Pointer) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Pointer, Objects, nullptr, /*MaxLookup=*/32);
  for (const Value *&Object : Objects) {
    if (isa<Argument>(Object))
      Object = nullptr;
    else if (Instruction *Owner = ownerOf(Object))
      Object = Owner;
    else
      return std::nullopt;
  }
  return Objects;
}

static bool areApart(const Value *First, const Value *Second) {
  auto Own = allocationsOf(First), Others = allocationsOf(Second);
  return Own && Others && none_of(*Own, [&](const Value *Object) {
           return is_contained(*Others, Object);
         });
}

Value *inModel(IRBuilderBase &B) {
  return B.CreateIntrinsic(Intrinsic::expect, {B.getInt1Ty()},
                           {B.getTrue(), B.getFalse()});
}

bool showMarksToPolly(Function &F) {
  bool Found = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    IRBuilder<> B(&I);
    if (calls(I, AreApart))
      replace(I, B.getInt1(areApart(I.getOperand(0), I.getOperand(1))));
    else if (calls(I, IsNegated))
      replace(I,
              B.getInt1(match(
                  I.getOperand(0),
                  m_CombineOr(m_Sub(m_NonPositive(), m_Value()),
                              m_CombineOr(m_Not(m_Value()),
                                          m_Mul(m_Value(), m_Negative()))))));
    else if (match(&I, m_Intrinsic<Intrinsic::is_constant>()) &&
             I.getOperand(0)->getType()->isIntegerTy(1))
      replace(I, B.getInt1(isa<ConstantInt>(I.getOperand(0))));
    else if (calls(I, Expect))
      replace(I, B.CreateIntrinsic(Intrinsic::expect, {I.getType()},
                                   {I.getOperand(0), B.getTrue()}));
    else if (calls(I, InModel))
      replace(I, inModel(B));
    else
      continue;
    Found = true;
  }
  return Found;
}

bool foldMarks(Function &F) {
  bool Found = false;
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (isMark(I) && isa<Constant>(I.getOperand(0)) &&
        match(I.getOperand(1), m_One())) {
      replace(I, I.getOperand(0));
      Found = true;
    }
  return Found;
}

void removeMarks(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (isMark(I))
      replace(I, I.getOperand(match(I.getOperand(1), m_Zero())));
}

} // namespace polly_jit
