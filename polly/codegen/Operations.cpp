#include "polly/codegen/Operations.h"

#include "polly/codegen/Probes.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polly {

using Kind = Operation::Kind;

static bool isVector(const Value *V) { return V && V->getType()->isVectorTy(); }

void OperationEmitter::run() {
  if (E.Opts.TraceStatements)
    forEachLane([&](unsigned) {
      traceInstance(E, Body);
      return nullptr;
    });
  for (unsigned Number = 0; Number < Values.size(); ++Number)
    valueOf(Number);
}

Value *OperationEmitter::valueOf(unsigned Number) {
  if (Number != NoIndex && !Values[Number])
    Values[Number] = emit(Number);
  return Number == NoIndex ? nullptr : Values[Number];
}

Value *OperationEmitter::vectorOf(unsigned Number) {
  return widen(valueOf(Number));
}

Type *OperationEmitter::widen(Type *T) const {
  return Shape.Lanes == 1 ? T : FixedVectorType::get(T, Shape.Lanes);
}

Value *OperationEmitter::widen(Value *V) {
  return isVector(V) || Shape.Lanes == 1 ? V
                                         : B.CreateVectorSplat(Shape.Lanes, V);
}

Value *OperationEmitter::laneOf(Value *V, unsigned Lane) {
  return isVector(V) ? B.CreateExtractElement(V, Lane) : V;
}

std::optional<Expr> OperationEmitter::slopeOf(const Expr &Index) const {
  Expr Total;
  for (unsigned Variable : Shape.Variables) {
    std::optional<Expr> Slope = Index.slope(Variable);
    if (!Slope)
      return std::nullopt;
    Total = Total + *Slope;
  }
  return Total;
}

Value *OperationEmitter::forEachLane(function_ref<Value *(unsigned)> Emit) {
  SmallVector<Value *, 2> First;
  for (unsigned Variable : Shape.Variables)
    First.push_back(E.Variables[Variable]);
  Value *All = nullptr;
  for (unsigned Lane = 0; Lane < Shape.Lanes; ++Lane) {
    for (auto [Variable, Start] : zip(Shape.Variables, First))
      E.Variables[Variable] = B.CreateAdd(Start, B.integer(Lane));
    Value *One = Emit(Lane);
    if (One && !One->getType()->isVoidTy())
      All = B.CreateInsertElement(
          All ? All : PoisonValue::get(widen(One->getType())), One, Lane);
  }
  for (auto [Variable, Start] : zip(Shape.Variables, First))
    E.Variables[Variable] = Start;
  return All;
}

Value *OperationEmitter::when(Value *Runs, Type *T,
                              function_ref<Value *()> Emit) {
  if (!Runs)
    return Emit();
  if (T)
    return B.valueIf(Runs, Emit, Constant::getNullValue(T));
  B.ifThen(Runs, [&] { Emit(); });
  return nullptr;
}

Value *OperationEmitter::lanesOf(const Expr &Index, Type *T) {
  std::optional<Expr> Slope = slopeOf(Index);
  if (Slope) {
    Value *First = B.CreateTrunc(E.integer(Index), T);
    if (Slope->is(0))
      return First;
    Value *Step = widen(B.CreateTrunc(E.integer(*Slope), T));
    Value *Numbers =
        B.CreateTrunc(B.CreateStepVector(widen(B.getInt64Ty())), widen(T));
    return B.CreateAdd(widen(First), B.CreateMul(Step, Numbers));
  }
  return forEachLane(
      [&](unsigned) { return B.CreateTrunc(E.integer(Index), T); });
}

Value *OperationEmitter::emit(unsigned Number) {
  const Operation &Op = Body.Operations[Number];
  auto Operand = [&](unsigned I) { return valueOf(Op.Operands[I]); };
  auto Choose = [&](Value *If, Value *Then, Value *Else) {
    if (isVector(If) || isVector(Then) || isVector(Else))
      return B.CreateSelect(If, widen(Then), widen(Else));
    return B.CreateSelect(If, Then, Else);
  };
  switch (Op.K) {
  case Kind::Input:
    return E.Inputs[Op.Source];
  case Kind::Index:
    if (Op.Operands.empty())
      return lanesOf(Body.Values[Number], E.IR.Types[Op.Type]);
    return B.CreatePtrAdd(Operand(0),
                          lanesOf(Body.Values[Number], B.getInt64Ty()));
  case Kind::Test:
    return lanesOf(Body.Values[Number], B.getInt1Ty());
  case Kind::Select: {
    Value *If = Operand(0), *Then = Operand(1);
    return Choose(If, Then, Operand(2));
  }
  case Kind::And:
  case Kind::Or: {
    Value *First = Operand(0), *Second = Operand(1);
    return Op.K == Kind::And ? Choose(First, Second, B.getFalse())
                             : Choose(First, B.getTrue(), Second);
  }
  case Kind::Not:
    return B.CreateNot(Operand(0));
  case Kind::Compute:
    return compute(Op);
  default:
    return access(Op);
  }
}

/// The original instruction on other operands, which are all scalars or, but
/// for those that must stay scalar, all vectors.
Value *OperationEmitter::repeat(const Operation &Op,
                                ArrayRef<Value *> Operands) {
  const Instruction *Original = E.IR.Computations[Op.Source];
  bool IsWide = any_of(Operands, isVector);
  Type *T = IsWide ? widen(Original->getType()) : Original->getType();
  Instruction *Copy = nullptr;
  if (const auto *Call = dyn_cast<CallInst>(Original); Call && IsWide) {
    return B.CreateIntrinsic(T, Call->getIntrinsicID(), Operands,
                             isa<FPMathOperator>(Call)
                                 ? FMFSource(Call->getFastMathFlags())
                                 : FMFSource());
  } else {
    Copy = Original->clone();
    Copy->mutateType(T);
    for (auto [Place, Operand] : enumerate(Operands))
      Copy->setOperand(Place, Operand);
    // LLVM cannot take the call out of its branch if its operand is volatile.
    if (Op.Predicate != NoIndex && isSafeToSpeculativelyExecute(Original)) {
      Value *Cell = B.local(Operands[0]->getType());
      B.CreateStore(Operands[0], Cell);
      Copy->setOperand(
          0, B.CreateLoad(Operands[0]->getType(), Cell, /*isVolatile=*/true));
    }
    // It may now also run on values that are then discarded.
    Copy->dropUBImplyingAttrsAndMetadata();
  }
  // Partial sums in another order may wrap where the original's did not.
  if (Op.IsReorderable && T->isIntOrIntVectorTy())
    Copy->dropPoisonGeneratingFlags();
  return B.Insert(Copy);
}

/// All roots of negative numbers set the same errno, so one call stands for
/// them.
Value *OperationEmitter::squareRoots(const Operation &Op, Value *Squares,
                                     Value *Runs) {
  Value *Fails =
      B.CreateFCmpOLT(Squares, Constant::getNullValue(Squares->getType()));
  if (Runs)
    Fails = B.CreateLogicalAnd(widen(Runs), Fails);
  B.ifThen(B.CreateOrReduce(B.CreateFreeze(Fails)),
           [&] { repeat(Op, ConstantFP::get(E.IR.Types[Op.Type], -1)); });
  return B.CreateUnaryIntrinsic(Intrinsic::sqrt, Squares);
}

Value *OperationEmitter::compute(const Operation &Op) {
  SmallVector<Value *> Operands;
  for (unsigned Operand : Op.Operands)
    Operands.push_back(valueOf(Operand));
  Value *Runs = valueOf(Op.Predicate);
  const Instruction *Original = E.IR.Computations[Op.Source];
  if (none_of(Operands, isVector) && !isVector(Runs))
    return when(Runs, Original->getType(),
                [&] { return repeat(Op, Operands); });

  if (Op.info().Vector == VectorForm::SquareRoot)
    return squareRoots(Op, widen(Operands[0]), Runs);
  if (Runs || Op.info().Vector == VectorForm::PerLane)
    return forEachLane([&](unsigned Lane) {
      SmallVector<Value *> Scalars;
      for (Value *Operand : Operands)
        Scalars.push_back(laneOf(Operand, Lane));
      return when(laneOf(Runs, Lane), Original->getType(),
                  [&] { return repeat(Op, Scalars); });
    });
  const auto *Call = dyn_cast<CallInst>(Original);
  for (auto [Place, Operand] : enumerate(Operands))
    if (!Call || !isVectorIntrinsicWithScalarOpAtArg(Call->getIntrinsicID(),
                                                     Place, nullptr))
      Operand = widen(Operand);
  return repeat(Op, Operands);
}

/// Loads a \p T, or stores \p Stored, where \p Mask allows.
Value *OperationEmitter::accessAt(const Operation &Op, Value *Pointer,
                                  Value *Stored, Type *T, Value *Mask) {
  const Address &Place = Body.Addresses[Op.Source];
  Align Alignment(std::min(Place.Alignment, E.S.Types[Op.Type].Bytes));
  Instruction *Access = nullptr;
  if (Stored && Mask)
    Access = B.CreateMaskedStore(Stored, Pointer, Alignment, Mask);
  else if (Stored)
    Access = B.CreateAlignedStore(Stored, Pointer, Alignment);
  else if (Mask)
    Access = B.CreateMaskedLoad(T, Pointer, Alignment, Mask,
                                Constant::getNullValue(T));
  else
    Access = B.CreateAlignedLoad(T, Pointer, Alignment);
  E.scope(Access, Place.Array);
  return Access;
}

Value *OperationEmitter::accessLanes(const Operation &Op, Value *Stored,
                                     Value *Runs) {
  const Address &Place = Body.Addresses[Op.Source];
  Type *T = E.storedType(Op.Type);
  Type *Loaded = Stored ? nullptr : T;
  Value *Pointers = Place.IsIndirect ? valueOf(Op.Operands.back()) : nullptr;
  std::optional<Expr> Stride = slopeOf(Place.Offset);
  if (Pointers ? isVector(Pointers) : slopeOf(Place.TableOffset) != Expr(0))
    Stride.reset();
  else if (Pointers)
    Stride = 0;
  auto First = [&] { return Pointers ? Pointers : E.pointerTo(Place); };
  if (Stride == Expr(0) && !(Stored && (isVector(Stored) || isVector(Runs))))
    return when(isVector(Runs) ? B.CreateOrReduce(Runs) : Runs, Loaded,
                [&] { return accessAt(Op, First(), Stored, T, nullptr); });

  int64_t Bytes = E.S.Types[Op.Type].Bytes;
  bool Descends = Stride == Expr(-Bytes);
  // A row's pointer may be read only if the row is.
  bool CanMask =
      !isVector(Runs) || E.S.Arrays[Place.Array].K != Array::Kind::Rows;
  if ((Stride == Expr(Bytes) || Descends) && CanMask) {
    auto InOrder = [&](Value *V) {
      return V && Descends ? B.CreateVectorReverse(V) : V;
    };
    Value *Mask = isVector(Runs) ? InOrder(Runs) : nullptr;
    // A masked store is slow on many cores, even with an empty mask.
    if (Mask)
      Runs = Stored ? B.CreateOrReduce(Mask) : nullptr;
    return when(Runs, Stored ? nullptr : widen(T), [&] {
      Value *Lowest = B.CreatePtrAdd(
          First(), B.integer(Descends ? Bytes - Bytes * Shape.Lanes : 0));
      Value *Access =
          accessAt(Op, Lowest, Stored ? InOrder(widen(Stored)) : nullptr,
                   widen(T), Mask);
      return Stored ? Access : InOrder(Access);
    });
  }

  Value *Start = Stride && !Runs ? First() : nullptr;
  return forEachLane([&](unsigned Lane) {
    return when(laneOf(Runs, Lane), Loaded, [&] {
      Value *Pointer = Start ? B.CreatePtrAdd(Start, E.integer(*Stride * Lane))
                       : Pointers ? laneOf(Pointers, Lane)
                                  : E.pointerTo(Place);
      return accessAt(Op, Pointer, laneOf(Stored, Lane), T, nullptr);
    });
  });
}

Value *OperationEmitter::access(const Operation &Op) {
  // Booleans and other odd integers fill whole bytes in a temporary.
  auto Convert = [&](Value *V, Type *To) {
    return To->isIntegerTy()
               ? B.CreateZExtOrTrunc(V, V->getType()->getWithNewType(To))
               : V;
  };
  Value *Runs = valueOf(Op.Predicate);
  bool IsWrite = Op.K == Kind::Store;
  Value *Data = IsWrite
                    ? Convert(valueOf(Op.Operands[0]), E.storedType(Op.Type))
                    : accessLanes(Op, nullptr, Runs);
  if (IsWrite)
    accessLanes(Op, Data, Runs);
  if (E.Opts.TraceAccesses)
    forEachLane([&](unsigned Lane) {
      return when(laneOf(Runs, Lane), nullptr, [&] {
        traceAccess(E, Body.Addresses[Op.Source], IsWrite, laneOf(Data, Lane));
        return nullptr;
      });
    });
  return IsWrite ? B.getTrue() : Convert(Data, E.IR.Types[Op.Type]);
}

} // namespace polly
