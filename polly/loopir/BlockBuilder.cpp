#include "polly/loopir/BlockBuilder.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polly::loopir {

Block BlockBuilder::collect(Fill Body) {
  Block Inner;
  SaveAndRestore Inside(Current, &Inner);
  Body();
  return Inner;
}

Expr BlockBuilder::let(std::string Name, const Expr &Value) {
  if (Value.operands().empty())
    return Value;
  VarId Variable = P.addVariable(std::move(Name));
  add(Let{Variable, Value});
  return exprOf(Variable);
}

void BlockBuilder::when(const Expr &Condition, Fill Then, Fill Else) {
  if (!Condition.isConstant())
    return add(If{Condition, collect(Then), Else ? collect(Else) : Block()});
  if (Fill Taken = Condition.is(0) ? Else : Then)
    Taken();
}

void BlockBuilder::loop(std::string Name, const ExprRange &Range,
                        const Expr &Step, FillLoop Body, LoopHint Hint) {
  Expr Count = Range.count();
  if (Count.isConstant() && Count.value() <= 0)
    return;
  if (Count.isConstant() && Step.isConstant() && Count.value() <= Step.value())
    return Body(Range.Min);
  VarId Counter = P.addVariable(std::move(Name));
  add(For{Counter, Range, Step, collect([&] { Body(exprOf(Counter)); }), Hint});
}

void BlockBuilder::repeat(std::string Name, const Expr &Count, FillLoop Body) {
  loop(std::move(Name), {0, Count - 1}, 1, Body);
}

void BlockBuilder::jam(unsigned Copies, FillLoop Body) {
  if (Copies == 1)
    return Body(0);
  VarId Counter = P.addVariable("copy");
  add(Jam{Counter, Copies, collect([&] { Body(exprOf(Counter)); })});
}

void BlockBuilder::vector(unsigned Lanes, FillLoop Body) {
  if (Lanes == 1)
    return Body(0);
  VarId Counter = P.addVariable("lane");
  add(Vector{Counter, Lanes, collect([&] { Body(exprOf(Counter)); })});
}

} // namespace polly::loopir
