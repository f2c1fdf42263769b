#include "polly/emit/Lanewise.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicsX86.h"
#include <cmath>

using namespace llvm;

namespace polly {

SmallVector<Value *, 2> outerLanes(Builder &B, Value *Mask) {
  unsigned Lanes = cast<FixedVectorType>(Mask->getType())->getNumElements();
  Value *Numbers =
      B.CreateStepVector(FixedVectorType::get(B.getInt8Ty(), Lanes));
  auto Among = [&](Constant *Others) {
    return B.CreateSelect(Mask, Numbers, Others);
  };
  Value *First = B.CreateIntMinReduce(
      Among(Constant::getAllOnesValue(Numbers->getType())));
  Value *Last =
      B.CreateIntMaxReduce(Among(Constant::getNullValue(Numbers->getType())));
  return {B.CreateZExt(First, B.getInt64Ty()),
          B.CreateZExt(Last, B.getInt64Ty())};
}

Value *saturate(IRBuilderBase &B, Value *X, Type *T, bool IsSigned) {
  unsigned Bits = T->getScalarSizeInBits();
  double Limit = std::ldexp(1.0, static_cast<int>(Bits - IsSigned));
  auto Clamp = [&](Value *Result, CmpInst::Predicate Test, double Bound,
                   const APInt &Extreme) {
    return B.CreateSelect(
        B.CreateFCmp(Test, X, ConstantFP::get(X->getType(), Bound)),
        ConstantInt::get(T, Extreme), Result);
  };
  Value *Result = IsSigned ? B.CreateFPToSI(X, T) : B.CreateFPToUI(X, T);
  Result = Clamp(Result, CmpInst::FCMP_OGE, Limit,
                 IsSigned ? APInt::getSignedMaxValue(Bits)
                          : APInt::getMaxValue(Bits));
  if (IsSigned)
    Result = Clamp(Result, CmpInst::FCMP_OLE, -Limit,
                   APInt::getSignedMinValue(Bits));
  return Clamp(Result, IsSigned ? CmpInst::FCMP_UNO : CmpInst::FCMP_ULE, 0,
               APInt::getZero(Bits));
}

Value *computeLanewise(Builder &B, const Instruction &Original, Opcode Code,
                       Type *T, MutableArrayRef<Value *> Operands) {
  const auto *Call = dyn_cast<CallInst>(&Original);
  if (!Call) {
    Instruction *Copy = Original.clone();
    Copy->mutateType(T);
    for (auto [Place, Operand] : enumerate(Operands))
      Copy->setOperand(Place, Operand);
    return B.Insert(Copy);
  }
  if (infoOf(Code).Vector == VectorForm::Saturating)
    return saturate(B, Operands[0], T, Code == Opcode::fptosi_sat);
  for (auto [Place, Operand] : enumerate(Operands))
    if (isVectorIntrinsicWithScalarOpAtArg(Call->getIntrinsicID(), Place,
                                           nullptr))
      Operand = B.CreateExtractElement(Operand, uint64_t(0));
  return B.CreateIntrinsic(T, Call->getIntrinsicID(), Operands,
                           isa<FPMathOperator>(Call)
                               ? FMFSource(Call->getFastMathFlags())
                               : FMFSource());
}

Value *dotPairs(Builder &B, Value *First, Value *Second) {
  unsigned Lanes = cast<FixedVectorType>(First->getType())->getNumElements();
  Type *Halves = FixedVectorType::get(B.getInt16Ty(), 2 * Lanes);
  // LLVM does not find the instruction once one operand is a broadcast.
  Intrinsic::ID ID = Intrinsic::x86_sse2_pmadd_wd;
  if (Lanes > 4)
    ID = Lanes == 8 ? Intrinsic::x86_avx2_pmadd_wd
                    : Intrinsic::x86_avx512_pmaddw_d_512;
  return B.CreateIntrinsic(
      ID, {B.CreateBitCast(First, Halves), B.CreateBitCast(Second, Halves)});
}

} // namespace polly
