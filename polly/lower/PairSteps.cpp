#include "polly/lower/PairSteps.h"

#include "polly/loopir/Traversal.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

static void pairSteps(Contract &K) {
  const Instance &Old = K.Update;
  Contract::Axis &Steps = K.Reduction.back();
  Expr Even = Steps.Range.Min + exprOf(Steps.Counter) * 2;
  Instr Store = Old.Code.back(), Sum = Old[Store.Operands[0]];
  Instance New{Old.Name, Old.Counters, {}, Old.Line};
  auto WidenedAt = [&](ValueId Operand, const Expr &Step) {
    Instr Widened = Old[Operand], Narrow = Old[Widened.Operands[0]];
    substitute(Narrow, Steps.Counter, Step);
    Widened.Operands = {New.add(std::move(Narrow))};
    return New.add(std::move(Widened));
  };
  K.Accumulators[0] = New.add(Old[K.Accumulators[0]]);
  for (Contract::Side *Side : {&K.Rows, &K.Columns}) {
    ValueId &Operand = Side->Operands.front();
    ValueId First = WidenedAt(Operand, Even);
    ValueId Second = WidenedAt(Operand, minimum(Even + 1, Steps.Range.Max));
    ValueId Exists = New.add({{}, Index{atLeast(Steps.Range.Max, Even + 1)}});
    Second =
        New.add({Sum.T, Select(), {Exists, Second, New.add({Sum.T, Zero()})}});
    Operand = New.add({Sum.T, Pair(), {First, Second}});
  }
  Sum.Operands = {
      K.Accumulators[0],
      New.add(
          {Sum.T, DotPairs(), {K.Rows.Operands[0], K.Columns.Operands[0]}})};
  Store.Operands = {New.add(std::move(Sum))};
  New.add(std::move(Store));
  Steps.Range = {0, floorDiv(Steps.Range.Max - Steps.Range.Min, 2)};
  K.Update = std::move(New);
  K.PairsSteps = false;
}

void pairSteps(Program &P) {
  forEachStmt(P.Body, [](Stmt &S) {
    if (auto *K = S.as<Contract>(); K && K->PairsSteps)
      pairSteps(*K);
  });
}

} // namespace polly
