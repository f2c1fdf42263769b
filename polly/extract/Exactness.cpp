#include "polly/extract/Exactness.h"

#include "polly/extract/Library.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace polly {

/// Such a pragma lets LLVM reorder a sum that has no fast-math flag.
static bool asksForVectors(const Instruction &I) {
  MDNode *Properties = I.getMetadata(LLVMContext::MD_loop);
  auto Exceeds = [&](StringRef Name, uint64_t Least) {
    const MDNode *Own = findOptionMDForLoopID(Properties, Name);
    if (!Own || Own->getNumOperands() != 2)
      return Own != nullptr;
    auto *Value = mdconst::dyn_extract<ConstantInt>(Own->getOperand(1));
    return !Value || Value->getValue().ugt(Least);
  };
  return Exceeds("llvm.loop.vectorize.enable", 0) ||
         Exceeds("llvm.loop.vectorize.width", 1);
}

/// Of two zeros, these may return either.
static bool picksEitherZero(const Instruction &I,
                            const TargetLibraryInfo &TLI) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call &&
         is_contained({Intrinsic::minnum, Intrinsic::maxnum},
                      getIntrinsicForCallSite(*Call, &TLI)) &&
         none_of(Call->args(), [](const Value *Operand) {
           return isa<ConstantFP>(Operand) &&
                  !cast<ConstantFP>(Operand)->isZero();
         });
}

bool hasOneResult(ArrayRef<BasicBlock *> Blocks, const TargetLibraryInfo &TLI) {
  constexpr size_t MostBlocks = 4096;
  SetVector<BasicBlock *> All(Blocks.begin(), Blocks.end());
  bool Multiplies = false, Adds = false, HasFloats = false, HasPragma = false;
  // XLA's code generator fuses them whatever their flags.
  auto MayFuse = [IsXla = isXlaModule(*Blocks.front()->getModule())](
                     const Instruction &I) {
    return IsXla || I.hasAllowContract();
  };
  // Also through memory, a product may meet a sum in one version only.
  auto Note = [&](const Value *V) {
    const auto *I = dyn_cast<Instruction>(V);
    Multiplies |= I &&
                  (I->getOpcode() == Instruction::FMul ||
                   I->getOpcode() == Instruction::FDiv) &&
                  MayFuse(*I);
  };
  for (size_t Place = 0; Place < All.size(); ++Place) {
    for (Instruction &I : *All[Place]) {
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->getCalledFunction()) {
        Function &Callee = *Call->getCalledFunction();
        if (TLI.isFunctionVectorizable(Callee.getName()) ||
            All.size() > MostBlocks)
          return false;
        All.insert_range(make_pointer_range(Callee));
      }
      HasPragma |= asksForVectors(I);
      if (!isa<FPMathOperator>(I))
        continue;
      HasFloats = true;
      if (I.hasAllowReassoc() || I.hasAllowReciprocal() || I.hasApproxFunc() ||
          I.hasNoSignedZeros() || picksEitherZero(I, TLI))
        return false;
      Note(&I);
      for_each(I.operand_values(), Note);
      Adds |= (I.getOpcode() == Instruction::FAdd ||
               I.getOpcode() == Instruction::FSub) &&
              MayFuse(I);
    }
  }
  return !(Multiplies && Adds) && !(HasFloats && HasPragma);
}

} // namespace polly
