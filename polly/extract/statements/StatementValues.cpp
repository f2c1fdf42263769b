// The operations that give a segment the values it needs.

#include "polly/extract/statements/Statements.h"

#include "polly/extract/LLVMVersions.h"
#include "polly/extract/Markers.h"
#include "polly/extract/MathCalls.h"
#include "polly/extract/Opcodes.h"
#include "polly/extract/memory/DataSum.h"
#include "polly/extract/memory/Shape.h"
#include "polly/extract/prepare/Bypasses.h"
#include "polly/extract/prepare/Screen.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

using Kind = Operation::Kind;

/// Keeps the stack small.
constexpr unsigned MaxExpressionDepth = 160;

namespace {
/// A select's condition, and the value for which the select takes an operand.
struct Arm {
  SelectInst *Select;
  bool Truth;
};
} // namespace

/// The arm of a select through which all uses of \p I pass.
static std::optional<Arm> onlyArmUsing(Instruction &I, unsigned Steps = 4) {
  std::optional<Arm> Common;
  for (Use &U : I.uses()) {
    auto *User = cast<Instruction>(U.getUser());
    std::optional<Arm> Own;
    if (auto *Select = dyn_cast<SelectInst>(User);
        Select && U.getOperandNo() > 0)
      Own = {Select, U.getOperandNo() == 1};
    else if (Steps > 0 && isSafeToSpeculativelyExecute(User))
      Own = onlyArmUsing(*User, Steps - 1);
    if (!Own || (Common && (Common->Select->getCondition() !=
                                Own->Select->getCondition() ||
                            Common->Truth != Own->Truth)))
      return std::nullopt;
    Common = Own;
  }
  return Common;
}

/// How often \p Block runs for each run of \p Anchor, by the weights of the
/// branches between them. 0 if one has none.
static double frequencyOf(const BasicBlock *Block, const BasicBlock *Anchor,
                          const DominatorTree &DT) {
  double Share = 1;
  bool HasWeights = false;
  for (; Block != Anchor && DT.dominates(Anchor, Block);
       Block = DT.getNode(Block)->getIDom()->getBlock()) {
    const BasicBlock *From = Block->getSinglePredecessor();
    if (!From || From->getSingleSuccessor())
      continue;
    uint64_t First = 0, Second = 0;
    if (!extractBranchWeights(*From->getTerminator(), First, Second))
      return 0;
    HasWeights = true;
    Share *= static_cast<double>(From->getTerminator()->getSuccessor(0) == Block
                                     ? First
                                     : Second) /
             static_cast<double>(std::max<uint64_t>(First + Second, 1));
  }
  return HasWeights ? Share : 0;
}

static Set lifted(const Set &Iterations, unsigned Depth) {
  return take(isl_set_add_dims, Iterations, isl_dim_set,
              Depth - dimensionCount(Iterations));
}

unsigned StatementBuilder::add(Segment &S, Kind K, Type *T,
                               std::vector<unsigned> Operands,
                               unsigned Source) {
  Operation &Op = S.Graph.Operations.emplace_back();
  Op.K = K;
  Op.Type = T ? X.typeOf(T) : BooleanType;
  Op.Operands = std::move(Operands);
  Op.Source = Source;
  return S.Graph.Operations.size() - 1;
}

unsigned StatementBuilder::test(Segment &S, const Set &Holds) {
  unsigned Number = add(S, Kind::Test, nullptr, {});
  S.Graph.Operations[Number].Condition = lifted(Holds, S.Graph.Loops.size());
  return Number;
}

/// NoIndex stands for true.
unsigned StatementBuilder::logic(Segment &S, Kind K, unsigned A, unsigned B) {
  if (A == NoIndex || B == NoIndex)
    return K == Kind::Or ? NoIndex : std::min(A, B);
  return add(S, K, nullptr, {A, B});
}

unsigned StatementBuilder::predicateOf(Segment &S, BasicBlock *From,
                                       BasicBlock *To) {
  // Only the statement that has the loop can tell how it ended.
  if (X.ownLoopOf(From) && SegmentOf[From->getTerminator()] != &S) {
    X.refuse(From->getTerminator(), ReasonKind::DataDependentExit,
             "data decides whether it leaves a loop early");
    return NoIndex;
  }
  const BlockFacts &Facts = *Flow.Domains.factsOf(From);
  if (!Facts.BranchesOnData)
    return logic(S, Kind::And, Facts.IsCertain ? NoIndex : predicateOf(S, From),
                 test(S, Flow.Domains.arrivals(From, To)));
  return within(S, From, [&] {
    if (testsAt(Inside, From))
      return Inside->contains(To) ? testOf(S, Inside) : startOf(S, Inside);
    auto *Branch = cast<CondBrInst>(From->getTerminator());
    unsigned Taken = valueOf(S, Branch->getCondition());
    if (Branch->getSuccessor(0) != To)
      Taken = add(S, Kind::Not, nullptr, {Taken});
    return logic(S, Kind::And, predicateOf(S, From), Taken);
  });
}

unsigned StatementBuilder::predicateOf(Segment &S, BasicBlock *Block) {
  return within(S, Block, [&] {
    if (auto Found = S.Known.find(Block); Found != S.Known.end())
      return Found->second;
    unsigned Runs = Inside && Inside->getHeader() == Block
                        ? startOf(S, Inside)
                        : entersBlock(S, Block);
    return S.Known[Block] = Runs;
  });
}

unsigned StatementBuilder::entersBlock(Segment &S, BasicBlock *Block) {
  const BlockFacts &Facts = *Flow.Domains.factsOf(Block);
  std::optional<unsigned> Runs;
  if (Facts.IsCertain) {
    bool IsImplied = Facts.Domain.get() == S.Graph.Domain.get() ||
                     X.DT.dominates(Block, S.Anchor);
    Runs = IsImplied ? NoIndex : test(S, Facts.Domain);
  } else if (Facts.Twin) {
    Runs = predicateOf(S, Facts.Twin);
  } else {
    for (BasicBlock *From : predecessors(Block)) {
      if (!Flow.Domains.isLive(From, Block))
        continue;
      unsigned Arrives = predicateOf(S, From, Block);
      Runs = Runs ? logic(S, Kind::Or, *Runs, Arrives) : Arrives;
    }
  }
  return Runs ? *Runs : test(S, emptyOf(Facts.Domain));
}

unsigned StatementBuilder::access(Segment &S, unsigned Number,
                                  BasicBlock *Block,
                                  std::vector<unsigned> Operands,
                                  unsigned Position) {
  unsigned Runs = predicateOf(S, Block);
  Reference &R = Arrays.reference(Number);
  R.IsUsed = true;
  Access A = R.Modelled;
  unsigned Depth = S.Graph.Loops.size();
  if (R.Test) {
    unsigned Holds = valueOf(S, R.Test);
    Runs = logic(S, Kind::And, Runs,
                 R.Truth ? Holds : add(S, Kind::Not, nullptr, {Holds}));
  }
  if (A.Where) {
    Runs = logic(S, Kind::And, Runs, test(S, A.Where));
    A.Where = lifted(A.Where, Depth);
  }
  if (Runs != NoIndex)
    A.Where =
        A.Where ? A.Where & lifted(R.Domain, Depth) : lifted(R.Domain, Depth);
  unsigned Op = add(S, A.IsWrite ? Kind::Store : Kind::Load, R.Type,
                    std::move(Operands), S.Graph.Accesses.size());
  S.Graph.Operations[Op].Predicate = Runs;
  S.Graph.Accesses.push_back(std::move(A));
  S.References.push_back(Number);
  S.Ordered.emplace_back(Position, Op);
  return Op;
}

unsigned StatementBuilder::scalarAccess(Segment &S, unsigned Array,
                                        std::optional<unsigned> Stored,
                                        unsigned Position) {
  Access A;
  A.Array = Array;
  A.IsWrite = Stored.has_value();
  for (unsigned D = 0; D < X.Model.Arrays[Array].Loops.size(); ++D)
    A.Subscripts.push_back(dimensionOn(X.universe(S.Graph.Loops.size()), D));
  unsigned Op = add(S, Stored ? Kind::Store : Kind::Load,
                    X.IR.Types[X.Model.Arrays[Array].Type],
                    Stored ? std::vector{*Stored} : std::vector<unsigned>(),
                    S.Graph.Accesses.size());
  S.Graph.Accesses.push_back(std::move(A));
  S.References.push_back(NoIndex);
  S.Ordered.emplace_back(Position, Op);
  return Op;
}

bool StatementBuilder::isInduction(Instruction &I, const Loop *Scope) {
  std::optional<Symbolic> Value = Values.evaluate(&I, Scope);
  return Value && !Value->RowLoad && !Value->SwapLoop &&
         (!Value->Base || Values.Fixed.representative(Value->Base)) &&
         Flow.Checks.canMeet(Value->Needs) && findShape(Value->Value, 1, Names);
}

std::optional<unsigned> StatementBuilder::index(Segment &S, Instruction &I) {
  std::optional<Symbolic> Value = Values.evaluate(&I, S.Scope);
  if (!Value || !isInduction(I, S.Scope) || !Flow.Checks.meet(Value->Needs))
    return std::nullopt;
  std::optional<Shape> Terms = findShape(Value->Value, 1, Names);
  if (!Terms || !Value->Base != !I.getType()->isPointerTy())
    return std::nullopt;
  std::vector<unsigned> Base;
  if (Value->Base)
    Base.push_back(
        add(S, Kind::Input, I.getType(), {}, X.inputOf(Value->Base)));
  unsigned Number = add(S, Kind::Index, I.getType(), std::move(Base));
  setTerms(S, Number, *Terms);
  return Number;
}

void StatementBuilder::setTerms(Segment &S, unsigned Index,
                                const Shape &Terms) {
  for (const auto &[Scale, Term] : zip(Terms.Strides, Terms.Subscripts[0]))
    S.Graph.Operations[Index].Terms.push_back(
        {Names.toExpr(Scale), Names.toIsl(Term, S.Graph.Loops.size())});
}

bool StatementBuilder::isEverWritten(const Value *Base) {
  for (unsigned Number = 0; Number < Arrays.size(); ++Number)
    if (Arrays.reference(Number).Modelled.IsWrite &&
        Arrays.reference(Number).Address.Base == Base)
      return true;
  return false;
}

Value *StatementBuilder::expectedValueOf(Value *V) {
  if (std::optional<bool> Truth = valueInModel(V))
    return ConstantInt::getBool(V->getContext(), *Truth);
  auto *Choice = dyn_cast<SelectInst>(V);
  if (!Choice || !X.R.defines(V) ||
      !Choice->getFunction()->hasFnAttribute(ExpectationsAttribute))
    return V;
  std::optional<Condition> If =
      Values.Conditions.condition(Choice->getCondition(), X.scopeOf(V));
  std::optional<bool> Outcome = If ? outcomeOf(*If) : std::nullopt;
  if (!Outcome || !Flow.Checks.canMeet(If->Needs) ||
      !Flow.Checks.meet(If->Needs))
    return V;
  return expectedValueOf(*Outcome ? Choice->getTrueValue()
                                  : Choice->getFalseValue());
}

bool StatementBuilder::canRepeat(Value *V, const Segment &S,
                                 unsigned &Allowance) {
  V = expectedValueOf(V);
  if (!X.R.defines(V))
    return true;
  auto *I = cast<Instruction>(V);
  const Loop *Own = X.scopeOf(I);
  if (Allowance == 0 || X.ownLoopOf(I->getParent()) ||
      (isa<PHINode, LoadInst>(I) && !encloses(Own, S.Scope)))
    return false;
  if (isa<PHINode>(I))
    return Own && Own->getHeader() == I->getParent() && isInduction(*I, Own);
  --Allowance;
  if (isa<LoadInst>(I))
    return all_of(Flow.Accesses.References[I], [&](unsigned Number) {
      const Reference &R = Arrays.reference(Number);
      // Under a gate, it is made again under the same.
      bool IsGated = X.AllowsConditionalLoops && !R.Modelled.IsIndirect &&
                     !R.Test && X.DT.dominates(I->getParent(), S.Anchor);
      return (!R.Modelled.IsUncertain || IsGated) &&
             !isEverWritten(R.Address.Base);
    });
  std::optional<Opcode> Code = opcodeOf(*I, X.TLI);
  return Code && Code != Opcode::Freeze &&
         infoOf(*Code).Cost <= CostClass::FloatArithmetic &&
         all_of(I->operands(), [&](Value *Operand) {
           return canRepeat(Operand, S, Allowance);
         });
}

unsigned StatementBuilder::load(Segment &S, LoadInst &Load) {
  std::vector<unsigned> Loads;
  for (unsigned Number : Flow.Accesses.References[&Load]) {
    std::vector<unsigned> Address;
    if (Arrays.reference(Number).Modelled.IsIndirect)
      Address.push_back(valueOf(S, Load.getPointerOperand()));
    BasicBlock *Block = Arrays.reference(Number).RunsWith;
    Loads.push_back(access(S, Number, Block ? Block : Load.getParent(),
                           std::move(Address), PositionOf[&Load]));
  }
  unsigned Loaded = Loads.back();
  for (unsigned Place = Loads.size() - 1; Place-- > 0;) {
    const Reference &R =
        Arrays.reference(Flow.Accesses.References[&Load][Place]);
    unsigned IsMade = R.Test ? valueOf(S, R.Test) : test(S, R.Modelled.Where);
    Loaded =
        add(S, Kind::Select, Load.getType(), {IsMade, Loads[Place], Loaded});
  }
  return Loaded;
}

unsigned StatementBuilder::merge(Segment &S, PHINode &Phi) {
  SmallVector<BasicBlock *> Sources;
  SmallVector<unsigned> Incoming;
  for (BasicBlock *From : Phi.blocks()) {
    if (!Flow.Domains.isLive(From, Phi.getParent()))
      continue;
    Sources.push_back(From);
    Incoming.push_back(valueOf(S, Phi.getIncomingValueForBlock(From)));
  }
  if (Incoming.empty())
    return valueOf(S, Constant::getNullValue(Phi.getType()));
  // `if (a && b) sum += x` then takes one select, on the whole condition.
  unsigned Usual = *max_element(Incoming, [&](unsigned A, unsigned B) {
    return count(Incoming, A) < count(Incoming, B);
  });
  unsigned Merged = Usual;
  for (auto [From, Value] : zip(Sources, Incoming)) {
    if (Value == Usual)
      continue;
    unsigned Arrives = predicateOf(S, From, Phi.getParent());
    Merged = Arrives == NoIndex ? Value
                                : add(S, Kind::Select, Phi.getType(),
                                      {Arrives, Value, Merged});
  }
  return Merged;
}

/// When the selects of \p S take the value of \p I; NoIndex for always.
unsigned StatementBuilder::demandFor(Segment &S, Instruction &I) {
  std::optional<Arm> Only = onlyArmUsing(I);
  if (!Only || SegmentOf[Only->Select] != &S ||
      X.ownLoopOf(Only->Select->getParent()) != Inside)
    return NoIndex;
  unsigned Taken = valueOf(S, Only->Select->getCondition());
  if (!Only->Truth)
    Taken = add(S, Kind::Not, nullptr, {Taken});
  return Taken;
}

/// With a 1 in this place, \p I raises no exception flag. See Markers.h.
static std::optional<unsigned> operandToQuieten(const Instruction &I,
                                                CostClass Cost) {
  if (!I.getFunction()->hasFnAttribute(QuietLanesAttribute))
    return std::nullopt;
  if (Cost == CostClass::FloatDivide)
    return isa<BinaryOperator>(I);
  if (isa<FPToSIInst, FPToUIInst, FPTruncInst>(I))
    return 0;
  if (!isa<BinaryOperator>(I) || !I.getType()->isFloatingPointTy())
    return std::nullopt;
  if (isa<Constant>(I.getOperand(1)) && I.getOpcode() != Instruction::FMul)
    return std::nullopt;
  // The choice would delay a running sum.
  return !isa<PHINode, Constant>(I.getOperand(1));
}

unsigned StatementBuilder::compute(Segment &S, Instruction &I) {
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return load(S, *Load);
  if (auto *Phi = dyn_cast<PHINode>(&I))
    return Inside && Inside->getHeader() == I.getParent() ? carried(S, *Phi)
                                                          : merge(S, *Phi);
  std::optional<Opcode> Code = opcodeOf(I, X.TLI);
  if (!Code) {
    X.refuse(&I, ReasonKind::UnknownBase,
             "it allocates a buffer inside the nest");
    return valueOf(S, Constant::getNullValue(I.getType()));
  }
  if (Code == Opcode::GetElementPtr && X.SplitsAddresses)
    if (std::optional<unsigned> Split = splitAddress(S, I))
      return *Split;
  const OperationInfo &Info = infoOf(*Code);
  // The calling thread computes it once, and hands it to the workers.
  if (Value *Same = Info.Moves == Mobility::SameThread && Info.IsSpeculatable
                        ? Values.Fixed.representative(&I)
                        : nullptr)
    return add(S, Kind::Input, I.getType(), {}, X.inputOf(Same));

  auto *Call =
      dyn_cast<CallInst>(Code == Opcode::ComplexProduct ? I.getOperand(0) : &I);
  std::vector<unsigned> Operands;
  for (Value *Operand : Call ? Call->args() : I.operands())
    Operands.push_back(valueOf(S, Operand));
  if (isa<SelectInst>(I) && !isa<FPMathOperator>(I))
    return add(S, Kind::Select, I.getType(), std::move(Operands));

  std::optional<unsigned> Quiet = operandToQuieten(I, Info.Cost);
  if (Quiet)
    if (unsigned Wanted =
            logic(S, Kind::And, predicateOf(S, I.getParent()), demandFor(S, I));
        Wanted != NoIndex) {
      Type *T = I.getOperand(*Quiet)->getType();
      Operands[*Quiet] =
          add(S, Kind::Select, T,
              {Wanted, Operands[*Quiet], valueOf(S, ConstantFP::get(T, 1))});
    }
  unsigned Runs = Info.IsSpeculatable ? NoIndex : predicateOf(S, I.getParent());
  // LLVM makes a select of `x > 0 ? log(x) : 0`, and counts on its back end to
  // put the call under a branch again.
  if (!Info.IsSpeculatable && isSafeToSpeculativelyExecute(&I))
    Runs = logic(S, Kind::And, Runs, demandFor(S, I));
  unsigned Number = add(S, Kind::Compute, I.getType(), std::move(Operands),
                        X.IR.Computations.size());
  X.IR.Computations.push_back(&I);
  Operation &Op = S.Graph.Operations[Number];
  Op.Code = *Code;
  Op.Math.Function = mathFunctionOf(I, X.TLI);
  Op.Predicate = Runs;
  Op.IsReorderable = isReorderable(I, *Code);
  Op.QuietOperand = Quiet;
  Op.IsExact = isExact(&I);
  if (Info.Cost >= CostClass::FloatDivide)
    Op.Frequency = frequencyOf(I.getParent(), S.Anchor, X.DT);
  if (Op.setsErrno())
    S.Ordered.emplace_back(PositionOf[&I], Number);
  return Number;
}

unsigned StatementBuilder::inTurns(Segment &S, const Swaps::Turns &All) {
  unsigned Chosen = valueOf(S, All.Values.front());
  if (!Flow.Checks.meet(Values.Loops.counterOf(All.L).Needs))
    return Chosen;
  for (auto [Turn, Own] : drop_begin(enumerate(All.Values)))
    Chosen = add(S, Kind::Select, Own->getType(),
                 {test(S, Values.Loops.turnIterations(All.L, S.Scope, Turn,
                                                      All.Values.size())),
                  valueOf(S, Own), Chosen});
  return Chosen;
}

unsigned StatementBuilder::locate(Segment &S, Instruction &I) {
  const Loop *Own = X.scopeOf(&I);
  auto *Phi = dyn_cast<PHINode>(&I);
  bool IsCarried = Phi && Own && Own->getHeader() == I.getParent();
  auto Read = [&](unsigned Array) { return scalarAccess(S, Array, {}, 0); };
  if (auto *Load = dyn_cast<LoadInst>(&I))
    if (std::optional<Swaps::Turns> All = Values.Swapped.turnsOf(*Load);
        All && encloses(All->L, S.Scope))
      return inTurns(S, *All);
  if (IsCarried)
    if (std::optional<unsigned> Counted = index(S, I))
      return *Counted;
  // By now, the cell has the value of the next iteration.
  if (Segment *Early = Ahead.lookup(&I);
      Early && IsCarried && Early->Number < S.Number && encloses(Own, S.Scope))
    return Read(temporaryOf(I, Own));
  constexpr unsigned MostRepeated = 8;
  if (unsigned Allowance = MostRepeated;
      !IsCarried && (SegmentOf[&I] == &S || canRepeat(&I, S, Allowance)))
    return compute(S, I);
  if (encloses(Own, S.Scope))
    return Read(IsCarried ? cellOf(*Phi) : temporaryOf(I, Own));

  // The value is used after this loop.
  const Loop *Left = Own;
  while (!encloses(X.parentOf(Left), S.Scope))
    Left = X.parentOf(Left);
  if (regularExiting(*Left, X.LI) != Left->getLoopLatch())
    return Read(IsCarried && Own == Left ? cellOf(*Phi)
                                         : temporaryOf(I, X.parentOf(Left)));
  for (PHINode &Carrier : Left->getHeader()->phis())
    if (Carrier.getIncomingValueForBlock(Left->getLoopLatch()) == &I) {
      std::optional<unsigned> Counted =
          isInduction(Carrier, Left) ? index(S, I) : std::nullopt;
      return Counted ? *Counted : Read(cellOf(Carrier));
    }
  return Read(temporaryOf(I, X.parentOf(Left)));
}

unsigned StatementBuilder::valueOf(Segment &S, Value *V) {
  V = expectedValueOf(V);
  return X.R.defines(V) &&
                 Flow.Domains.factsOf(cast<Instruction>(V)->getParent())
             ? within(S, cast<Instruction>(V)->getParent(),
                      [&] { return ownValueOf(S, V); })
             : ownValueOf(S, V);
}

unsigned StatementBuilder::ownValueOf(Segment &S, Value *V) {
  if (auto Found = S.Known.find(V); Found != S.Known.end())
    return Found->second;
  SaveAndRestore Deeper(Nesting, Nesting + 1);
  if (Nesting > MaxExpressionDepth)
    X.refuse(dyn_cast<Instruction>(V), ReasonKind::LimitExceeded,
             "an expression is more than " +
                 std::to_string(MaxExpressionDepth) + " operations deep");
  unsigned Number = 0;
  if (!X.R.defines(V))
    Number = add(S, Kind::Input, V->getType(), {}, X.inputOf(V));
  else if (X.failed() ||
           !Flow.Domains.factsOf(cast<Instruction>(V)->getParent()))
    Number = valueOf(S, Constant::getNullValue(V->getType()));
  else
    Number = locate(S, *cast<Instruction>(V));
  return S.Known[V] = Number;
}

} // namespace polly
