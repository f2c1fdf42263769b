#include "polly/emit/Instructions.h"

#include "polly/emit/Lanewise.h"
#include "polly/emit/MathCalls.h"
#include "polly/emit/Probes.h"
#include "polly/extract/Markers.h"
#include "polly/loopir/Repeats.h"
#include "polly/loopir/Traversal.h"
#include "polly/runtime/Errno.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"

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
    // A branch on one lane of a mask is hard to predict.
    if (I.is<loopir::Load>() && I.T.Lanes == 1 && accessOf(I)->IsIndirect &&
        isa<ExtractElementInst>(Condition)) {
      Operands.back() =
          B.CreateSelect(Condition, Operands.back(), Memory.zeros());
      return Emit();
    }
    if (hasResult(I)) {
      BasicBlock *Fork = B.GetInsertBlock();
      Value *Result =
          B.valueIf(Condition, Emit, Constant::getNullValue(widen(Element)));
      if (isRare(I) && !isa<ConstantInt>(Condition))
        B.markUnlikely(Fork);
      return Result;
    }
    B.ifThen(Condition, [&] { Emit(); });
    return nullptr;
  }

  Value *runOnce() {
    Value *Result = B.local(Element), *IsDone = B.local(B.getInt1Ty());
    IRBuilder<>(cast<Instruction>(IsDone)->getNextNode())
        .CreateStore(B.getFalse(), IsDone);
    B.ifUnlikely(B.CreateNot(B.CreateLoad(B.getInt1Ty(), IsDone)), [&] {
      B.CreateStore(run(), Result);
      B.CreateStore(HasFailed ? B.CreateNot(HasFailed) : B.getTrue(), IsDone);
    });
    return B.CreateLoad(Element, Result);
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
  /// If \p Op takes the same narrow field from each word, as one channel of
  /// pixels, shifts do that. LLVM would shuffle bytes, and then widen them.
  Value *fieldOfWords(const loopir::Shuffle &Op) {
    unsigned Count = Op.Lanes.size(), Bits = Element->getScalarSizeInBits();
    unsigned All =
        2 * cast<FixedVectorType>(Operands[0]->getType())->getNumElements();
    unsigned Step = All / Count, Field = Op.Lanes[0];
    if (!Element->isIntegerTy() || Bits < 8 || Step * Bits != 32 || Step < 2 ||
        Step * Count != All || !B.module().getDataLayout().isLittleEndian() ||
        any_of(
            seq(Count),
            [&](unsigned Lane) {
              return Op.Lanes[Lane] != Lane * Step + Field;
            }))
      return nullptr;
    // One field that is poison must not spoil the others.
    Value *Joined = B.CreateFreeze(B.CreateShuffleVector(
        Operands[0], Operands[1], to_vector_of<int>(seq(All))));
    Value *Words = B.CreateBitCast(Joined, widen(B.getInt32Ty()));
    return B.CreateTrunc(B.CreateLShr(Words, uint64_t(Field) * Bits),
                         widen(Element));
  }
  Value *emit(const loopir::Shuffle &Op) {
    if (Value *Field = fieldOfWords(Op))
      return Field;
    return B.CreateShuffleVector(Operands[0], Operands[1],
                                 to_vector_of<int>(Op.Lanes));
  }
  Value *emit(const loopir::LaneSum &) {
    return B.CreateAddReduce(Operands[0]);
  }
  Value *emit(const loopir::Plus &) {
    auto Code = Element->isIntegerTy() ? Instruction::Add : Instruction::FAdd;
    return Operands.empty() ? ConstantExpr::getBinOpIdentity(Code, Element)
                            : B.CreateBinOp(Code, Operands[0], Operands[1]);
  }

  Value *emit(const loopir::AnyLane &) {
    return B.CreateOrReduce(B.CreateFreeze(Operands[0]));
  }
  template <typename Control> static Value *emit(const Control &) {
    llvm_unreachable("the instance makes the branches");
  }
  Value *emit(const loopir::Select &Op) {
    return B.CreateSelect(
        Operands[0], Operands[1],
        Op.IsQuiet ? ConstantFP::get(Operands[1]->getType(), 1) : Operands[2]);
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
  Value *emit(const loopir::Join &) {
    uint64_t Bits = Element->getIntegerBitWidth() / Operands.size();
    Value *Word = Constant::getNullValue(widen(Element));
    for (auto [Place, Part] : enumerate(Operands))
      Word = B.CreateOr(
          B.CreateShl(B.CreateAnd(Part, maxUIntN(Bits)), Place * Bits), Word);
    return Word;
  }
  Value *emit(const loopir::Dot &Op) {
    return addProducts(B, Operands[0], Operands[1], Operands[2], Op.Parts);
  }
  Value *emit(const loopir::Xor &) {
    return B.CreateXor(Operands[0], Operands[1]);
  }
  Value *emit(const loopir::Minus &) {
    return B.CreateSub(Operands[0], Operands[1]);
  }
  Value *emit(const loopir::PointerAdd &) {
    return B.CreatePtrAdd(Operands[0], Operands[1]);
  }
  Value *emit(const loopir::CheckRange &) {
    // The addresses mean nothing if the loop had no iteration.
    Value *From = B.CreateFreeze(Operands[0]);
    Memory.checkForHazards(From, B.CreateFreeze(Operands[1]), Element);
    return nullptr;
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
    if (Op.Code == Opcode::ComplexProduct) {
      auto *Product =
          cast<CallInst>(cast<CallInst>(Copy->getOperand(0))->clone());
      Product->setDoesNotAccessMemory();
      Product->addFnAttr(Attribute::WillReturn);
      Product->setDoesNotThrow();
      for (auto [Place, Argument] : enumerate(Arguments))
        Product->setOperand(Place, Argument);
      Copy->setOperand(0, B.Insert(Product));
      return B.Insert(Copy);
    }
    for (auto [Place, Argument] : enumerate(Arguments))
      Copy->setOperand(Place, Argument);
    // LLVM cannot take the call out of its branch if its operand is volatile.
    if (I.Predicate && isSafeToSpeculativelyExecute(Original)) {
      Value *Cell = B.local(Arguments[0]->getType());
      B.CreateStore(Arguments[0], Cell);
      Copy->setOperand(
          0, B.CreateLoad(Arguments[0]->getType(), Cell, /*isVolatile=*/true));
    }
    if (auto Found = E.IR.VectorCallees.find(numberOf(Op.Source));
        Found != E.IR.VectorCallees.end() && Found->second.Name.empty() &&
        E.Math)
      keepFromVectorLibrary(B, *cast<CallInst>(Copy));
    // It may now also run on values that are then discarded.
    Copy->dropUBImplyingAttrsAndMetadata();
    // Partial sums in another order may wrap where the original's did not, and
    // a masked access may start outside its array.
    if ((Op.IsReorderable && T->isIntOrIntVectorTy()) ||
        Op.Code == Opcode::GetElementPtr)
      Copy->dropPoisonGeneratingFlags();
    return B.Insert(Copy);
  }

  /// The same, as \p Lane of the instruction.
  Value *repeatInLane(const loopir::Compute &Op, ArrayRef<Value *> Arguments,
                      Value *Lane) {
    Value *Result = repeat(Op, Element, Arguments);
    // A kernel for a GPU has no errno.
    if (Op.Rank.empty() || !E.Errno)
      return Result;
    HasFailed = E.Errno->noteCall([&] {
      size_t Digits = Op.Rank.size() / I.T.Lanes;
      SmallVector<Value *> Rank;
      for (auto [Place, Digit] : enumerate(Op.Rank)) {
        Value *Own = E.integer(Digit);
        if (Place < Digits)
          Rank.push_back(Own);
        else if (Digit != Op.Rank[Place % Digits])
          Rank[Place % Digits] =
              B.CreateSelect(B.CreateICmpEQ(Lane, B.getInt64(Place / Digits)),
                             Own, Rank[Place % Digits]);
      }
      return Rank;
    });
    return Result;
  }

  /// Only a negative number needs the library, for the sake of errno.
  Value *squareRoot(const loopir::Compute &Op) {
    Value *X = Operands[0];
    Value *Fails = B.CreateFCmpOLT(X, Constant::getNullValue(X->getType()));
    if (Runs)
      Fails = B.CreateLogicalAnd(Runs, Fails);
    Fails = B.CreateFreeze(Fails);
    B.ifUnlikely(isVector(Fails) ? B.CreateOrReduce(Fails) : Fails, [&] {
      // Of the lanes that fail, only the first or the last can have the highest
      // rank.
      SmallVector<Value *, 2> Lanes{B.integer(0)};
      if (isVector(Fails) && !Op.Rank.empty())
        Lanes = outerLanes(B, Fails);
      for (Value *Lane : Lanes)
        repeatInLane(Op, ConstantFP::get(Element, -1), Lane);
    });
    return B.CreateUnaryIntrinsic(Intrinsic::sqrt, X);
  }

  /// Out of line, the loop takes neither registers nor room in the caller's
  /// frame.
  Value *callForLanes(const loopir::Compute &Op) {
    Closure Lanes = B.reuseTwin(
        B.outline("lanes", widen(Element), {},
                  [&](ArrayRef<Value *>) { B.CreateRet(loopOverLanes(Op)); }));
    CallInst *Call = B.call(Lanes);
    Call->addFnAttr(Attribute::Cold);
    Call->setDoesNotAccessMemory();
    Call->addFnAttr(Attribute::WillReturn);
    return Call;
  }

  /// It visits only the lanes that run, so it has no branch for each.
  Value *loopOverLanes(const loopir::Compute &Op, Value *Others = nullptr) {
    // With their lifetimes marked, the cells of all calls share their room.
    SmallVector<Value *> Cells;
    auto Spill = [&](Value *V) {
      Value *Cell = Cells.emplace_back(B.local(V->getType()));
      B.CreateLifetimeStart(Cell);
      B.CreateStore(V, Cell);
      return Cell;
    };
    Type *Bits = B.getIntNTy(I.T.Lanes);
    Value *All =
              Spill(Others ? Others : Constant::getNullValue(widen(Element))),
          *Left = Spill(Runs ? B.CreateBitCast(B.CreateFreeze(Runs), Bits)
                             : Constant::getAllOnesValue(Bits));
    SmallVector<Value *> Lists;
    for (Value *Operand : Operands)
      Lists.push_back(Operand->getType()->getScalarType()->isIEEELikeFPTy()
                          ? Spill(Operand)
                          : nullptr);
    Value *Mask = nullptr;
    B.loopWhile(
        "lane",
        [&] { return B.CreateIsNotNull(Mask = B.CreateLoad(Bits, Left)); },
        [&] {
          bool IsLittle = B.module().getDataLayout().isLittleEndian();
          Value *Bit = B.CreateZExtOrTrunc(
              B.CreateBinaryIntrinsic(Intrinsic::cttz, Mask, B.getTrue()),
              B.getInt64Ty());
          Value *Lane =
              IsLittle ? Bit : B.CreateSub(B.integer(I.T.Lanes - 1), Bit);
          B.CreateStore(
              B.CreateAnd(Mask, B.CreateSub(Mask, ConstantInt::get(Bits, 1))),
              Left);
          SmallVector<Value *> Arguments;
          for (auto [Operand, List] : zip(Operands, Lists)) {
            Type *T = Operand->getType()->getScalarType();
            Arguments.push_back(
                List ? B.CreateLoad(T, B.CreateGEP(T, List, Lane))
                     : B.CreateExtractElement(Operand, Lane));
          }
          Value *Own = repeatInLane(Op, Arguments, Lane);
          B.CreateStore(Own, B.CreateGEP(Element, All, Lane));
        });
    Value *Result = B.CreateLoad(widen(Element), All);
    for (Value *Cell : Cells)
      B.CreateLifetimeEnd(Cell);
    return Result;
  }

  Value *mathInLanes(const loopir::Compute &Op) {
    if (Op.Math.Lanes == MathLanes::Library)
      return callVectorLibrary(B, E.IR.VectorCallees.at(numberOf(Op.Source)),
                               Operands, Runs);
    return withCalls(Op, E.Math->computeOwn(Op, Operands, Runs));
  }

  /// The first of \p Computed, and calls for the lanes that the second names.
  Value *withCalls(const loopir::Compute &Op,
                   std::pair<Value *, Value *> Computed) {
    Runs = Computed.second;
    BasicBlock *Fork = B.GetInsertBlock();
    Value *All = B.valueIf(
        isVector(Runs) ? B.CreateOrReduce(Runs) : Runs,
        [&] {
          return isVector(Runs) ? loopOverLanes(Op, Computed.first)
                                : repeatInLane(Op, Operands, B.integer(0));
        },
        Computed.first);
    B.markUnlikely(Fork);
    return All;
  }

  Value *round(const loopir::Compute &Op, const CallInst &Original) {
    auto [Result, Fails] = roundToInteger(
        B, Operands[0],
        Original.getCalledFunction()->getName().contains("lround"));
    return withCalls(Op,
                     {Result, Runs ? B.CreateLogicalAnd(Runs, Fails) : Fails});
  }

  /// x86's `<` on vectors raises a flag for a NaN, and that on scalars does
  /// not.
  Value *compareQuietly(FCmpInst::Predicate Test) {
    if (is_contained({FCmpInst::FCMP_ORD, FCmpInst::FCMP_UNO}, Test))
      return B.CreateFCmp(Test, Operands[0], Operands[1]);
    Value *IsOrdered = B.CreateFCmpORD(Operands[0], Operands[1]);
    for (Value *&Operand : Operands)
      if (Type *T = Operand->getType(); !isa<Constant>(Operand))
        Operand = B.CreateArithmeticFence(
            B.CreateSelect(IsOrdered, Operand, Constant::getNullValue(T)), T);
    Value *Holds = B.CreateFCmp(Test, Operands[0], Operands[1]);
    return FCmpInst::isOrdered(Test)
               ? B.CreateAnd(IsOrdered, Holds)
               : B.CreateOr(B.CreateNot(IsOrdered), Holds);
  }

  Value *emit(const loopir::Compute &Op) {
    const Instruction *Original = E.IR.Computations[numberOf(Op.Source)];
    if (Original->getParent() &&
        Original->getFunction()->hasFnAttribute(QuietLanesAttribute) &&
        (I.T.Lanes > 1 || infoOf(Op.Code).Cost == CostClass::FloatDivide)) {
      if (const auto *Test = dyn_cast<FCmpInst>(Original);
          Test && Test->isRelational())
        return compareQuietly(Test->getPredicate());
      // LLVM would take out the choice of a harmless operand.
      for (Value *&Operand : Operands)
        if (isa<SelectInst>(Operand) && Operand->getType()->isFPOrFPVectorTy())
          Operand = B.CreateArithmeticFence(Operand, Operand->getType());
    }
    if (infoOf(Op.Code).Vector == VectorForm::SquareRoot &&
        (I.T.Lanes > 1 || (!Op.Rank.empty() && E.Errno)))
      return squareRoot(Op);
    if (Value *Result = E.Math ? nullptr : computeInKernel(E, Op, Operands))
      return Result;
    bool Rounds = infoOf(Op.Code).Vector == VectorForm::Rounding;
    // The back end has one instruction for some of the intrinsics.
    if (Rounds && Element->isIntegerTy(64) &&
        (I.T.Lanes > 1 || setsErrno(Op.Code)))
      return round(Op, *cast<CallInst>(Original));
    if (I.T.Lanes == 1)
      return repeatInLane(Op, Operands, B.integer(0));
    if (isRare(I))
      return callForLanes(Op);
    if (!isa<CallInst>(Original))
      return repeat(Op, widen(Element), Operands);
    if (Op.Math.runsInLanes())
      return mathInLanes(Op);
    if (Rounds || infoOf(Op.Code).Vector == VectorForm::PerLane)
      return loopOverLanes(Op);
    return computeLanewise(B, *Original, Op.Code, widen(Element), Operands);
  }

  int64_t elementBytes() const {
    return E.S.Types[numberOf(I.T.Element)].Bytes;
  }

  /// Loads a \p T, or stores \p Stored, where \p Mask allows.
  Value *accessAt(const loopir::MemoryAccess &Op, Value *Pointer, Value *Stored,
                  Type *T, Value *Mask) {
    Align Alignment = Memory.alignmentOf(Op, elementBytes());
    if (Op.Overlap == loopir::Aliasing::Checked) {
      // It means nothing if no lane is active.
      Pointer = Mask ? B.CreateFreeze(Pointer) : Pointer;
      Memory.checkForHazards(Pointer, Pointer, T);
    }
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
    // LLVM may drop a mask, and the idle lanes may well be written.
    if (const auto *Read = std::get_if<loopir::Load>(&I.Op);
        Read && Read->IsUnwritten && !I.Predicate)
      Memory.annotateUnwritten(Access, Op.Place.Buffer);
    else if (Op.Overlap == loopir::Aliasing::None)
      Memory.annotate(Access, Op.Place.Buffer);
    return Access;
  }

  /// Loads all from the first lane's element to the last's, and picks each
  /// \p Step th.
  Value *loadInterleaved(const loopir::MemoryAccess &Op, Value *First, Type *T,
                         int Step) {
    int Lanes = static_cast<int>(I.T.Lanes), Span = (Lanes - 1) * Step + 1;
    Value *All = PoisonValue::get(widen(T));
    for (int Part = 0; Part * Lanes < Span; ++Part) {
      int Start = std::min(Part * Lanes, Span - Lanes);
      SmallVector<int, 16> Mask;
      for (int Lane = 0; Lane < Lanes; ++Lane)
        Mask.push_back(Lane * Step / Lanes == Part ? Lanes + Lane * Step - Start
                                                   : Lane);
      Value *Pointer = B.CreatePtrAdd(First, B.integer(Start * elementBytes()));
      All = B.CreateShuffleVector(
          All, accessAt(Op, Pointer, nullptr, widen(T), nullptr), Mask);
    }
    return All;
  }

  Value *access(const loopir::MemoryAccess &Op, Value *Stored) {
    Type *T = E.storedType(numberOf(I.T.Element));
    Value *First = Op.IsIndirect ? Operands.back() : Memory.pointerTo(Op.Place);
    if (isVector(First)) {
      Instruction *Gather =
          B.CreateMaskedGather(widen(T), First, Align(Op.Alignment), Runs,
                               Constant::getNullValue(widen(T)));
      Memory.annotate(Gather, Op.Place.Buffer);
      return Gather;
    }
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
    bool MayReadBetween = !Stored &&
                          numberOf(Op.Place.Buffer) < E.S.Arrays.size() &&
                          isReadOnly(E.S, numberOf(Op.Place.Buffer));
    for (int Step = 2; MayReadBetween && Step <= WidestInterleave; ++Step) {
      if (Op.LaneStride.is(Step * elementBytes()))
        return loadInterleaved(Op, First, T, Step);
      if (Op.LaneStride.is(-Step * elementBytes()))
        return B.CreateVectorReverse(loadInterleaved(
            Op,
            B.CreatePtrAdd(First, E.integer(Op.LaneStride * (I.T.Lanes - 1))),
            T, Step));
    }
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
    // The back end would make a masked store of `*p = c ? x : *p`.
    if (auto *Choice = dyn_cast<SelectInst>(Operands[0]);
        Choice && isVector(Choice))
      for (Use &Side : drop_begin(Choice->operands()))
        if (isa<LoadInst>(Side))
          Side.set(IRBuilder<>(Choice).CreateFreeze(Side));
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
  /// Whether a call with a rank has set errno.
  Value *HasFailed = nullptr;
};

} // namespace

Value *emitInstruction(Emitter &E, Buffers &Memory, const loopir::Instr &I,
                       ArrayRef<Value *> Earlier) {
  return InstructionEmitter(E, Memory, I, Earlier).run();
}

Value *emitOnce(Emitter &E, Buffers &Memory, const loopir::Instr &I,
                ArrayRef<Value *> Earlier) {
  return InstructionEmitter(E, Memory, I, Earlier).runOnce();
}

} // namespace polly
