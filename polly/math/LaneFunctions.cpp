#include "polly/math/LaneFunctions.h"

#include "polly/extract/MathCalls.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polly::math {

constexpr StringLiteral LanesAttribute = "polly-lanes";

LaneResults LaneFunctions::call(Routine Own, Value *Number,
                                ArrayRef<Value *> Arguments) {
  auto *Vector = cast<FixedVectorType>(Arguments[0]->getType());
  Type *Bits = B.getIntNTy(Vector->getNumElements()), *Word = B.getInt64Ty();
  StructType *Fields = StructType::get(Vector, Word, Word);
  SmallVector<Value *, 3> All{Number};
  append_range(All, Arguments);
  bool IsFixed = isa<Constant>(Number);

  auto Define = [&](ArrayRef<Value *> Formal) {
    auto Return = [&](Value *Result, Value *Missing,
                      Value *OutOfRange = nullptr) {
      Value *Parts[] = {Result, B.CreateZExt(Missing, Word),
                        OutOfRange ? B.CreateZExt(OutOfRange, Word)
                                   : B.integer(0)};
      Value *All = PoisonValue::get(B.getCurrentFunctionReturnType());
      for (auto [Place, Part] : enumerate(Parts))
        All = B.CreateInsertValue(All, Part, Place);
      B.CreateRet(All);
    };
    auto ReturnWithLimits = [&](Value *Result, Value *Missing) {
      BasicBlock *Fork = B.GetInsertBlock(), *Some = B.addBlock("limits"),
                 *None = B.addBlock("whole");
      B.SetInsertPoint(Some);
      if (std::optional<Limit> Known = limitOf(B, Own, Formal[1])) {
        Value *Either = B.CreateOr(Known->IsOutOfRange, Known->IsSilent);
        Return(B.CreateSelect(Either, ConstantFP::get(Vector, Known->Result),
                              Result),
               B.CreateAnd(Missing, B.CreateNot(B.CreateBitCast(Either, Bits))),
               B.CreateBitCast(Known->IsOutOfRange, Bits));
      } else {
        Return(Result, Missing);
      }
      B.SetInsertPoint(Fork);
      B.CreateCondBr(B.CreateIsNotNull(Missing), Some, None);
      B.markUnlikely(Fork);
      B.SetInsertPoint(None);
      Return(Result, Missing);
    };
    for (auto [Place, Chosen] : enumerate(variantsOf(Own, HasFMA))) {
      BasicBlock *Taken = B.addBlock("variant"), *Next = B.addBlock("other");
      B.CreateCondBr(B.CreateICmpEQ(Formal[0], B.getInt8(Place + 1)), Taken,
                     Next);
      B.SetInsertPoint(Taken);
      auto [Result, IsValid] =
          compute(B, Own, Chosen, HasFMA, Formal.drop_front());
      ReturnWithLimits(Result.value(),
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
    Lanes = B.outline(Name, Fields, Parameters, Define);
    Function &F = *Lanes.Callee;
    F.setDoesNotAccessMemory();
    F.setWillReturn();
    for (const char *Licence : {"no-infs-fp-math", "no-nans-fp-math",
                                "no-signed-zeros-fp-math", "unsafe-fp-math"})
      F.removeFnAttr(Licence);
    F.addFnAttr(LanesAttribute);
  }
  Value *Made = B.call(Lanes, All);
  return {B.CreateExtractValue(Made, 0),
          B.CreateTrunc(B.CreateExtractValue(Made, 1), Bits),
          B.CreateTrunc(B.CreateExtractValue(Made, 2), Bits)};
}

bool mergeLaneFunctions(Module &M) {
  SmallVector<Function *> Kept;
  bool HasMerged = false;
  for (Function &F : make_early_inc_range(M)) {
    if (!F.hasFnAttribute(LanesAttribute) || !F.hasLocalLinkage())
      continue;
    Function *Twin = findTwin(F, Kept);
    if (!Twin) {
      Kept.push_back(&F);
      continue;
    }
    F.replaceAllUsesWith(Twin);
    F.eraseFromParent();
    HasMerged = true;
  }
  return HasMerged;
}

} // namespace polly::math
