#include "python/native/Marks.h"

#include "python/native/Runtime.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polly_jit {

constexpr StringLiteral Expect = "polly_jit.expect",
                        AreApart = "polly_jit.are_apart",
                        IsNegated = "polly_jit.is_negated",
                        Raise = "polly_jit.raise";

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
  for (StringRef Question : {AreApart, IsNegated})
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
  return calls(I, Expect) || match(&I, m_Intrinsic<Intrinsic::expect>());
}

bool hasMarks(const Function &F) { return any_of(instructions(F), isMark); }

/// The calls that made the memory at \p Pointer, if all are allocations or
/// arguments. An argument is null.
static std::optional<SmallVector<const Value *>>
allocationsOf(const Value *Pointer) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Pointer, Objects, nullptr, /*MaxLookup=*/32);
  for (const Value *&Object : Objects) {
    const auto *Data = dyn_cast<Instruction>(Object);
    if (isa<Argument>(Object))
      Object = nullptr;
    else if (Data && calls(*Data, DataOf) &&
             isa<Instruction>(Data->getOperand(0)) &&
             calls(*cast<Instruction>(Data->getOperand(0)), Allocate))
      Object = Data->getOperand(0);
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
                                   {match(I.getOperand(1), m_Zero())
                                        ? B.getTrue()
                                        : I.getOperand(0),
                                    I.getOperand(1)}));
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

/// Numba's functions return 0 or -2 if they succeed, and pass on the status of
/// a callee only if that has failed.
static bool isFailure(const Value *Status) {
  return isa<CallInst>(Status) || match(Status, m_One()) ||
         match(Status, m_AllOnes());
}

void cutOffExceptions(Function &F) {
  if (!F.getReturnType()->isIntegerTy(32) || !F.getName().starts_with("_ZN"))
    return;
  auto CutOff = [&](Instruction *End, Value *Status) {
    IRBuilder<> B(End);
    CallInst *Call = B.CreateCall(F.getParent()->getOrInsertFunction(
                                      Raise, B.getVoidTy(), Status->getType()),
                                  Status);
    Call->addFnAttr(Attribute::NoMerge);
    B.CreateUnreachable();
    End->eraseFromParent();
  };
  for (BasicBlock *Block : to_vector(make_pointer_range(F))) {
    auto *Return = dyn_cast<ReturnInst>(Block->getTerminator());
    auto *Phi = Return ? dyn_cast<PHINode>(Return->getOperand(0)) : nullptr;
    if (Return && isFailure(Return->getOperand(0)))
      CutOff(Return, Return->getOperand(0));
    if (!Phi || Phi->getParent() != Block || Block->size() != 2)
      continue;
    for (BasicBlock *From :
         SmallSetVector<BasicBlock *, 8>(from_range, Phi->blocks()))
      if (Value *Status = Phi->getIncomingValueForBlock(From);
          isFailure(Status)) {
        BasicBlock *Own = SplitBlockPredecessors(Block, From, ".raise");
        Block->removePredecessor(Own, /*KeepOneInputPHIs=*/true);
        CutOff(Own->getTerminator(), Status);
      }
  }
}

void restoreExceptions(Function &F) {
  for (BasicBlock &Block : F)
    if (Instruction *End = Block.getTerminator(), *Call = End->getPrevNode();
        Call && calls(*Call, Raise)) {
      IRBuilder<>(End).CreateRet(Call->getOperand(0));
      End->eraseFromParent();
      Call->eraseFromParent();
    }
}

} // namespace polly_jit
