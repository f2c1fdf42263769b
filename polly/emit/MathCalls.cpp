#include "polly/emit/MathCalls.h"

#include "polly/emit/KernelOperations.h"
#include "polly/emit/Probes.h"
#include "polly/extract/Library.h"
#include "polly/extract/MathCalls.h"
#include "polly/loopir/Traversal.h"
#include "polly/runtime/FloatMode.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Module.h"
#include <set>

using namespace llvm;

namespace polly {

static const Instruction &sourceOf(const Emitter &E,
                                   const loopir::Compute &Op) {
  return *E.IR.Computations[numberOf(Op.Source)];
}

static math::Routine routineOf(const Emitter &E, const loopir::Compute &Op) {
  return {Op.Math.Function, sourceOf(E, Op).getType()->isDoubleTy()};
}

VectorMath::VectorMath(Emitter &E, ArrayRef<const loopir::Program *> Programs,
                       const loopir::Program *OnDevice)
    : E(E), Functions(E.B, E.IR.HasFMA) {
  std::map<math::Routine, unsigned> Lanes;
  for (const loopir::Program *P : Programs)
    forEachInstr(P->Body, [&](const loopir::Instr &I) {
      const auto *Op = std::get_if<loopir::Compute>(&I.Op);
      if (Op && I.T.Lanes > 1 && Op->Math.Lanes == MathLanes::Own &&
          !sourceOf(E, *Op).hasApproxFunc())
        Lanes.emplace(routineOf(E, *Op), I.T.Lanes);
    });
  Builder &B = E.B;
  IsAnyKnown = B.getInt1(Lanes.empty());
  SuitsKernels = B.getTrue();
  std::set<math::Routine> InKernels;
  if (OnDevice)
    forEachInstr(OnDevice->Body, [&](const loopir::Instr &I) {
      const auto *Op = std::get_if<loopir::Compute>(&I.Op);
      if (Op && usesOwnMath(sourceOf(E, *Op), Op->Code, Op->Math, E.Opts) &&
          !sourceOf(E, *Op).hasApproxFunc())
        InKernels.insert(Lanes.emplace(routineOf(E, *Op), 4).first->first);
    });
  if (!Lanes.empty())
    IsDefaultMode = roundsToNearest(B);
  for (const auto &Entry : Lanes) {
    Value *Number = B.valueIf(
        IsDefaultMode,
        [&] { return Functions.identify(Entry.first, Entry.second); },
        B.getInt8(math::NoVariant));
    Variants[Entry.first] = Number;
    IsAnyKnown = B.CreateOr(B.CreateIsNotNull(Number), IsAnyKnown);
    if (InKernels.count(Entry.first))
      SuitsKernels =
          B.CreateAnd(B.CreateICmpEQ(Number, B.getInt8(1)), SuitsKernels);
  }
}

void VectorMath::probe() {
  Builder &B = E.B;
  if (!E.Opts.Monitor)
    return;
  for (auto [Own, Number] : Variants) {
    // It goes as its sine does.
    if (Own.Function == MathFunction::CosineOfPair &&
        Variants.count({MathFunction::SineOfPair, Own.IsDouble}))
      continue;
    std::string Name = "'" + symbolOf(Own.Function, Own.IsDouble) + "'";
    Value *IsKnown = B.CreateIsNotNull(Number);
    probeMath(E, IsKnown, "ran " + Name + " in vectors");
    probeMath(E, B.CreateAnd(IsDefaultMode, B.CreateNot(IsKnown)),
              "left " + Name +
                  " to the library, whose function is not a known one");
    probeMath(E, B.CreateNot(IsDefaultMode),
              "left " + Name +
                  " to the library, since the rounding mode was changed");
  }
}

/// The lanes that do not run get an argument on the quickest path of each
/// function.
static SmallVector<Value *, 2>
withHarmlessLanes(Builder &B, ArrayRef<Value *> Operands, Value *Runs) {
  SmallVector<Value *, 2> Arguments;
  for (Value *Operand : Operands)
    Arguments.push_back(B.CreateFreeze(
        Runs ? B.CreateSelect(Runs, Operand,
                              ConstantFP::get(Operand->getType(), 0.5))
             : Operand));
  return Arguments;
}

std::pair<Value *, Value *> VectorMath::computeOwn(const loopir::Compute &Op,
                                                   ArrayRef<Value *> Operands,
                                                   Value *Runs) {
  Builder &B = E.B;
  math::Routine Own = routineOf(E, Op);
  Runs = Runs ? B.CreateFreeze(Runs) : nullptr;
  auto [Values, Missing, OutOfRange] = Functions.call(
      Own, sourceOf(E, Op).hasApproxFunc() ? B.getInt8(1) : Variants.at(Own),
      withHarmlessLanes(B, Operands, Runs));
  Value *Left = Missing;
  // These set errno alike, so one is enough. With ranks, it is the first or the
  // last.
  if (setsErrno(Op.Code))
    Left = B.CreateOr(Left, B.CreateAnd(OutOfRange, B.CreateNeg(OutOfRange)));
  if (!Op.Rank.empty()) {
    Value *Spare = B.CreateBinaryIntrinsic(
        Intrinsic::ctlz, B.CreateOr(OutOfRange, 1), B.getTrue());
    Value *Top = ConstantInt::get(
        Left->getType(),
        APInt::getSignMask(Left->getType()->getIntegerBitWidth()));
    Left = B.CreateOr(Left, B.CreateAnd(OutOfRange, B.CreateLShr(Top, Spare)));
  }
  Left = B.CreateBitCast(Left, CmpInst::makeCmpResultType(Values->getType()));
  return {Values, Runs ? B.CreateAnd(Runs, Left) : Left};
}

Value *computeInKernel(Emitter &E, const loopir::Compute &Op,
                       ArrayRef<Value *> Operands) {
  if (!usesOwnMath(sourceOf(E, Op), Op.Code, Op.Math, E.Opts))
    return nullptr;
  Builder &B = E.B;
  math::Routine Own = routineOf(E, Op);
  math::Outcome Made =
      math::compute(B, Own, math::variantsOf(Own, E.IR.HasFMA).front(),
                    E.IR.HasFMA, to_vector(map_range(Operands, [&](Value *V) {
                      return B.CreateFreeze(V);
                    })));
  B.ifThen(B.CreateNot(Made.IsValid.value()), [&] {
    B.CreateStore(B.getInt32(1), B.GetInsertBlock()->getParent()->getArg(0));
  });
  return Made.Value.value();
}

Value *callVectorLibrary(Builder &B, const VectorCallee &Callee,
                         ArrayRef<Value *> Operands, Value *Runs) {
  auto *Whole = cast<FixedVectorType>(Operands[0]->getType());
  unsigned Lanes = Whole->getNumElements();
  Type *Piece = FixedVectorType::get(Whole->getElementType(), Callee.Lanes);
  FunctionCallee Library = B.external(
      Callee.Name,
      FunctionType::get(Piece, SmallVector<Type *, 2>(Operands.size(), Piece),
                        false));
  cast<Function>(Library.getCallee())->setCallingConv(Callee.CallingConvention);
  SmallVector<Value *, 2> All = withHarmlessLanes(B, Operands, Runs);
  SmallVector<Value *, 4> Results;
  for (unsigned First = 0; First < Lanes; First += Callee.Lanes) {
    // Spare lanes repeat the last.
    SmallVector<int, 16> Mask;
    for (unsigned Lane = First; Lane < First + Callee.Lanes; ++Lane)
      Mask.push_back(static_cast<int>(std::min(Lane, Lanes - 1)));
    SmallVector<Value *, 2> Arguments;
    for (Value *Operand : All)
      Arguments.push_back(B.CreateShuffleVector(Operand, Mask));
    CallInst *Call = B.CreateCall(Library, Arguments);
    Call->setCallingConv(Callee.CallingConvention);
    Call->setDoesNotAccessMemory();
    Call->setDoesNotThrow();
    Call->addFnAttr(Attribute::WillReturn);
    Results.push_back(Call);
  }
  return B.CreateShuffleVector(
      Results.size() == 1 ? Results[0] : concatenateVectors(B, Results),
      createSequentialMask(0, Lanes, 0));
}

void keepFromVectorLibrary(Builder &B, CallInst &Call) {
  // The back end would give a vector of the intrinsic to the library.
  if (Intrinsic::ID ID = Call.getIntrinsicID()) {
    std::string Name = Intrinsic::getBaseName(ID).split('.').second.str() +
                       (Call.getType()->isFloatTy() ? "f" : "");
    if (!canCallByName(B.module(), Name))
      return;
    Call.setCalledFunction(B.external(Name, Call.getFunctionType()));
    Call.setDoesNotAccessMemory();
    Call.setDoesNotThrow();
    Call.addFnAttr(Attribute::WillReturn);
  }
  Call.addFnAttr(Attribute::NoBuiltin);
  Call.removeFnAttr("vector-function-abi-variant");
}

/// \p V in front of \p R, or null.
static Value *computeAhead(Builder &B, Value *V, const Region &R,
                           unsigned Steps = 3) {
  if (!R.defines(V))
    return V;
  auto *I = cast<Instruction>(V);
  if (Steps == 0 || !isa<BinaryOperator, UnaryOperator, CastInst>(I) ||
      !isSafeToSpeculativelyExecute(I))
    return nullptr;
  SmallVector<Value *, 2> Operands;
  for (Value *Operand : I->operand_values())
    Operands.push_back(computeAhead(B, Operand, R, Steps - 1));
  if (is_contained(Operands, nullptr))
    return nullptr;
  Instruction *Copy = I->clone();
  for (auto [Place, Operand] : enumerate(Operands))
    Copy->setOperand(Place, Operand);
  return B.Insert(Copy);
}

Value *isPowerSimplified(Emitter &E, const Region &R) {
  Builder &B = E.B;
  Value *Any = B.getFalse();
  auto Note = [&](Value *Operand, ArrayRef<double> Constants, bool IsBase) {
    Value *Ahead =
        isa<Constant>(Operand) ? nullptr : computeAhead(B, Operand, R);
    if (!Ahead)
      return;
    Type *T = Ahead->getType();
    Value *Fraction = B.CreateShl(
        B.CreateBitCast(Ahead, B.getIntNTy(T->getScalarSizeInBits())),
        T->isDoubleTy() ? 12 : 9);
    Value *IsListed = IsBase ? B.CreateIsNull(Fraction) : B.getFalse();
    for (double Number : Constants)
      IsListed = B.CreateOr(
          B.CreateFCmpOEQ(Ahead, ConstantFP::get(Ahead->getType(), Number)),
          IsListed);
    Any = B.CreateOr(
        B.CreateLogicalAnd(B.CreateIntrinsic(Intrinsic::is_constant,
                                             {Ahead->getType()}, {Ahead}),
                           IsListed),
        Any);
  };
  for (const Statement &Stmt : E.S.Statements)
    for (const Operation &Op : Stmt.Operations)
      if (Op.Math.Function == MathFunction::Pow) {
        Instruction *Call = E.IR.Computations[Op.Source];
        Note(Call->getOperand(0), {10}, /*IsBase=*/true);
        Note(Call->getOperand(1), {-1, 0, 0.5, 1, 2}, /*IsBase=*/false);
      }
  return Any;
}

} // namespace polly
