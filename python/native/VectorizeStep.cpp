#include "python/native/VectorizeStep.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Vectorize/SLPVectorizer.h"

using namespace llvm;

namespace polly_jit {

PreservedAnalyses VectorizeStepPass::run(Function &F,
                                         FunctionAnalysisManager &Analyses) {
  constexpr unsigned MuchWork = 64, Division = 8;
  unsigned Work = 0;
  for (const Instruction &I : instructions(F)) {
    if (!I.getType()->isFloatingPointTy() || !isa<BinaryOperator, CallInst>(I))
      continue;
    // The lanes would part for each call of the library.
    if (const auto *Call = dyn_cast<CallInst>(&I);
        Call &&
        is_contained<Intrinsic::ID>(
            {Intrinsic::not_intrinsic, Intrinsic::sin, Intrinsic::cos,
             Intrinsic::tan, Intrinsic::pow, Intrinsic::atan2, Intrinsic::log},
            Call->getIntrinsicID()))
      return PreservedAnalyses::all();
    Work += I.getOpcode() == Instruction::FDiv ? Division : 1;
  }
  return Work < MuchWork ? PreservedAnalyses::all()
                         : SLPVectorizerPass().run(F, Analyses);
}

} // namespace polly_jit
