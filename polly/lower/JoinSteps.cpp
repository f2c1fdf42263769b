#include "polly/lower/JoinSteps.h"

#include "polly/loopir/Traversal.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {
namespace {

class StepJoiner {
public:
  StepJoiner(const Program &P, Contract &K)
      : P(P), K(K), Old(K.Update), Steps(K.Reduction.back()),
        Count(K.JoinedSteps),
        Start(Steps.Range.Min + exprOf(Steps.Counter) * Count),
        New{Old.Name, Old.Counters, {}, Old.Line}, Word(Old.Code.back().T) {}

  void run() {
    bool RowsAreSigned = isSigned(K.Rows),
         ColumnsAreSigned = isSigned(K.Columns);
    // Of bytes, one side must be signed and the other not.
    K.RowOffset = Count == 4 && RowsAreSigned == ColumnsAreSigned ? TopBits : 0;
    K.Accumulators[0] = New.add(Old[K.Accumulators[0]]);
    for (Contract::Side *Side : {&K.Rows, &K.Columns}) {
      ValueId &Operand = Side->Operands.front();
      int64_t Offset = Side == &K.Rows ? K.RowOffset : 0;
      Side->InFullSteps = {flipped(join(Operand, /*IsFull=*/true), Offset)};
      Operand = flipped(join(Operand, /*IsFull=*/false), Offset);
    }
    ValueId Unsigned = K.Rows.Operands[0], Signed = K.Columns.Operands[0];
    if (!ColumnsAreSigned)
      std::swap(Unsigned, Signed);
    Instr Store = Old.Code.back();
    Store.Operands = {
        New.add({Word, Dot{Count}, {K.Accumulators[0], Unsigned, Signed}})};
    New.add(std::move(Store));
    K.FullSteps = floorDiv(Steps.Range.count(), Count);
    Steps.Range = {0, floorDiv(Steps.Range.Max - Steps.Range.Min, Count)};
    K.Update = std::move(New);
    K.JoinedSteps = 1;
  }

private:
  static constexpr int64_t TopBits = 0x80808080;

  bool isSigned(const Contract::Side &Side) const {
    return std::get<Compute>(Old[Side.Operands[0]].Op).Code == Opcode::SExt;
  }

  ValueId flipped(ValueId Value, int64_t Bits) {
    return Bits ? New.add({Word, Xor(), {Value, New.add({Word, Index{Bits}})}})
                : Value;
  }

  Instr loadAt(ValueId Operand, const Expr &Step) const {
    Instr Narrow = Old[Old[Operand].Operands[0]];
    substitute(Narrow, Steps.Counter, Step);
    return Narrow;
  }

  /// Whether the narrow values of a word lie in memory just as they do in it.
  bool isWordInMemory(ValueId Operand) const {
    const Instr &Narrow = Old[Old[Operand].Operands[0]];
    const Address &Place = accessOf(Narrow)->Place;
    int64_t Bytes = P.bytesOf(Narrow.T.Element);
    return Bytes * Count == P.bytesOf(Word.Element) &&
           P.offsetOf(Place).slope(numberOf(Steps.Counter)) == Expr(Bytes) &&
           !(P[Place.Buffer].K == Buffer::Kind::Rows &&
             Place.Subscripts[0].uses(numberOf(Steps.Counter)));
  }

  ValueId join(ValueId Operand, bool IsFull) {
    if (IsFull && isWordInMemory(Operand))
      return New.add({Word, loadAt(Operand, Start).Op});
    std::vector<ValueId> Parts;
    for (unsigned Ahead = 0; Ahead < Count; ++Ahead) {
      bool Exists = IsFull || Ahead == 0;
      Expr Step = Start + Ahead;
      Instr Widened = Old[Operand];
      Widened.Operands = {New.add(
          loadAt(Operand, Exists ? Step : minimum(Step, Steps.Range.Max)))};
      Parts.push_back(New.add(std::move(Widened)));
      if (!Exists)
        Parts.back() =
            New.add({Word,
                     Select(),
                     {New.add({{}, Index{atLeast(Steps.Range.Max, Step)}}),
                      Parts.back(), New.add({Word, Zero()})}});
    }
    return New.add({Word, Join(), std::move(Parts)});
  }

  const Program &P;
  Contract &K;
  const Instance &Old;
  Contract::Axis &Steps;
  unsigned Count;
  /// The first of the source's steps in the current word.
  Expr Start;
  Instance New;
  Type Word;
};

} // namespace

void joinSteps(Program &P) {
  forEachStmt(P.Body, [&](Stmt &S) {
    if (auto *K = S.as<Contract>(); K && K->JoinedSteps > 1)
      StepJoiner(P, *K).run();
  });
}

} // namespace polly
