#include "polly/emit/Guard.h"

#include "polly/emit/Overlap.h"
#include "polly/emit/Probes.h"
#include "polly/extract/LLVMVersions.h"
#include "polly/extract/Library.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace polly {

unsigned GuardEmitter::stageOf(const Scop &S, const Expr &Condition) {
  unsigned Stage = 0;
  Condition.forEachVariable([&](unsigned Variable) {
    Stage = std::max(Stage, S.Parameters[Variable].Stage);
  });
  return Stage;
}

bool GuardEmitter::isQuickToTest(const Scop &S, const Expr &Condition,
                                 const Options &Opts) {
  // A check that fails inline would be counted as a small size as well.
  unsigned MostChecks = watchesGuard(Opts) ? 0 : 4;
  unsigned Stage = stageOf(S, Condition);
  auto NeedsLoop = [&](const Parameter &P) {
    return P.Stage <= Stage && is_contained({Parameter::Kind::TableMinimum,
                                             Parameter::Kind::TableMaximum,
                                             Parameter::Kind::TripCount},
                                            P.K);
  };
  auto IsPlain = [](const Check &C) {
    return C.Spans.empty() && C.Tables.empty() && C.Otherwise.is(0);
  };
  return Stage == 0 ||
         (Stage <= MostChecks && none_of(S.Parameters, NeedsLoop) &&
          all_of(ArrayRef(S.Guard).take_front(Stage), IsPlain));
}

void GuardEmitter::emitChecksBefore(const Expr &Uses) {
  for (const Check &C : ArrayRef(E.S.Guard).take_front(stageOf(E.S, Uses)))
    emitCheck(C);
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

Value *GuardEmitter::holds(const Expr &Condition) {
  define(Condition);
  Value *Overflow = B.getFalse();
  Value *Holds = E.checkedCondition(Condition, Overflow);
  return Overflow == B.getFalse() ? Holds
                                  : B.CreateAnd(Holds, B.CreateNot(Overflow));
}

void GuardEmitter::require(const Expr &Condition, const std::string &Meaning) {
  require(holds(Condition), Meaning);
}

Value *GuardEmitter::checkedSize(const Expr &Size) {
  define(Size);
  Value *Overflow = B.getFalse();
  Value *Result = Refuse ? E.checkedInteger(Size, Overflow) : E.integer(Size);
  require(B.CreateNot(Overflow), "a product of sizes fits 64 bits");
  return Result;
}

Value *GuardEmitter::hoist(Value *V) {
  // As a constant, a worker would take it for its own variable.
  bool IsThreadLocal =
      isa<Constant>(V) && cast<Constant>(V)->isThreadDependent();
  if (!R.defines(V) && !IsThreadLocal)
    return V;
  if (Value *Known = Hoisted.lookup(V))
    return Known;
  if (auto *Phi = dyn_cast<PHINode>(V))
    return hoist(Phi->getOperand(0));
  if (isa<GlobalValue>(V))
    return Hoisted[V] = B.CreateThreadLocalAddress(V);
  Instruction *Copy = IsThreadLocal ? cast<ConstantExpr>(V)->getAsInstruction()
                                    : cast<Instruction>(V)->clone();
  if (const auto *Call = dyn_cast<IntrinsicInst>(Copy);
      !Call || Call->getIntrinsicID() != Intrinsic::threadlocal_address)
    for (Use &Operand : Copy->operands())
      Operand.set(hoist(Operand.get()));
  // What held at the original's place need not hold here.
  Copy->dropPoisonGeneratingAnnotations();
  Copy->dropUBImplyingAttrsAndUnknownMetadata();
  return Hoisted[V] = B.Insert(Copy, V->getName());
}

Value *GuardEmitter::input(unsigned Number) {
  if (!E.Inputs[Number])
    E.Inputs[Number] = hoist(E.IR.Inputs[Number]);
  return E.Inputs[Number];
}

Value *GuardEmitter::load(unsigned Type, Value *Place) {
  return B.CreateFreeze(B.CreateAlignedLoad(E.IR.Types[Type], Place, Align(1)));
}

/// Whether the comparison \p Test, with a constant, gives \p Outcome.
Value *GuardEmitter::passes(Value *Element, unsigned Test, bool Outcome) {
  const auto *Compare = cast<CmpInst>(E.IR.Computations[Test]);
  return B.CreateCmp(Outcome ? Compare->getPredicate()
                             : Compare->getInversePredicate(),
                     Element, Compare->getOperand(1));
}

Value *GuardEmitter::tableExtreme(const Parameter &P) {
  bool IsMinimum = P.K == Parameter::Kind::TableMinimum;
  Value *First = B.CreatePtrAdd(input(P.Input), checkedSize(P.Definition));
  Value *Count = checkedSize(P.Count);
  define(P.IsEntry);
  Value *Extreme = B.local(B.getInt64Ty());
  B.CreateStore(B.integer(IsMinimum ? P.Max : P.Min), Extreme);
  auto Visit = [&](Value *Row) {
    E.Variables[EntryVariable] = Row;
    B.ifThen(E.condition(P.IsEntry), [&] {
      Value *Slot =
          B.CreatePtrAdd(First, B.CreateMul(Row, B.integer(P.Stride)));
      Value *Wide = B.CreateSExt(load(P.Type, Slot), B.getInt64Ty()),
            *SoFar = B.CreateLoad(B.getInt64Ty(), Extreme);
      if (P.Start)
        Wide = B.CreateSub(
            Wide, load(P.Type, B.CreatePtrAdd(Slot, B.integer(*P.Start))));
      B.CreateStore(IsMinimum ? B.min(SoFar, Wide) : B.max(SoFar, Wide),
                    Extreme);
    });
  };
  B.repeat("table", Count, Visit, LoopHint::Vectorize);
  return B.CreateLoad(B.getInt64Ty(), Extreme);
}

Value *GuardEmitter::countTrips() {
  const Loop &L = *E.IR.Counted.Of;
  DenseMap<Value *, Value *> Copies;
  auto CopyOf = [&](Value *V) { return R.defines(V) ? Copies.at(V) : V; };
  BasicBlock *Entry = B.GetInsertBlock(), *Head = B.addBlock("count"),
             *Done = B.addBlock("counted");
  B.CreateBr(Head);
  B.SetInsertPoint(Head);
  PHINode *Trips = B.CreatePHI(B.getInt64Ty(), 2);
  for (Instruction *I : E.IR.Counted.Steps) {
    if (isa<PHINode>(I)) {
      Copies[I] = B.CreatePHI(I->getType(), 2);
    } else if (auto *Test = dyn_cast<CondBrInst>(I)) {
      BasicBlock *Next = B.addBlock("count");
      bool Stays = L.contains(Test->getSuccessor(0));
      B.CreateCondBr(CopyOf(Test->getCondition()), Stays ? Next : Done,
                     Stays ? Done : Next);
      B.SetInsertPoint(Next);
    } else {
      Instruction *Copy = I->clone();
      for (Use &Operand : Copy->operands())
        Operand.set(CopyOf(Operand.get()));
      Copy->dropUnknownNonDebugMetadata();
      Copies[I] = B.Insert(Copy);
    }
  }
  auto Connect = [&](Value *Phi, Value *First, Value *Next) {
    cast<PHINode>(Phi)->addIncoming(First, Entry);
    cast<PHINode>(Phi)->addIncoming(Next, B.GetInsertBlock());
  };
  Connect(Trips, B.integer(0), B.CreateAdd(Trips, B.integer(1)));
  for (PHINode &Phi : L.getHeader()->phis())
    if (Value *Copy = Copies.lookup(&Phi))
      Connect(Copy, Phi.getIncomingValueForBlock(L.getLoopPreheader()),
              CopyOf(Phi.getIncomingValueForBlock(L.getLoopLatch())));
  B.CreateBr(Head);
  B.SetInsertPoint(Done);
  return Trips;
}

/// A value that is first needed inside a loop would be of no use after it.
void GuardEmitter::defineAll(ArrayRef<ScanStep> Steps) {
  for (const ScanStep &Step : Steps) {
    define(Step.Condition);
    if (const auto *Loop = std::get_if<ScanLoop>(&Step.Action)) {
      define(Loop->Range.Min);
      define(Loop->Range.Max);
      defineAll(Loop->Body);
    } else if (const auto *Test = std::get_if<EntryTest>(&Step.Action)) {
      define(Test->Holds);
      for (const ScanEntry &Entry : Test->Entries) {
        define(Entry.Offset);
        input(Entry.Input);
      }
    }
  }
}

void GuardEmitter::scanTables(ArrayRef<ScanStep> Steps,
                              const std::string &Meaning) {
  for (const ScanStep &Step : Steps) {
    B.ifThen(E.condition(Step.Condition), [&] {
      if (const auto *Loop = std::get_if<ScanLoop>(&Step.Action)) {
        Value *First = E.integer(Loop->Range.Min);
        return B.loop("entry", First, E.integer(Loop->Range.Max), B.integer(1),
                      [&](Value *Counter) {
                        E.Variables[Loop->Variable] = Counter;
                        scanTables(Loop->Body, Meaning);
                      });
      }
      const EntryTest &Test = *std::get_if<EntryTest>(&Step.Action);
      for (auto [Number, Own] : enumerate(Test.Entries)) {
        Value *Entry = load(
            Own.Type, B.CreatePtrAdd(input(Own.Input), E.integer(Own.Offset)));
        if (Test.Test != NoIndex)
          return require(passes(Entry, Test.Test, Test.Outcome), Meaning);
        E.Variables[entryVariable(Number)] =
            Entry->getType()->isPointerTy()
                ? B.CreatePtrToInt(Entry, B.getInt64Ty())
                : B.CreateSExt(Entry, B.getInt64Ty());
      }
      require(Test.Holds, Meaning);
    });
  }
}

void GuardEmitter::defineParameter(unsigned Number) {
  if (Number >= EntryVariable || E.Variables[Number])
    return;
  const Parameter &P = E.S.Parameters[Number];
  Value *Result = nullptr;
  if (P.K == Parameter::Kind::Derived) {
    Result = checkedSize(P.Definition);
  } else if (P.K == Parameter::Kind::ErrnoAddress) {
    Result = B.CreatePtrToInt(
        B.callExternal(errnoFunction(B.module()), B.getPtrTy(), {}),
        B.getInt64Ty());
  } else if (P.K == Parameter::Kind::TripCount) {
    Result = countTrips();
  } else if (P.K == Parameter::Kind::TableMinimum ||
             P.K == Parameter::Kind::TableMaximum) {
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

void GuardEmitter::emitCheck(const Check &C) {
  std::string Meaning = watchesGuard(E.Opts) ? describe(E.S, C) : "";
  if (C.Otherwise.is(0)) {
    require(C.Condition, Meaning);
  } else {
    define(C.Otherwise);
    B.ifUnlikely(B.CreateNot(holds(C.Condition)),
                 [&, &Slower = C.Otherwise] { require(Slower, Meaning); });
  }
  defineAll(C.Tables);
  scanTables(C.Tables, Meaning);
  for (const Span &Bytes : C.Spans) {
    checkedSize(Bytes.Bytes.count() + Bytes.Rows.count());
    checkedSize(Bytes.Bytes.Min);
    define(Bytes.Rows.Min);
    define(Bytes.IsRow);
    if (Bytes.Array != NoIndex)
      input(E.S.Arrays[Bytes.Array].Base);
  }
  if (!C.Spans.empty())
    require(emitOverlapCheck(E, C.Spans), Meaning);
}

void GuardEmitter::emitChecks(unsigned Stage, function_ref<void()> Choose) {
  const Scop &S = E.S;
  for (const auto &[Passed, C] : enumerate(S.Guard)) {
    if (Passed == Stage)
      Choose();
    emitCheck(C);
  }
  if (Stage >= S.Guard.size())
    Choose();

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
