#include "polly/lockstep/Widen.h"

#include "polly/emit/Lanewise.h"
#include "polly/extract/Opcodes.h"

using namespace llvm;

namespace polly::lockstep {

namespace {

class Widener : public IterationCopier {
public:
  Widener(Builder &B, const Nest &N, const Survey &Seen, unsigned Lanes,
          Value *First)
      : IterationCopier(B, N, First), Seen(Seen), Lanes(Lanes) {
    Known = Seen.Invariants;
    Value *Left = B.CreateSub(B.CreateSub(Seen.Count, B.integer(1)), First);
    for (unsigned Lane = 0; Lane < Lanes; ++Lane)
      Ahead.push_back(Lane == 0 ? B.integer(0) : B.min(Left, B.integer(Lane)));
  }

private:
  bool needsScalar(const Instruction &I) const override {
    return N.Skeleton.contains(&I) || !N.Varying.contains(&I);
  }

  Type *widen(Type *T) const { return FixedVectorType::get(T, Lanes); }

  Value *vectorOf(Value *V) {
    return N.Varying.contains(V) ? Vectors.at(V)
                                 : B.CreateVectorSplat(Lanes, scalarOf(V));
  }

  Value *assemble(Type *T, function_ref<Value *(unsigned)> InLane) {
    Value *All = PoisonValue::get(widen(T));
    for (unsigned Lane = 0; Lane < Lanes; ++Lane)
      All = B.CreateInsertElement(All, InLane(Lane), Lane);
    return All;
  }

  /// For scratch, that of all lanes.
  Value *pointerTo(const Place &Where, unsigned Lane) {
    const Extent &Whole = Seen.Extents[Where.Stream];
    Value *&Start = Leaders[{Where.Leader, Lane}];
    if (!Start && Whole.Copies) {
      Value *Address = B.CreatePtrToInt(scalarOf(Where.Leader), B.getInt64Ty());
      Start = B.CreatePtrAdd(
          Whole.Copies,
          B.CreateMul(B.CreateSub(Address, Whole.First), B.integer(Lanes)));
    } else if (!Start) {
      Start = B.CreatePtrAdd(scalarOf(Where.Leader),
                             B.CreateMul(Ahead[Lane], Whole.Stride));
    }
    return B.CreatePtrAdd(Start,
                          B.integer(Where.Offset * (Whole.Copies ? Lanes : 1)));
  }

  Value *access(Instruction &I) {
    const Place &Where = N.Places.at(&I);
    Type *T = getLoadStoreType(&I);
    Value *Stored = isa<StoreInst>(I) ? vectorOf(I.getOperand(0)) : nullptr;
    if (Seen.Extents[Where.Stream].Copies) {
      Align Whole(
          std::min<int64_t>(Where.Bytes * Lanes, loopir::BufferAlignment));
      if (Stored)
        return B.CreateAlignedStore(Stored, pointerTo(Where, 0), Whole);
      return B.CreateAlignedLoad(widen(T), pointerTo(Where, 0), Whole);
    }
    Align Own = getLoadStoreAlignment(&I);
    if (!Stored)
      return assemble(T, [&](unsigned Lane) {
        return B.CreateAlignedLoad(T, pointerTo(Where, Lane), Own);
      });
    for (unsigned Lane = 0; Lane < Lanes; ++Lane) {
      Value *Element = B.CreateExtractElement(Stored, Lane);
      B.CreateAlignedStore(Element, pointerTo(Where, Lane), Own);
    }
    return nullptr;
  }

  Value *compute(Instruction &I) {
    auto *Call = dyn_cast<CallInst>(&I);
    SmallVector<Value *, 3> Operands;
    for (Value *Operand : Call ? Call->args() : I.operands())
      Operands.push_back(vectorOf(Operand));
    Opcode Code = opcodeOf(I, *N.TLI).value_or(Opcode::None);
    if (infoOf(Code).Vector != VectorForm::PerLane)
      return computeLanewise(B, I, Code, widen(I.getType()), Operands, nullptr);
    return assemble(I.getType(), [&](unsigned Lane) {
      Instruction *Copy = I.clone();
      for (auto [Position, Operand] : enumerate(Operands))
        Copy->setOperand(Position, B.CreateExtractElement(Operand, Lane));
      return B.Insert(Copy);
    });
  }

  Value *merge(PHINode &Phi) {
    if (Phi.getParent() == N.L->getHeader())
      return counterAt(Phi, assemble(B.getInt64Ty(), [&](unsigned Lane) {
                         return B.CreateAdd(Number, Ahead[Lane]);
                       }));
    Phis.push_back(&Phi);
    return B.CreatePHI(widen(Phi.getType()), Phi.getNumOperands());
  }

  void visit(Instruction &I) override {
    if (!N.Wide.contains(&I))
      return;
    Value *Copy = nullptr;
    if (auto *Phi = dyn_cast<PHINode>(&I))
      Copy = merge(*Phi);
    else
      Copy = N.Places.contains(&I) ? access(I) : compute(I);
    Vectors[&I] = Copy;
  }

  void finishBlock() override { Leaders.clear(); }

  void finish() override {
    for (PHINode *Phi : Phis)
      connect(*Phi, *cast<PHINode>(Vectors[Phi]),
              [&](Value *V) { return vectorOf(V); });
  }

  const Survey &Seen;
  unsigned Lanes;
  /// For each lane, how many iterations it is ahead of the first.
  SmallVector<Value *, 16> Ahead;
  DenseMap<const Value *, Value *> Vectors;
  DenseMap<std::pair<Value *, unsigned>, Value *> Leaders;
  SmallVector<PHINode *> Phis;
};

} // namespace

void emitInLanes(Builder &B, const Nest &N, const Survey &Seen,
                 unsigned Lanes) {
  B.loop("lines", B.integer(0), B.CreateSub(Seen.Count, B.integer(1)),
         B.integer(Lanes),
         [&](Value *First) { Widener(B, N, Seen, Lanes, First).run(); });
}

} // namespace polly::lockstep
