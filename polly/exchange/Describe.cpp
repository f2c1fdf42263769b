#include "polly/exchange/Describe.h"

#include "polly/exchange/SourceLines.h"
#include "polly/extract/prepare/Region.h"
#include "polly/model/Schedule.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

namespace {

/// A constant times some variables.
struct Product {
  int64_t Constant = 1;
  SmallVector<int64_t> Variables;

  bool multiply(const Expr &E) {
    if (E.kind() == Expr::Kind::Mul)
      return multiply(E.operand(0)) && multiply(E.operand(1));
    if (E.kind() == Expr::Kind::Variable)
      Variables.push_back(E.value());
    return E.kind() == Expr::Kind::Variable ||
           (E.isConstant() && !MulOverflow(Constant, E.value(), Constant));
  }
};

std::optional<Expr> quotientOf(const Expr &Outer, const Expr &Inner) {
  Product Top, Bottom;
  if (!Top.multiply(Outer) || !Bottom.multiply(Inner) || Bottom.Constant <= 0 ||
      Top.Constant % Bottom.Constant != 0)
    return std::nullopt;
  for (int64_t Variable : Bottom.Variables) {
    auto *Found = find(Top.Variables, Variable);
    if (Found == Top.Variables.end())
      return std::nullopt;
    Top.Variables.erase(Found);
  }
  Expr Quotient = Top.Constant / Bottom.Constant;
  for (int64_t Variable : Top.Variables)
    Quotient = Quotient * Expr::variable(Variable);
  return Quotient;
}

void describeComputation(const Instruction &I, const DataLayout &DL,
                         ScopOperation &Op) {
  Op.Opcode = I.getOpcodeName();
  if (const auto *Compare = dyn_cast<CmpInst>(&I))
    Op.Detail = CmpInst::getPredicateName(Compare->getPredicate());
  if (const auto *Call = dyn_cast<CallInst>(&I))
    Op.Detail = Call->getCalledFunction()->getName();
  if (isa<FPMathOperator>(I)) {
    std::string Flags;
    raw_string_ostream(Flags) << I.getFastMathFlags();
    for (StringRef Flag : split(Flags, ' '))
      if (!Flag.empty())
        Op.Flags.push_back(Flag.str());
  }
  if (!isa<GetElementPtrInst>(I))
    return;
  for (auto Step = gep_type_begin(I); Step != gep_type_end(I); ++Step) {
    StructType *Record = Step.getStructTypeOrNull();
    Op.Scales.push_back(
        Record ? 0 : Step.getSequentialElementStride(DL).getKnownMinValue());
    if (Record)
      Op.Offset += DL.getStructLayout(Record)->getElementOffset(
          cast<ConstantInt>(Step.getOperand())->getZExtValue());
  }
}

std::optional<uint64_t> bitsOf(const Value *V) {
  if (const auto *Integer = dyn_cast<ConstantInt>(V))
    return Integer->getZExtValue();
  if (const auto *Float = dyn_cast<ConstantFP>(V))
    return Float->getValue().bitcastToAPInt().getZExtValue();
  return isa<UndefValue, ConstantPointerNull>(V) ? std::optional<uint64_t>(0)
                                                 : std::nullopt;
}

class Describer {
public:
  Describer(const BoundScop &Modelled, const Region &R, const ScopNames &Names,
            const LoopInfo &LI, Origin Original)
      : S(Modelled.Model), IR(Modelled.IR), R(R), Names(Names), LI(LI),
        Original(Original), Inputs(usedInputs(S)) {}

  ScopModel run() {
    ScopModel M;
    M.Location = location();
    M.Context = Names.forUser(S.Context);
    for (const auto &[Number, P] : enumerate(S.Parameters))
      if (P.isSize())
        M.Parameters.push_back(parameter(P, Names.Parameters[Number]));
    for (unsigned Number : Inputs)
      M.Inputs.push_back(input(IR.Inputs[Number]));
    for (unsigned Number = 0; Number < S.Arrays.size(); ++Number)
      M.Arrays.push_back(array(Number));
    for (const auto &[Stmt, Time] : zip(S.Statements, sourceTimes(S)))
      M.Statements.push_back(statement(Stmt, Time));
    std::map<unsigned, unsigned> Places;
    for (const auto &[Number, C] : enumerate(S.Guard)) {
      if (C.Condition.is(1) && C.Spans.empty())
        continue;
      Places[Number] = M.Assumptions.size();
      M.Assumptions.push_back(
          {{nameOf(C.K), describe(S, C)}, Names.forUser(C.Passing)});
    }
    for (const DeadStore &Dead : S.DeadStores) {
      ScopDeadStore &Own = M.DeadStores.emplace_back();
      Own.Name = "Dead" + utostr(M.DeadStores.size() - 1);
      Own.Instruction = original(IR.Accesses[Dead.Source]);
      if (Places.count(Dead.Cause))
        Own.Assumption = Places[Dead.Cause];
    }
    unsigned Variable = 0;
    M.ScheduleTree = tree(sourceOrder(S, Variable), M);
    return M;
  }

private:
  template <typename T> T *original(T *V) const {
    return V && Original ? dyn_cast_or_null<T>(Original(V)) : V;
  }

  std::string location() const {
    const DILocation *Start = nullptr;
    for (const auto &[Number, Loop] : IR.Loops)
      if (const DILocation *Own = Loop.first->getStartLoc(); Own && !Start)
        Start = Own;
    if (!Start)
      return "";
    return Start->getFilename().str() + ":" + utostr(Start->getLine()) + "-" +
           utostr(lastLineOf(R.Blocks.getArrayRef(), Start));
  }

  ScopParameter parameter(const Parameter &P, const std::string &Name) const {
    ScopParameter Own{Name, ScopParameter::Kind::Value, P.Name, "", P.Min,
                      P.Max};
    if (P.K == Parameter::Kind::TripCount)
      return Own;
    if (P.K == Parameter::Kind::Derived) {
      Own.K = ScopParameter::Kind::Derived;
      Own.Definition = Names.text(P.Definition);
    } else if (P.K != Parameter::Kind::Integer) {
      Own.K = P.K == Parameter::Kind::TableMinimum
                  ? ScopParameter::Kind::TableMinimum
                  : ScopParameter::Kind::TableMaximum;
    } else {
      Own.Value = original(IR.Inputs[P.Input]);
      Value *Narrow = IR.Inputs[P.Input];
      while (isa<SExtInst, ZExtInst, TruncInst, FreezeInst>(Narrow))
        Narrow = cast<User>(Narrow)->getOperand(0);
      auto *Phi = dyn_cast<PHINode>(Narrow);
      for (const Loop *L = R.Parent; L && Phi; L = L->getParentLoop())
        if (L->getHeader() == Phi->getParent()) {
          Own.K = ScopParameter::Kind::Counter;
          Own.CounterOf = LI.getLoopFor(original(L->getHeader()));
        }
    }
    return Own;
  }

  ScopInput input(Value *V) const {
    ScopInput Own{sourceName(V, ""), "", bitsOf(V), original(V)};
    raw_string_ostream(Own.Type) << *V->getType();
    return Own;
  }

  ScopArray array(unsigned Number) const {
    const Array &A = S.Arrays[Number];
    ScopArray Own;
    Own.Name = Names.Arrays[Number];
    Own.K = static_cast<ScopArray::Kind>(A.K);
    Own.SourceName = A.Name;
    Own.TableOffset = A.TableOffset;
    Own.Base = A.Base == NoIndex ? nullptr : original(IR.Inputs[A.Base]);
    Own.Dimensions = A.Strides.size();
    Own.ElementType =
        A.Strides.empty() ? "i32" : "i" + itostr(8 * A.Strides.back().value());
    for (const Statement &Stmt : reverse(S.Statements)) {
      for (const Operation &Op : reverse(Stmt.Operations)) {
        if (!Op.isAccess() || Stmt.Accesses[Op.Source].Array != Number)
          continue;
        Own.Dimensions = std::max<unsigned>(
            Own.Dimensions, Stmt.Accesses[Op.Source].Subscripts.size());
        if (Stmt.Accesses[Op.Source].Width == 1)
          Own.ElementType = S.Types[Op.Type].Name;
      }
    }
    Own.Sizes.resize(Own.Dimensions, "*");
    for (auto [D, Stride] : enumerate(A.Strides)) {
      Own.Strides.push_back(Names.text(Stride));
      if (D > (A.K == Array::Kind::Rows ? 1 : 0))
        if (std::optional<Expr> Size = quotientOf(A.Strides[D - 1], Stride))
          Own.Sizes[D] = Names.text(*Size);
    }
    return Own;
  }

  ScopOperation operation(const Operation &Op, const Statement &Stmt) const {
    static const char *const Opcodes[] = {
        "input", "index", "test",   "",        "select", "all",   "any",  "not",
        "load",  "store", "repeat", "carried", "while",  "again", "after"};
    ScopOperation Own;
    Own.Opcode = Opcodes[static_cast<unsigned>(Op.K)];
    Own.Type = S.Types[Op.Type].Name;
    Own.Operands = Op.Operands;
    if (Op.Predicate != NoIndex)
      Own.Predicate = Op.Predicate;
    if (Op.K == Operation::Kind::Input)
      Own.Input = find(Inputs, Op.Source) - Inputs.begin();
    if (Op.K == Operation::Kind::Test)
      Own.Condition = named(Names.forUser(Op.Condition), nameOf(Stmt));
    for (const Operation::Term &Term : Op.Terms)
      Own.Terms.push_back({Names.text(Term.Scale),
                           onStatement(Names.forUser(Term.Value), Stmt)});
    if (Op.K == Operation::Kind::Compute) {
      Instruction *I = IR.Computations[Op.Source];
      describeComputation(*I, R.Blocks.front()->getDataLayout(), Own);
      Own.Instruction = I->getParent() ? original(I) : nullptr;
    }
    if (Op.isAccess()) {
      Own.Access = Op.Source;
      Own.Instruction = instructionOf(Stmt.Accesses[Op.Source]);
    }
    return Own;
  }

  Instruction *instructionOf(const Access &A) const {
    return A.Source == NoIndex ? nullptr : original(IR.Accesses[A.Source]);
  }

  PwAff onStatement(const PwAff &F, const Statement &Stmt) const {
    return take(isl_pw_aff_set_tuple_id, F, isl_dim_in,
                Id(isl_id_alloc(S.Ctx, nameOf(Stmt).c_str(), nullptr)));
  }

  ScopStatement statement(const Statement &Stmt, const Map &Time) const {
    ScopStatement Own;
    Own.Name = nameOf(Stmt);
    Own.Domain = named(Names.forUser(Stmt.Domain), Own.Name);
    Own.Schedule = named(Names.forUser(Time), isl_dim_in, Own.Name);
    for (unsigned Number : Stmt.Loops) {
      ScopDimension &Dimension = Own.Dimensions.emplace_back();
      Dimension.Name = S.Loops[Number].Name;
      if (auto Found = IR.Loops.find(Number); Found != IR.Loops.end()) {
        Dimension.Loop =
            LI.getLoopFor(original(Found->second.first->getHeader()));
        Dimension.InductionVariable = original(Found->second.second);
      }
    }
    for (const Access &A : Stmt.Accesses) {
      Map Relation =
          named(Names.forUser(accessRelation(S, A, universeOf(Stmt.Domain))),
                isl_dim_in, Own.Name);
      Own.Accesses.push_back(
          {A.Array, A.IsWrite, A.IsUncertain, A.IsIndirect,
           named(Relation, isl_dim_out, Names.Arrays[A.Array]),
           instructionOf(A)});
    }
    for (const Operation &Op : Stmt.Operations) {
      Own.Operations.push_back(operation(Op, Stmt));
      if (Instruction *I = Own.Operations.back().Instruction;
          I && !is_contained(Own.Instructions, I))
        Own.Instructions.push_back(I);
    }
    return Own;
  }

  Tree tree(const ScheduleNode &Node, const ScopModel &M) const {
    if (Node.isLeaf())
      return take(
          isl_schedule_from_domain,
          take(isl_union_set_from_set, M.Statements[Node.Statement].Domain));
    if (Node.Children.empty())
      return take(isl_schedule_empty, keep(isl_set_get_space, M.Context));
    Tree All = tree(Node.Children.front(), M);
    for (const ScheduleNode &Child : drop_begin(Node.Children))
      All = take(isl_schedule_sequence, All, tree(Child, M));
    if (Node.K != ScheduleNode::Kind::Loop)
      return All;
    UnionPwAff Row =
        take(isl_union_pw_aff_empty, keep(isl_set_get_space, M.Context));
    for (const auto &[Number, Position] : Node.Position)
      Row = take(isl_union_pw_aff_add_pw_aff, Row,
                 onStatement(Names.forUser(Position), S.Statements[Number]));
    return take(isl_schedule_insert_partial_schedule, All,
                take(isl_multi_union_pw_aff_from_union_pw_aff, Row));
  }

  const Scop &S;
  const Binding &IR;
  const Region &R;
  const ScopNames &Names;
  const LoopInfo &LI;
  Origin Original;
  std::vector<unsigned> Inputs;
};

} // namespace

ScopModel describeModel(const BoundScop &Modelled, const Region &R,
                        const ScopNames &Names, const LoopInfo &LI,
                        Origin Original) {
  return Describer(Modelled, R, Names, LI, Original).run();
}

const char *nameOf(ScopParameter::Kind Kind) {
  static const char *const Names[] = {"value", "counter", "derived",
                                      "table-minimum", "table-maximum"};
  return Names[static_cast<unsigned>(Kind)];
}

const char *nameOf(ScopArray::Kind Kind) {
  static const char *const Names[] = {"memory", "rows", "temporary", "result",
                                      "errno"};
  return Names[static_cast<unsigned>(Kind)];
}

const char *nameOf(ScopDependence::Kind Kind) {
  static const char *const Names[] = {"flow", "anti", "output"};
  return Names[static_cast<unsigned>(Kind)];
}

} // namespace polly
