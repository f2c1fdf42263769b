#include "polly/math/LaneFunctions.h"

#include "polly/extract/MathCalls.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/FunctionComparator.h"

using namespace llvm;

namespace polly::math {

constexpr StringLiteral LanesAttribute = "polly-lanes";

std::pair<Value *, Value *> LaneFunctions::call(Routine Own, Value *Number,
                                                ArrayRef<Value *> Arguments) {
  auto *Vector = cast<FixedVectorType>(Arguments[0]->getType());
  Type *Bits = B.getIntNTy(Vector->getNumElements()), *Word = B.getInt64Ty();
  StructType *Pair = StructType::get(Vector, Word);
  SmallVector<Value *, 3> All{Number};
  for (Value *Argument : Arguments)
    All.push_back(B.CreateFreeze(Argument));
  bool IsFixed = isa<Constant>(Number);

  auto Define = [&](ArrayRef<Value *> Formal) {
    auto Return = [&](Value *Result, Value *Left) {
      Value *Both[] = {Result, B.CreateZExt(Left, Word)};
      B.CreateAggregateRet(Both, 2);
    };
    for (auto [Place, Chosen] : enumerate(variantsOf(Own, HasFMA))) {
      BasicBlock *Taken = B.addBlock("variant"), *Next = B.addBlock("other");
      B.CreateCondBr(B.CreateICmpEQ(Formal[0], B.getInt8(Place + 1)), Taken,
                     Next);
      B.SetInsertPoint(Taken);
      auto [Result, IsValid] =
          compute(B, Own, Chosen, HasFMA, Formal.drop_front());
      Return(Result.value(),
             B.CreateNot(B.CreateBitCast(IsValid.value(), Bits)));
      B.SetInsertPoint(Next);
      if (IsFixed)
        break;
    }
    Return(Formal[1], Constant::getAllOnesValue(Bits));
  };
  Closure &Lanes = Known[{Own, Vector->getNumElements(), IsFixed}];
  if (!Lanes.Callee) {
    std::string Name = symbolOf(Own.Function, Own.IsDouble) + "." +
                       utostr(Vector->getNumElements());
    SmallVector<Type *, 3> Parameters(All.size(), Vector);
    Parameters[0] = Number->getType();
    Lanes = B.outline(Name, Pair, Parameters, Define);
    Function &F = *Lanes.Callee;
    F.setDoesNotAccessMemory();
    F.setWillReturn();
    for (const char *Licence : {"no-infs-fp-math", "no-nans-fp-math",
                                "no-signed-zeros-fp-math", "unsafe-fp-math"})
      F.removeFnAttr(Licence);
    F.addFnAttr(LanesAttribute);
  }
  Value *Both = B.call(Lanes, All);
  return {B.CreateExtractValue(Both, 0),
          B.CreateBitCast(B.CreateTrunc(B.CreateExtractValue(Both, 1), Bits),
                          Vector->getWithNewType(B.getInt1Ty()))};
}

bool mergeLaneFunctions(Module &M) {
  GlobalNumberState Numbers;
  SmallVector<Function *> Kept;
  bool HasMerged = false;
  for (Function &F : make_early_inc_range(M)) {
    if (!F.hasFnAttribute(LanesAttribute) || !F.hasLocalLinkage())
      continue;
    auto *Twin = find_if(Kept, [&](Function *Earlier) {
      return FunctionComparator(Earlier, &F, &Numbers).compare() == 0;
    });
    if (Twin == Kept.end()) {
      Kept.push_back(&F);
      continue;
    }
    F.replaceAllUsesWith(*Twin);
    F.eraseFromParent();
    HasMerged = true;
  }
  return HasMerged;
}

} // namespace polly::math
