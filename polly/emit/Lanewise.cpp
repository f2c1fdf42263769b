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

std::pair<Value *, Value *> roundToInteger(IRBuilderBase &B, Value *X,
                                           bool TiesAway) {
  Type *T = X->getType(), *Long = T->getWithNewType(B.getInt64Ty());
  X = B.CreateFreeze(X);
  Value *Fits = B.CreateFCmpOLT(B.CreateUnaryIntrinsic(Intrinsic::fabs, X),
                                ConstantFP::get(T, TiesAway ? 0x1p31 : 0x1p51));
  // This also keeps a product from being fused with the sum below.
  X = B.CreateSelect(Fits, X, Constant::getNullValue(T));
  if (!TiesAway) {
    // The sum has the integer's magnitude in its low bits, rounded in the
    // current mode.
    Type *Double = T->getWithNewType(B.getDoubleTy());
    X = B.CreateFPExt(X, Double);
    Value *Shifter = B.CreateCopySign(ConstantFP::get(Double, 0x1.8p52), X);
    Value *Start = B.CreateBitCast(Shifter, Long),
          *Size = B.CreateSub(B.CreateBitCast(B.CreateFAdd(X, Shifter), Long),
                              Start);
    return {B.CreateSelect(B.CreateIsNeg(Start), B.CreateNeg(Size), Size),
            B.CreateNot(Fits)};
  }
  Value *Whole = B.CreateFPToSI(X, T->getWithNewType(B.getInt32Ty()));
  Value *Rest = B.CreateFSub(X, B.CreateSIToFP(Whole, T));
  Value *Up =
      B.CreateZExt(B.CreateFCmpOGE(Rest, ConstantFP::get(T, 0.5)), Long);
  Value *Down =
      B.CreateSExt(B.CreateFCmpOLE(Rest, ConstantFP::get(T, -0.5)), Long);
  return {B.CreateAdd(B.CreateSExt(Whole, Long), B.CreateAdd(Up, Down)),
          B.CreateNot(Fits)};
}

Value *addProducts(Builder &B, Value *Sum, Value *First, Value *Second,
                   unsigned Parts) {
  unsigned Lanes = cast<FixedVectorType>(Sum->getType())->getNumElements();
  Type *Narrow = FixedVectorType::get(B.getIntNTy(32 / Parts), Parts * Lanes);
  First = B.CreateBitCast(First, Narrow);
  Second = B.CreateBitCast(Second, Narrow);
  // LLVM does not find the instructions once one operand is a broadcast.
  constexpr Intrinsic::ID OfHalves[] = {Intrinsic::x86_sse2_pmadd_wd,
                                        Intrinsic::x86_avx2_pmadd_wd,
                                        Intrinsic::x86_avx512_pmaddw_d_512},
                          OfBytes[] = {Intrinsic::x86_avx512_vpdpbusd_128,
                                       Intrinsic::x86_avx512_vpdpbusd_256,
                                       Intrinsic::x86_avx512_vpdpbusd_512};
  unsigned Width = Log2_32(Lanes / 4);
  return Parts == 4 ? B.CreateIntrinsic(OfBytes[Width], {Sum, First, Second})
                    : B.CreateAdd(Sum, B.CreateIntrinsic(OfHalves[Width],
                                                         {First, Second}));
}

} // namespace polly
