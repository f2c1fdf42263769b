#include "polly/codegen/Guard.h"

#include "polly/codegen/Overlap.h"
#include "polly/codegen/Probes.h"

using namespace llvm;

namespace polly {

unsigned GuardEmitter::stageOf(const Scop &S, const Expr &Condition) {
  unsigned Stage = 0;
  Condition.forEachVariable([&](unsigned Variable) {
    Stage = std::max(Stage, S.Parameters[Variable].Stage);
  });
  return Stage;
}

void GuardEmitter::require(Value *Holds, const std::string &Meaning) {
  if (!Refuse || Holds == B.getTrue())
    return;
  if (watchesGuard(E.Opts))
    B.ifThen(B.CreateNot(Holds), [&] { probeRefusal(E, Meaning); });
  BasicBlock *Next = B.addBlock("guard");
  B.CreateCondBr(Holds, Next, Refuse);
  B.SetInsertPoint(Next);
}

void GuardEmitter::require(const Expr &Condition, const std::string &Meaning) {
  define(Condition);
  Value *Overflow = B.getFalse();
  Value *Holds = E.checkedCondition(Condition, Overflow);
  require(Overflow == B.getFalse() ? Holds
                                   : B.CreateAnd(Holds, B.CreateNot(Overflow)),
          Meaning);
}

Value *GuardEmitter::checkedSize(const Expr &Size) {
  define(Size);
  Value *Overflow = B.getFalse();
  Value *Result = Refuse ? E.checkedInteger(Size, Overflow) : E.integer(Size);
  require(B.CreateNot(Overflow), "a product of sizes fits 64 bits");
  return Result;
}

Value *GuardEmitter::hoist(Value *V) {
  if (!R.defines(V))
    return V;
  if (Value *Known = Hoisted.lookup(V))
    return Known;
  auto *Original = cast<Instruction>(V);
  if (isa<PHINode>(Original))
    return hoist(Original->getOperand(0));
  Instruction *Copy = Original->clone();
  for (Use &Operand : Copy->operands())
    Operand.set(hoist(Operand.get()));
  // What held at the original's place need not hold here.
  Copy->dropPoisonGeneratingAnnotations();
  Copy->dropUBImplyingAttrsAndUnknownMetadata();
  Copy->setDebugLoc({});
  return Hoisted[V] = B.Insert(Copy, Original->getName());
}

Value *GuardEmitter::input(unsigned Number) {
  if (!E.Inputs[Number])
    E.Inputs[Number] = hoist(E.IR.Inputs[Number]);
  return E.Inputs[Number];
}

Value *GuardEmitter::tableExtreme(const Parameter &P) {
  bool IsMinimum = P.K == Parameter::Kind::TableMinimum;
  Value *First = B.CreatePtrAdd(input(P.Input), checkedSize(P.Definition));
  Value *Count = checkedSize(P.Count);
  Value *Extreme = B.local(B.getInt64Ty());
  B.CreateStore(B.integer(IsMinimum ? P.Max : P.Min), Extreme);
  B.repeat(
      "table", Count,
      [&](Value *Row) {
        Value *Slot =
            B.CreatePtrAdd(First, B.CreateMul(Row, B.integer(P.Stride)));
        Value *Entry = B.CreateFreeze(
            B.CreateAlignedLoad(E.IR.Types[P.Type], Slot, Align(1)));
        Value *Wide = B.CreateSExt(Entry, B.getInt64Ty()),
              *SoFar = B.CreateLoad(B.getInt64Ty(), Extreme);
        B.CreateStore(IsMinimum ? B.min(SoFar, Wide) : B.max(SoFar, Wide),
                      Extreme);
      },
      LoopFreedom::Vectorize);
  return B.CreateLoad(B.getInt64Ty(), Extreme);
}

void GuardEmitter::scan(const Scan &Box, const std::string &Meaning) {
  SmallVector<std::pair<Value *, Value *>> Sides;
  for (const Scan::Side &Side : Box.Sides) {
    Value *Stride = checkedSize(Side.Stride);
    Sides.emplace_back(Stride, checkedSize(Side.Count));
  }
  Value *First = checkedSize(Box.First);
  const auto *Test = cast<CmpInst>(E.IR.Computations[Box.Test]);
  Value *Passed = B.local(B.getInt1Ty());
  B.CreateStore(B.getTrue(), Passed);
  std::function<void(unsigned, Value *)> Visit = [&](unsigned Side, Value *At) {
    if (Side == Sides.size()) {
      Value *Element = B.CreateFreeze(
          B.CreateAlignedLoad(E.IR.Types[Box.Type], At, Align(1)));
      Value *Passes = B.CreateCmp(Box.Outcome ? Test->getPredicate()
                                              : Test->getInversePredicate(),
                                  Element, Test->getOperand(1));
      B.CreateStore(B.CreateAnd(B.CreateLoad(B.getInt1Ty(), Passed), Passes),
                    Passed);
      return;
    }
    bool IsRow = Side + 1 == Sides.size();
    B.repeat(
        "scan", Sides[Side].second,
        [&](Value *Number) {
          Visit(Side + 1,
                B.CreatePtrAdd(At, B.CreateMul(Number, Sides[Side].first)));
        },
        IsRow ? LoopFreedom::Vectorize : LoopFreedom::None);
    // Sparse data is turned away after one row.
    if (IsRow)
      require(B.CreateLoad(B.getInt1Ty(), Passed), Meaning);
  };
  Visit(0, B.CreatePtrAdd(input(Box.Input), First));
}

void GuardEmitter::defineParameter(unsigned Number) {
  if (E.Variables[Number])
    return;
  const Parameter &P = E.S.Parameters[Number];
  Value *Result = nullptr;
  if (P.K == Parameter::Kind::Derived) {
    Result = checkedSize(P.Definition);
  } else if (P.K >= Parameter::Kind::TableMinimum) {
    Result = tableExtreme(P);
  } else {
    // The original may never have looked at it.
    Result = B.CreateFreeze(input(P.Input));
    Result = P.K == Parameter::Kind::Address
                 ? B.CreatePtrToInt(Result, B.getInt64Ty())
                 : B.CreateIntCast(Result, B.getInt64Ty(),
                                   !Result->getType()->isIntegerTy(1));
  }
  E.Variables[Number] = Result;
  if (Refuse && (P.Min == -ParameterLimit || P.Max == ParameterLimit))
    require(B.CreateICmpULE(B.CreateSub(Result, B.integer(P.Min)),
                            B.integer(P.Max - P.Min)),
            "'" + P.Name + "' is within 2^40");
}

void GuardEmitter::define(const Expr &Uses) {
  Uses.forEachVariable([&](unsigned Number) { defineParameter(Number); });
}

void GuardEmitter::emitChecks(const Expr &Worthwhile) {
  const Scop &S = E.S;
  unsigned WorkStage = std::min<size_t>(stageOf(S, Worthwhile), S.Guard.size());
  for (const auto &[Stage, C] : enumerate(S.Guard)) {
    if (Stage == WorkStage)
      require(Worthwhile, describeWorthwhile(S, Worthwhile));
    std::string Meaning = watchesGuard(E.Opts) ? describe(S, C) : "";
    require(C.Condition, Meaning);
    for (const Span &Bytes : C.Spans) {
      checkedSize(Bytes.Bytes.count() + Bytes.Rows.count());
      checkedSize(Bytes.Bytes.Min);
      define(Bytes.Rows.Min);
      if (Bytes.Array != NoIndex)
        input(S.Arrays[Bytes.Array].Base);
    }
    if (!C.Spans.empty())
      require(emitOverlapCheck(E, C.Spans), Meaning);
    if (C.K == Check::Kind::Data && Refuse)
      scan(C.Elements, Meaning);
  }
  if (WorkStage == S.Guard.size())
    require(Worthwhile, describeWorthwhile(S, Worthwhile));

  for (const auto &[Number, P] : enumerate(S.Parameters))
    if (P.isSize())
      defineParameter(Number);
  for (const auto &[Number, A] : enumerate(S.Arrays))
    if (A.Base != NoIndex)
      E.Bases[Number] = input(A.Base);
  for (unsigned Number : usedInputs(S))
    input(Number);
}

} // namespace polly
