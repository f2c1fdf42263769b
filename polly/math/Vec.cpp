#include "polly/math/Vec.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polly::math {

unsigned Vec::lanes() const {
  auto *Vector = dyn_cast<FixedVectorType>(type());
  return Vector ? Vector->getNumElements() : 1;
}

Vec Vec::like(const Vec &Other) const {
  if (!Other.isNumber())
    return Other;
  return with(
      type()->isFPOrFPVectorTy()
          ? ConstantFP::get(type(), Other.Real)
          : ConstantInt::get(
                type(),
                APInt(64, Other.Integer).trunc(type()->getScalarSizeInBits())));
}

static Type *floatsLike(const Vec &X, unsigned Bits) {
  return X.type()->getWithNewType(Bits == 64 ? X.builder().getDoubleTy()
                                             : X.builder().getFloatTy());
}

Vec Vec::bits() const {
  return with(
      builder().CreateBitCast(V, type()->getWithNewType(builder().getIntNTy(
                                     type()->getScalarSizeInBits()))));
}

Vec Vec::asFloat() const {
  return with(builder().CreateBitCast(
      V, floatsLike(*this, type()->getScalarSizeInBits())));
}

Vec Vec::toFloat(unsigned Bits) const {
  Type *T = floatsLike(*this, Bits);
  return with(type()->isFPOrFPVectorTy() ? builder().CreateFPCast(V, T)
                                         : builder().CreateSIToFP(V, T));
}

Vec Vec::toInteger(unsigned Bits) const {
  Builder &B = builder();
  Type *T = type()->getWithNewType(B.getIntNTy(Bits));
  return with(type()->isFPOrFPVectorTy() ? B.CreateFreeze(B.CreateFPToSI(V, T))
                                         : B.CreateZExtOrTrunc(V, T));
}

static bool isForGPU(const Module &M) {
  return M.getTargetTriple().isNVPTX() || M.getTargetTriple().isSPIROrSPIRV();
}

static Vec typedOf(const Vec &A, const Vec &B) { return A.isNumber() ? B : A; }

static Vec apply(Instruction::BinaryOps OnIntegers,
                 Instruction::BinaryOps OnFloats, const Vec &A, const Vec &B) {
  Vec Typed = typedOf(A, B);
  bool IsFloat = Typed.type()->isFPOrFPVectorTy();
  auto Operand = [&](const Vec &Own) -> Value * {
    Value *V = Typed.like(Own).value();
    // Under -ffp-contract=fast, the back end fuses whatever the flags say.
    const auto *Made = dyn_cast<Instruction>(V);
    return Made && !isForGPU(*Made->getModule()) &&
                   Made->getOpcode() == Instruction::FMul &&
                   is_contained({Instruction::FAdd, Instruction::FSub},
                                OnFloats)
               ? Typed.builder().CreateArithmeticFence(V, V->getType())
               : V;
  };
  Value *Left = Operand(A), *Right = Operand(B);
  return Typed.with(Typed.builder().CreateBinOp(IsFloat ? OnFloats : OnIntegers,
                                                Left, Right));
}

static Vec apply(Instruction::BinaryOps Code, const Vec &A, const Vec &B) {
  return apply(Code, Code, A, B);
}

static Vec compare(CmpInst::Predicate OnIntegers, CmpInst::Predicate OnFloats,
                   const Vec &A, const Vec &B) {
  Vec Typed = typedOf(A, B);
  return Typed.with(Typed.builder().CreateCmp(
      Typed.type()->isFPOrFPVectorTy() ? OnFloats : OnIntegers,
      Typed.like(A).value(), Typed.like(B).value()));
}

Product::operator Vec() const {
  return apply(Instruction::Mul, Instruction::FMul, Left, Right);
}

Vec operator+(const Vec &A, const Vec &B) {
  return apply(Instruction::Add, Instruction::FAdd, A, B);
}
Vec operator+(const Product &A, const Vec &B) {
  Vec Typed = typedOf(A.Left, A.Right);
  return Typed.context().Fuses && Typed.type()->isFPOrFPVectorTy()
             ? fma(A.Left, A.Right, B)
             : Vec(A) + B;
}
Vec operator+(const Vec &A, const Product &B) { return B + A; }
Vec operator+(const Product &A, const Product &B) { return A + Vec(B); }
Vec operator-(const Vec &A) {
  return A.type()->isFPOrFPVectorTy()
             ? A.with(A.builder().CreateFNeg(A.value()))
             : 0 - A;
}
Vec operator-(const Vec &A, const Vec &B) {
  return apply(Instruction::Sub, Instruction::FSub, A, B);
}
Vec operator-(const Product &A, const Vec &B) {
  return A + -typedOf(A.Left, A.Right).like(B);
}
Vec operator-(const Vec &A, const Product &B) {
  return A + B.Left * -typedOf(B.Left, B.Right).like(B.Right);
}
Vec operator/(const Vec &A, const Vec &B) {
  return apply(Instruction::FDiv, A, B);
}
Vec operator&(const Vec &A, const Vec &B) {
  return apply(Instruction::And, A, B);
}
Vec operator|(const Vec &A, const Vec &B) {
  return apply(Instruction::Or, A, B);
}
Vec operator^(const Vec &A, const Vec &B) {
  return apply(Instruction::Xor, A, B);
}
Vec operator!(const Vec &A) { return A ^ true; }
Vec operator<<(const Vec &A, const Vec &B) {
  return apply(Instruction::Shl, A, B);
}
Vec operator>>(const Vec &A, const Vec &B) {
  return apply(Instruction::LShr, A, B);
}
Vec operator<(const Vec &A, const Vec &B) {
  return compare(CmpInst::ICMP_SLT, CmpInst::FCMP_OLT, A, B);
}
Vec operator<=(const Vec &A, const Vec &B) {
  return compare(CmpInst::ICMP_SLE, CmpInst::FCMP_OLE, A, B);
}
Vec operator==(const Vec &A, const Vec &B) {
  return compare(CmpInst::ICMP_EQ, CmpInst::FCMP_OEQ, A, B);
}

Vec fma(const Vec &A, const Vec &B, const Vec &C) {
  Vec Typed = typedOf(A, B);
  return Typed.with(Typed.builder().CreateFMA(
      Typed.like(A).value(), Typed.like(B).value(), Typed.like(C).value()));
}

Vec abs(const Vec &X) {
  return X.with(X.builder().CreateUnaryIntrinsic(Intrinsic::fabs, X.value()));
}

Vec trunc(const Vec &X) {
  return X.with(X.builder().CreateUnaryIntrinsic(Intrinsic::trunc, X.value()));
}

Vec signedShift(const Vec &X, unsigned Right) {
  return apply(Instruction::AShr, X, Right);
}

Vec flipSign(const Vec &X, const Vec &Sign) {
  return (X.bits() ^ (Sign.bits() & X.like(-0.0).bits())).asFloat();
}

Vec select(const Vec &Mask, const Vec &Then, const Vec &Else) {
  Vec Typed = typedOf(Then, Else);
  return Mask.with(Mask.builder().CreateSelect(
      Mask.value(), Typed.like(Then).value(), Typed.like(Else).value()));
}

Vec selectLazily(const Vec &Mask, function_ref<Vec()> Then, const Vec &Else) {
  Builder &B = Mask.builder();
  return Mask.with(B.valueIf(
      Mask.type()->isVectorTy() ? B.CreateOrReduce(Mask.value()) : Mask.value(),
      [&] { return select(Mask, Then(), Else).value(); }, Else.value()));
}

Vec horner(const Vec &X, ArrayRef<Vec> Coefficients) {
  Vec Sum = Coefficients.back();
  for (const Vec &Next : reverse(Coefficients.drop_back()))
    Sum = X * Sum + Next;
  return Sum;
}

Vec polynomial(const Vec &X, ArrayRef<Vec> Coefficients) {
  if (!X.isDouble())
    return horner(X, Coefficients);
  SmallVector<Vec, 5> Powers{1, X * X};
  Vec Sum = horner(X, Coefficients.take_front(2));
  for (size_t Pair = 1; 2 * Pair < Coefficients.size(); ++Pair) {
    if (Pair > 1)
      Powers.push_back(Powers[Pair / 2] * Powers[Pair - Pair / 2]);
    Sum = Sum + Powers[Pair] *
                    horner(X, Coefficients.drop_front(2 * Pair).take_front(2));
  }
  return Sum;
}

static GlobalVariable *globalOf(Table Words, Module &M) {
  static const struct {
    const char *Name;
    std::initializer_list<uint64_t> Contents;
  } All[] = {
#define POLLY_MATH_TABLE(Name, ...) {"polly.math." #Name, {__VA_ARGS__}},
#include "polly/math/Tables.inc"
#undef POLLY_MATH_TABLE
  };
  const auto &[Name, Contents] = All[static_cast<unsigned>(Words)];
  if (GlobalVariable *Known = M.getNamedGlobal(Name))
    return Known;
  // Global memory in PTX, and constant memory in OpenCL.
  unsigned Space = M.getTargetTriple().isNVPTX() ? 1 : isForGPU(M) ? 2 : 0;
  Constant *Value = ConstantDataArray::getFP(Type::getDoubleTy(M.getContext()),
                                             ArrayRef(Contents));
  auto *Own = new GlobalVariable(M, Value->getType(), /*isConstant=*/true,
                                 GlobalValue::InternalLinkage, Value, Name,
                                 nullptr, GlobalValue::NotThreadLocal, Space);
  Own->setAlignment(Align(64));
  return Own;
}

/// Gathers are slower than this on most processors.
static SmallVector<Value *, 16> loadEachLane(Table Words, const Vec &Index,
                                             Type *T) {
  Builder &B = Index.builder();
  Value *Start = globalOf(Words, B.module());
  SmallVector<Value *, 16> Loads;
  for (unsigned Lane : seq(Index.lanes())) {
    Value *Own = Index.type()->isVectorTy()
                     ? B.CreateExtractElement(Index.value(), Lane)
                     : Index.value();
    Loads.push_back(B.CreateLoad(
        T, B.CreateInBoundsGEP(B.getDoubleTy(), Start,
                               B.CreateZExt(Own, B.getInt64Ty()))));
  }
  return Loads;
}

Vec lookUp(Table Words, const Vec &Index) {
  Builder &B = Index.builder();
  Value *All = PoisonValue::get(floatsLike(Index, 64));
  for (auto [Lane, Own] :
       enumerate(loadEachLane(Words, Index, B.getDoubleTy())))
    All = All->getType()->isVectorTy() ? B.CreateInsertElement(All, Own, Lane)
                                       : Own;
  return Index.with(All);
}

std::pair<Vec, Vec> lookUpPair(Table Words, const Vec &Index) {
  Builder &B = Index.builder();
  unsigned Lanes = Index.lanes();
  if (Lanes % 2 != 0)
    return {lookUp(Words, Index), lookUp(Words, Index + 1)};
  SmallVector<Value *, 8> Halves[2];
  for (auto [Lane, Own] : enumerate(loadEachLane(
           Words, Index, FixedVectorType::get(B.getDoubleTy(), 2))))
    Halves[Lane % 2].push_back(Own);
  auto Joined = [&](ArrayRef<Value *> Pairs) {
    return Pairs.size() == 1 ? Pairs[0] : concatenateVectors(B, Pairs);
  };
  Value *Even = Joined(Halves[0]), *Odd = Joined(Halves[1]);
  // No element then leaves its 128 bits.
  auto Column = [&](unsigned Number) {
    SmallVector<int, 16> Mask;
    for (unsigned Lane : seq(Lanes))
      Mask.push_back(
          static_cast<int>(Lane % 2 * Lanes + Lane / 2 * 2 + Number));
    return Index.with(B.CreateShuffleVector(Even, Odd, Mask));
  };
  return {Column(0), Column(1)};
}

} // namespace polly::math
