#include "polly/emit/Instances.h"

#include "polly/emit/Instructions.h"
#include "polly/loopir/Repeats.h"
#include "polly/loopir/Traversal.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace polly {
namespace {

/// Emits the instructions of one instance.
class InstanceEmitter {
public:
  InstanceEmitter(Emitter &E, Buffers &Memory, const loopir::Instance &Own)
      : E(E), B(E.B), Memory(Memory), Code(Own.Code) {}

  Value *run() {
    emitUpTo(Code.size());
    return Values.empty() ? nullptr : Values.back();
  }

private:
  void emitUpTo(size_t End) {
    while (Values.size() < End) {
      const loopir::Instr &I = Code[Values.size()];
      if (const auto *Gate = std::get_if<loopir::Skip>(&I.Op))
        emitIf(B.CreateFreeze(Values[numberOf(I.Operands[0])]), *Gate);
      else if (I.is<loopir::Repeat>())
        emitLoop(loopir::partsOf(Code, Values.size()));
      else if (Value *Early = Selected.lookup(Values.size()))
        Values.push_back(Early);
      else if (isFixedCall(I))
        Values.push_back(emitOnce(E, Memory, I, Values));
      else
        Values.push_back(emitInstruction(E, Memory, I, Values));
    }
  }

  /// Whether it follows from the region's inputs alone.
  bool isFixed(const loopir::Instr &I, unsigned Steps = 5) const {
    return I.is<loopir::Input>() ||
           (I.is<loopir::Compute>() && I.T.Lanes == 1 && !I.Predicate &&
            Steps > 0 && all_of(I.Operands, [&](loopir::ValueId Operand) {
              return isFixed(Code[numberOf(Operand)], Steps - 1);
            }));
  }

  bool isFixedCall(const loopir::Instr &I) const {
    const auto *Op = std::get_if<loopir::Compute>(&I.Op);
    return E.Math && Op && Op->Code == Opcode::ErrnoCall && isFixed(I);
  }

  void emitLoop(const loopir::RepeatParts &Loop) {
    auto OperandOf = [&](unsigned Place, unsigned Number = 0) {
      return Values[numberOf(Code[Place].Operands[Number])];
    };
    BasicBlock *Before = B.GetInsertBlock(), *Head = B.addBlock("repeat"),
               *Body = B.addBlock("again"), *Exit = B.addBlock("after");
    std::optional<loopir::ValueId> Entry = Code[Loop.Start].Predicate;
    if (Entry)
      B.CreateCondBr(Values[numberOf(*Entry)], Head, Exit);
    else
      B.CreateBr(Head);
    B.SetInsertPoint(Head);
    Values.push_back(nullptr);
    while (Values.size() < Loop.Head) {
      Value *Start = OperandOf(Values.size());
      PHINode *Phi = B.CreatePHI(Start->getType(), 2);
      Phi->addIncoming(Start, Before);
      Values.push_back(Phi);
    }
    emitUpTo(Loop.Test);
    BasicBlock *Test = B.GetInsertBlock();
    B.CreateCondBr(OperandOf(Loop.Test), Body, Exit);
    B.SetInsertPoint(Body);
    Values.push_back(nullptr);
    emitUpTo(Loop.Latch);
    for (unsigned Number : seq(Loop.carriedCount()))
      cast<PHINode>(Values[Loop.Start + 1 + Number])
          ->addIncoming(OperandOf(Loop.Latch, Number), B.GetInsertBlock());
    B.annotate(B.CreateBr(Head), LoopHint::Final);
    B.SetInsertPoint(Exit);
    Values.push_back(nullptr);
    while (Values.size() < Loop.End) {
      Value *Last = OperandOf(Values.size());
      PHINode *Phi = B.CreatePHI(Last->getType(), 2);
      Phi->addIncoming(Last, Test);
      if (Entry)
        Phi->addIncoming(Constant::getNullValue(Last->getType()), Before);
      Values.push_back(Phi);
    }
  }

  /// Whether no lane of \p Mask is true unless \p Test is.
  bool implies(loopir::ValueId Mask, loopir::ValueId Test) const {
    const loopir::Instr &Own = Code[numberOf(Mask)],
                        &Any = Code[numberOf(Test)];
    if (Mask == Test || (Any.is<loopir::AnyLane>() && Any.Operands[0] == Mask))
      return true;
    const auto *Otherwise =
        isSelect(Own) ? dyn_cast<Constant>(Values[numberOf(Own.Operands[2])])
                      : nullptr;
    return Otherwise && Otherwise->isNullValue() &&
           (implies(Own.Operands[0], Test) || implies(Own.Operands[1], Test));
  }

  /// The later selects that take something only from the Skip at \p Start. As
  /// phis, they cost nothing when it skips.
  SmallVector<unsigned> selectsOf(unsigned Start, unsigned Count) const {
    SmallVector<unsigned> Found;
    for (unsigned Place = Start + Count + 1;
         Place < Code.size() && !isPartOfRepeat(Code[Place]); ++Place) {
      ArrayRef<loopir::ValueId> Operands = Code[Place].Operands;
      if (isSelect(Code[Place]) && !Code[Place].Predicate &&
          numberOf(Operands[0]) < Start && numberOf(Operands[2]) < Start &&
          numberOf(Operands[1]) > Start &&
          numberOf(Operands[1]) <= Start + Count &&
          implies(Operands[0], Code[Start].Operands[0]))
        Found.push_back(Place);
    }
    return Found;
  }

  void emitIf(Value *Condition, const loopir::Skip &Gate) {
    SmallVector<unsigned> Selects;
    if (!isa<ConstantInt>(Condition))
      Selects = selectsOf(Values.size(), Gate.Count);
    Values.push_back(nullptr);
    BasicBlock *Skipped = B.GetInsertBlock(), *Computed = nullptr;
    B.ifThen(Condition, [&] {
      emitUpTo(Values.size() + Gate.Count);
      for (unsigned Place : Selects)
        Selected[Place] = emitInstruction(E, Memory, Code[Place], Values);
      Computed = B.GetInsertBlock();
    });
    if (!isa<ConstantInt>(Condition) && Gate.Runs == loopir::Skip::Share::Never)
      B.markUnlikely(Skipped);
    for (Value *&Result : MutableArrayRef(Values).take_back(Gate.Count)) {
      if (!isa_and_present<Instruction>(Result))
        continue;
      PHINode *Merged = B.CreatePHI(Result->getType(), 2);
      Merged->addIncoming(Result, Computed);
      Merged->addIncoming(Constant::getNullValue(Result->getType()), Skipped);
      Result = Merged;
    }
    for (unsigned Place : Selects) {
      Value *&Result = Selected[Place];
      PHINode *Merged = B.CreatePHI(Result->getType(), 2);
      Merged->addIncoming(Result, Computed);
      Merged->addIncoming(Values[numberOf(Code[Place].Operands[2])], Skipped);
      Result = Merged;
    }
  }

  Emitter &E;
  Builder &B;
  Buffers &Memory;
  ArrayRef<loopir::Instr> Code;
  SmallVector<Value *, 32> Values;
  /// By place: the selects that were emitted with a Skip.
  DenseMap<unsigned, Value *> Selected;
};

} // namespace

Value *emitInstance(Emitter &E, Buffers &Memory, const loopir::Instance &Own) {
  if (const Instruction *Source =
          Own.Line ? E.IR.Accesses[numberOf(*Own.Line)] : nullptr)
    E.B.SetCurrentDebugLocation(Source->getDebugLoc());
  Value *Last = InstanceEmitter(E, Memory, Own).run();
  E.B.SetCurrentDebugLocation({});
  return Last;
}

} // namespace polly
