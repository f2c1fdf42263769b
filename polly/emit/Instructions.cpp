#include "polly/emit/Instructions.h"

#include "polly/emit/Probes.h"
#include "polly/loopir/Traversal.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace polly {

namespace {

bool isVector(const Value *V) { return V && V->getType()->isVectorTy(); }

/// Emits one instruction.
class InstructionEmitter {
public:
  InstructionEmitter(Emitter &E, Buffers &Memory, const loopir::Instr &I,
                     ArrayRef<Value *> Earlier)
      : E(E), B(E.B), Memory(Memory), I(I),
        // The program may have added the type of its variables.
        Element(numberOf(I.T.Element) < E.IR.Types.size()
                    ? E.IR.Types[numberOf(I.T.Element)]
                    : B.getInt64Ty()),
        Runs(I.Predicate ? Earlier[numberOf(*I.Predicate)] : nullptr) {
    for (loopir::ValueId Operand : I.Operands)
      Operands.push_back(Earlier[numberOf(Operand)]);
  }

  Value *run() {
    auto Emit = [this] {
      return std::visit([this](const auto &Op) { return this->emit(Op); },
                        I.Op);
    };
    if (!Runs || isVector(Runs))
      return Emit();
    Value *Condition = std::exchange(Runs, nullptr);
    if (hasResult(I))
      return B.valueIf(Condition, Emit, Constant::getNullValue(widen(Element)));
    B.ifThen(Condition, [&] { Emit(); });
    return nullptr;
  }

private:
  Type *widen(Type *T) const {
    return I.T.Lanes == 1 ? T : FixedVectorType::get(T, I.T.Lanes);
  }
  Value *integer(const Expr &Number) {
    return B.CreateTrunc(E.integer(Number), Element);
  }

  Value *emit(const loopir::Input &Op) { return E.Inputs[numberOf(Op.Number)]; }
  Value *emit(const loopir::Zero &) {
    return Constant::getNullValue(widen(Element));
  }
  Value *emit(const loopir::Index &Op) {
    return Element->isIntegerTy(1) ? E.condition(Op.Value) : integer(Op.Value);
  }
  Value *emit(const loopir::Ramp &Op) {
    Value *Base = B.CreateVectorSplat(I.T.Lanes, integer(Op.Base));
    Value *Stride = B.CreateVectorSplat(I.T.Lanes, integer(Op.Stride));
    Value *Lanes = B.CreateTrunc(B.CreateStepVector(widen(B.getInt64Ty())),
                                 widen(Element));
    return B.CreateAdd(Base, B.CreateMul(Stride, Lanes));
  }
  Value *emit(const loopir::Broadcast &) {
    return B.CreateVectorSplat(I.T.Lanes, Operands[0]);
  }
  Value *emit(const loopir::Extract &Op) {
    return B.CreateExtractElement(Operands[0], Op.Lane);
  }
  Value *emit(const loopir::Assemble &) { return assemble(Operands); }
  Value *emit(const loopir::AnyLane &) { return B.CreateOrReduce(Operands[0]); }
  Value *emit(const loopir::Select &) {
    return B.CreateSelect(Operands[0], Operands[1], Operands[2]);
  }
  Value *emit(const loopir::NonNegative &) {
    return B.CreateIsNotNeg(Operands[0]);
  }
  Value *emit(const loopir::Differs &) {
    Type *T = Operands[0]->getType();
    if (T->isFPOrFPVectorTy())
      T = T->getWithNewType(B.getIntNTy(T->getScalarSizeInBits()));
    Value *First = B.CreateBitCast(Operands[0], T);
    return B.CreateICmpNE(First, B.CreateBitCast(Operands[1], T));
  }
  Value *emit(const loopir::PointerAdd &) {
    return B.CreatePtrAdd(Operands[0], Operands[1]);
  }
  Value *emit(const loopir::Prefetch &Op) {
    B.prefetch(Memory.pointerTo(Op.Place));
    return nullptr;
  }
  Value *emit(const loopir::Trace &Op) {
    printTrace(E, Op.Label, Op.Numbers,
               Operands.empty() ? nullptr : Operands[0]);
    return nullptr;
  }

  Value *assemble(ArrayRef<Value *> Scalars) {
    Value *All = PoisonValue::get(widen(Scalars[0]->getType()));
    for (auto [Lane, Scalar] : enumerate(Scalars))
      All = B.CreateInsertElement(All, Scalar, Lane);
    return All;
  }

  /// The original instruction on other operands.
  Value *repeat(const loopir::Compute &Op, Type *T,
                ArrayRef<Value *> Arguments) {
    const Instruction *Original = E.IR.Computations[numberOf(Op.Source)];
    Instruction *Copy = Original->clone();
    Copy->mutateType(T);
    for (auto [Place, Argument] : enumerate(Arguments))
      Copy->setOperand(Place, Argument);
    // LLVM cannot take the call out of its branch if its operand is volatile.
    if (I.Predicate && isSafeToSpeculativelyExecute(Original)) {
      Value *Cell = B.local(Arguments[0]->getType());
      B.CreateStore(Arguments[0], Cell);
      Copy->setOperand(
          0, B.CreateLoad(Arguments[0]->getType(), Cell, /*isVolatile=*/true));
    }
    // It may now also run on values that are then discarded.
    Copy->dropUBImplyingAttrsAndMetadata();
    // Partial sums in another order may wrap where the original's did not.
    if (Op.IsReorderable && T->isIntOrIntVectorTy())
      Copy->dropPoisonGeneratingFlags();
    return B.Insert(Copy);
  }

  /// All roots of negative numbers set the same errno, so one call stands for
  /// them.
  Value *squareRoots(const loopir::Compute &Op) {
    Value *Fails = B.CreateFCmpOLT(
        Operands[0], Constant::getNullValue(Operands[0]->getType()));
    if (Runs)
      Fails = B.CreateLogicalAnd(Runs, Fails);
    B.ifThen(B.CreateOrReduce(B.CreateFreeze(Fails)),
             [&] { repeat(Op, Element, ConstantFP::get(Element, -1)); });
    return B.CreateUnaryIntrinsic(Intrinsic::sqrt, Operands[0]);
  }

  Value *emit(const loopir::Compute &Op) {
    const auto *Call =
        dyn_cast<CallInst>(E.IR.Computations[numberOf(Op.Source)]);
    if (I.T.Lanes == 1 || !Call)
      return repeat(Op, widen(Element), Operands);
    if (infoOf(Op.Code).Vector == VectorForm::SquareRoot)
      return squareRoots(Op);
    for (auto [Place, Operand] : enumerate(Operands))
      if (isVectorIntrinsicWithScalarOpAtArg(Call->getIntrinsicID(), Place,
                                             nullptr))
        Operand = B.CreateExtractElement(Operand, uint64_t(0));
    return B.CreateIntrinsic(widen(Element), Call->getIntrinsicID(), Operands,
                             isa<FPMathOperator>(Call)
                                 ? FMFSource(Call->getFastMathFlags())
                                 : FMFSource());
  }

  int64_t elementBytes() const {
    return E.S.Types[numberOf(I.T.Element)].Bytes;
  }

  /// Loads a \p T, or stores \p Stored, where \p Mask allows.
  Value *accessAt(const loopir::MemoryAccess &Op, Value *Pointer, Value *Stored,
                  Type *T, Value *Mask) {
    Align Alignment(std::min<int64_t>(Op.Alignment, elementBytes()));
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
    Memory.annotate(Access, Op.Place.Buffer);
    return Access;
  }

  Value *access(const loopir::MemoryAccess &Op, Value *Stored) {
    Type *T = E.storedType(numberOf(I.T.Element));
    Value *First = Op.IsIndirect ? Operands.back() : Memory.pointerTo(Op.Place);
    if (I.T.Lanes == 1 || Op.LaneStride.is(elementBytes()))
      return accessAt(Op, First, Stored, widen(T), Runs);
    if (Op.LaneStride.is(-elementBytes())) {
      auto Reverse = [&](Value *V) { return V ? B.CreateVectorReverse(V) : V; };
      Value *Lowest =
          B.CreatePtrAdd(First, E.integer(Op.LaneStride * (I.T.Lanes - 1)));
      Value *Mask = Reverse(Runs);
      Value *Access = accessAt(Op, Lowest, Reverse(Stored), widen(T), Mask);
      return Stored ? nullptr : Reverse(Access);
    }
    assert(!Runs && "only a dense access has a mask");
    SmallVector<Value *, 16> Scalars;
    for (unsigned Lane = 0; Lane < I.T.Lanes; ++Lane) {
      Value *Pointer = B.CreatePtrAdd(First, E.integer(Op.LaneStride * Lane));
      Scalars.push_back(accessAt(
          Op, Pointer, Stored ? B.CreateExtractElement(Stored, Lane) : nullptr,
          T, nullptr));
    }
    return Stored ? nullptr : assemble(Scalars);
  }

  /// Booleans and other odd integers fill whole bytes in memory.
  Value *convert(Value *V, Type *To) {
    return To->isIntegerTy() ? B.CreateZExtOrTrunc(V, widen(To)) : V;
  }

  Value *emit(const loopir::Load &Op) {
    return convert(access(Op, nullptr), Element);
  }
  Value *emit(const loopir::Store &Op) {
    // A masked store is slow on many cores, even with an empty mask.
    Value *Any = Runs ? B.CreateOrReduce(Runs) : nullptr;
    B.ifThen(Any ? Any : B.getTrue(), [&] {
      access(Op, convert(Operands[0], E.storedType(numberOf(I.T.Element))));
    });
    return nullptr;
  }

  Emitter &E;
  Builder &B;
  Buffers &Memory;
  const loopir::Instr &I;
  Type *Element;
  /// The predicate, or null. Once the instruction is being emitted, a vector.
  Value *Runs;
  SmallVector<Value *, 4> Operands;
};

} // namespace

void emitInstance(Emitter &E, Buffers &Memory, const loopir::Instance &Own) {
  if (const Instruction *Source =
          Own.Line ? E.IR.Accesses[numberOf(*Own.Line)] : nullptr)
    E.B.SetCurrentDebugLocation(Source->getDebugLoc());
  SmallVector<Value *, 32> Values;
  for (const loopir::Instr &I : Own.Code)
    Values.push_back(InstructionEmitter(E, Memory, I, Values).run());
  E.B.SetCurrentDebugLocation({});
}

} // namespace polly
