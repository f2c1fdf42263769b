#include "polly/emit/KernelOperations.h"

#include "polly/emit/Lanewise.h"
#include "polly/extract/prepare/Screen.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace polly {

static bool isKernelType(const Type *T) {
  return T->isFloatTy() || T->isDoubleTy() ||
         (T->isIntegerTy() &&
          is_contained({1U, 8U, 16U, 32U, 64U}, T->getIntegerBitWidth()));
}

static bool isExact(Opcode Code) {
  using O = Opcode;
  if (Code >= O::Add && Code <= O::Freeze)
    return Code != O::FRem;
  return is_contained({O::DivideByConstant,
                       O::ErrnoSquareRoot,
                       O::smin,
                       O::smax,
                       O::umin,
                       O::umax,
                       O::abs,
                       O::ctpop,
                       O::ctlz,
                       O::cttz,
                       O::bswap,
                       O::fshl,
                       O::fshr,
                       O::sadd_sat,
                       O::uadd_sat,
                       O::ssub_sat,
                       O::usub_sat,
                       O::scmp,
                       O::ucmp,
                       O::fabs,
                       O::copysign,
                       O::fmuladd,
                       O::minnum,
                       O::maxnum,
                       O::minimum,
                       O::maximum,
                       O::minimumnum,
                       O::maximumnum,
                       O::fma,
                       O::floor,
                       O::ceil,
                       O::trunc,
                       O::rint,
                       O::nearbyint,
                       O::roundeven,
                       O::round,
                       O::sqrt,
                       O::expect,
                       O::fptosi_sat,
                       O::fptoui_sat},
                      Code);
}

static bool hasApproximation(Opcode Code, const Type *T, bool IsOpenCL) {
  using O = Opcode;
  if (IsOpenCL)
    return Code >= O::pow && Code <= O::tanh;
  return T->isFloatTy() && Code >= O::exp && Code <= O::cos;
}

/// SPIR-V has no arithmetic on booleans.
static bool countsInBooleans(const Instruction &I) {
  return I.getOperand(0)->getType()->isIntegerTy(1) && !I.isBitwiseLogicOp() &&
         !isa<SelectInst, FreezeInst, ZExtInst, SExtInst, UIToFPInst>(I) &&
         !(isa<ICmpInst>(I) && cast<ICmpInst>(I).isEquality());
}

bool usesOwnMath(const Instruction &I, Opcode Code, MathCall Math,
                 const Options &Opts) {
  // It leaves a few lanes in a hundred to the library.
  bool IsPartial =
      Math.Function == MathFunction::Atan2 && I.getType()->isDoubleTy();
  return Math.Lanes == MathLanes::Own && !IsPartial &&
         !(hasApproximation(Code, I.getType(), Opts.usesOpenCL()) &&
           (I.hasApproxFunc() || Opts.ApproximateOnDevice));
}

static std::optional<Reason> checkComputation(const Instruction &I, Opcode Code,
                                              const Options &Opts) {
  if (isExact(Code) && !countsInBooleans(I))
    return std::nullopt;
  const auto *Call = dyn_cast<CallInst>(&I);
  std::string Name =
      Call && !isa<IntrinsicInst>(Call) && Call->getCalledFunction()
          ? Call->getCalledFunction()->getName().str()
          : infoOf(Code).Name;
  if (!hasApproximation(Code, I.getType(), Opts.usesOpenCL()))
    return reasonAt(&I, ReasonKind::UnsupportedInstruction,
                    "the GPU has no '" + Name +
                        "' that does what the CPU's does");
  if (!I.hasApproxFunc() && !Opts.ApproximateOnDevice)
    return reasonAt(&I, ReasonKind::UnsupportedInstruction,
                    "the GPU's '" + Name +
                        "' gives other bits, and the call has no flag afn");
  return std::nullopt;
}

std::optional<Reason> checkKernelOperations(const BoundScop &Modelled,
                                            const Options &Opts) {
  const Scop &S = Modelled.Model;
  for (const Statement &Stmt : S.Statements) {
    for (const Operation &Op : Stmt.Operations) {
      if (Op.K == Operation::Kind::Compute &&
          !usesOwnMath(*Modelled.IR.Computations[Op.Source], Op.Code, Op.Math,
                       Opts))
        if (std::optional<Reason> Why = checkComputation(
                *Modelled.IR.Computations[Op.Source], Op.Code, Opts))
          return Why;
      if (Op.K == Operation::Kind::Store &&
          Stmt.writesInOwnLoop(Stmt.Accesses[Op.Source].Array))
        return Reason{ReasonKind::UnboundedAccess,
                      "it stores in a loop that depends on data"};
      if (!isKernelType(Modelled.IR.Types[Op.Type]))
        return Reason{ReasonKind::UnsupportedType,
                      Modelled.IR.Types[Op.Type]->isPointerTy()
                          ? "it computes with addresses, or with a subscript "
                            "that is not affine"
                          : "it computes with the type " +
                                S.Types[Op.Type].Name};
    }
  }
  return std::nullopt;
}

/// Spelled out, since GPUs differ on NaNs and on the signs of zeros.
static Value *extremeOf(IRBuilder<> &B, Intrinsic::ID ID, Value *X, Value *Y) {
  bool IsMinimum = is_contained(
      {Intrinsic::minnum, Intrinsic::minimum, Intrinsic::minimumnum}, ID);
  Value *Result = B.CreateSelect(
      B.CreateFCmp(IsMinimum ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT, Y, X), Y,
      X);
  if (ID != Intrinsic::minnum && ID != Intrinsic::maxnum) {
    Type *Bits = B.getIntNTy(X->getType()->getScalarSizeInBits());
    Value *First = B.CreateBitCast(X, Bits), *Second = B.CreateBitCast(Y, Bits);
    Value *Both =
        IsMinimum ? B.CreateOr(First, Second) : B.CreateAnd(First, Second);
    Value *Tied = B.CreateBitCast(Both, X->getType());
    Result = B.CreateSelect(B.CreateFCmpOEQ(X, Y), Tied, Result);
  }
  bool KeepsNaN = ID == Intrinsic::minimum || ID == Intrinsic::maximum;
  Value *Tested = KeepsNaN ? Y : X;
  return B.CreateSelect(B.CreateFCmpUNO(Tested, Tested), Y, Result);
}

/// From the few functions that PTX has. Null if \p ID is none of them.
static Value *approximate(IRBuilder<> &B, Intrinsic::ID ID, Value *X) {
  FastMathFlags Approximate;
  Approximate.setApproxFunc();
  auto Times = [&](Value *V, double Factor) {
    return B.CreateFMul(V, ConstantFP::get(V->getType(), Factor));
  };
  auto Log2 = [&] {
    return B.CreateIntrinsic(Intrinsic::nvvm_lg2_approx_f, X);
  };
  switch (ID) {
  case Intrinsic::exp:
  case Intrinsic::exp10:
    X = Times(X, numbers::log2e * (ID == Intrinsic::exp ? 1 : numbers::ln10));
    return B.CreateUnaryIntrinsic(Intrinsic::exp2, X, Approximate);
  case Intrinsic::exp2:
  case Intrinsic::sin:
  case Intrinsic::cos:
    return B.CreateUnaryIntrinsic(ID, X, Approximate);
  case Intrinsic::log2:
    return Log2();
  case Intrinsic::log:
  case Intrinsic::log10:
    return Times(Log2(),
                 numbers::ln2 / (ID == Intrinsic::log ? 1 : numbers::ln10));
  default:
    return nullptr;
  }
}

/// What stands for \p Call, whose callee belongs to the host's module.
static Value *replacementFor(CallInst &Call, bool Fuses) {
  IRBuilder<> B(&Call);
  SmallVector<Value *, 3> Arguments(Call.args());
  Value *X = Arguments[0];
  Intrinsic::ID ID = Call.getIntrinsicID();
  if (Call.getModule()->getTargetTriple().isNVPTX())
    if (Value *Result = approximate(B, ID, X))
      return Result;
  switch (ID) {
  case Intrinsic::not_intrinsic:
    // The library's square root. The CPU version will run, and set errno.
    IRBuilder<>(SplitBlockAndInsertIfThen(
                    B.CreateFCmpOLT(X, ConstantFP::getZero(X->getType())),
                    Call.getIterator(), /*Unreachable=*/false))
        .CreateStore(B.getInt32(1), Call.getFunction()->getArg(0));
    B.SetInsertPoint(&Call);
    ID = Intrinsic::sqrt;
    break;
  case Intrinsic::fmuladd:
    if (!Fuses)
      return B.CreateFAdd(B.CreateFMul(X, Arguments[1]), Arguments[2]);
    ID = Intrinsic::fma;
    break;
  case Intrinsic::nearbyint:
  case Intrinsic::roundeven:
    ID = Intrinsic::rint;
    break;
  case Intrinsic::expect:
    return X;
  case Intrinsic::minnum:
  case Intrinsic::maxnum:
  case Intrinsic::minimum:
  case Intrinsic::maximum:
  case Intrinsic::minimumnum:
  case Intrinsic::maximumnum:
    return extremeOf(B, ID, X, Arguments[1]);
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    return saturate(B, X, Call.getType(), ID == Intrinsic::fptosi_sat);
  case Intrinsic::scmp:
  case Intrinsic::ucmp: {
    auto Test = [&](CmpInst::Predicate Which) {
      return B.CreateZExt(B.CreateICmp(Which, X, Arguments[1]), Call.getType());
    };
    Value *IsGreater = Test(CmpIntrinsic::getGTPredicate(ID));
    return B.CreateSub(IsGreater, Test(CmpIntrinsic::getLTPredicate(ID)));
  }
  default:
    break;
  }
  return B.CreateIntrinsic(Call.getType(), ID, Arguments);
}

/// The fused form of \p Sum, if its flags and its product's allow one.
static Value *fused(Instruction &Sum) {
  bool IsDifference = Sum.getOpcode() == Instruction::FSub;
  if ((!IsDifference && Sum.getOpcode() != Instruction::FAdd) ||
      !Sum.hasAllowContract())
    return nullptr;
  for (unsigned Side : {0, 1}) {
    auto *Product = dyn_cast<Instruction>(Sum.getOperand(Side));
    if (!Product || Product->getOpcode() != Instruction::FMul ||
        !Product->hasAllowContract() || !Product->hasOneUse())
      continue;
    IRBuilder<> B(&Sum);
    Value *Factor = Product->getOperand(0), *Term = Sum.getOperand(1 - Side);
    if (Value *&Negated = Side == 1 ? Factor : Term; IsDifference)
      Negated = B.CreateFNeg(Negated);
    return B.CreateIntrinsic(Sum.getType(), Intrinsic::fma,
                             {Factor, Product->getOperand(1), Term});
  }
  return nullptr;
}

void adaptOperations(Function &Kernel, bool Fuses) {
  bool IsPTX = Kernel.getParent()->getTargetTriple().isNVPTX();
  auto All = to_vector(make_pointer_range(instructions(Kernel)));
  for (Instruction *I : All) {
    I->setDebugLoc({});
    if (auto *Load = dyn_cast<LoadInst>(I))
      Load->setVolatile(false);
    else if (!isa<StoreInst>(I) && !(IsPTX && I->isTerminator()))
      I->dropUnknownNonDebugMetadata();
    Value *New = Fuses ? fused(*I) : nullptr;
    if (auto *Call = dyn_cast<CallInst>(I);
        Call && Call->getCalledFunction()->getParent() != Kernel.getParent())
      New = replacementFor(*Call, Fuses);
    // SPIR-V has no poison.
    if (!IsPTX && isa<FreezeInst>(I))
      New = I->getOperand(0);
    if (New) {
      I->replaceAllUsesWith(New);
      I->eraseFromParent();
    }
  }
  // The back ends would take these flags for leave to divide roughly.
  for (Instruction &I : instructions(Kernel)) {
    if (isa<FPMathOperator>(I) && !isa<CallInst>(I))
      I.copyFastMathFlags(FastMathFlags());
    if (!IsPTX)
      I.dropPoisonGeneratingFlags();
  }
}

} // namespace polly
