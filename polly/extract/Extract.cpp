#include "polly/extract/Extract.h"

#include "polly/extract/Opcodes.h"
#include "polly/extract/Permissions.h"
#include "polly/extract/Screen.h"
#include "polly/extract/Statements.h"
#include "polly/model/Rewrite.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

constexpr unsigned MaxInstructions = 2500;
constexpr unsigned MaxStatements = 48;
constexpr unsigned MaxSizes = 14;

static bool exceeds(Extraction &X, size_t Count, unsigned Limit,
                    const char *What) {
  if (Count > Limit)
    X.refuse(nullptr, ReasonKind::LimitExceeded,
             "it has more than " + std::to_string(Limit) + " " + What);
  return Count > Limit;
}

static bool isTooLarge(Extraction &X) {
  size_t Instructions = 0, Stores = 0;
  for (const BasicBlock *Block : X.R.Blocks) {
    Instructions += Block->size();
    Stores += count_if(*Block,
                       [](const Instruction &I) { return isa<StoreInst>(I); });
  }
  return exceeds(X, Instructions, MaxInstructions, "instructions") ||
         exceeds(X, Stores, MaxStatements, "stores");
}

/// The parts of \p Domain in which a statement's swapped buffers keep one role.
static std::vector<Set> casesOf(const Statement &S, const Set &Domain) {
  constexpr size_t MostCases = 3;
  std::vector<Set> Cases{Domain};
  if (count_if(S.Accesses,
               [](const Access &A) { return A.IsWrite && A.Where; }) < 2)
    return Cases;
  for (const Operation &Op : S.Operations) {
    if (Cases.size() == MostCases || Op.K != Operation::Kind::Test ||
        !Op.Condition ||
        keep(isl_set_involves_locals, Op.Condition) != isl_bool_true)
      continue;
    Set Own = Cases.back() & Op.Condition, Rest = Cases.back() - Op.Condition;
    if (provenEmpty(Own) || provenEmpty(Rest))
      continue;
    Cases.back() = coalesce(Own);
    Cases.push_back(coalesce(take(isl_set_detect_equalities, Rest)));
  }
  return Cases;
}

static void addStatements(Scop &Model, const Statement &Segment) {
  Set Whole = coalesce(restrictParameters(Segment.Domain, Model.Context));
  if (provenEmpty(Whole))
    return;
  Whole = take(isl_set_gist_params, Whole, Model.Context);
  for (const Set &Domain : casesOf(Segment, Whole)) {
    Statement Simple = specialize(Segment, Domain, Model.Context);
    for (Statement &Part : splitStatement(Simple, Model.Context))
      if (!provenEmpty(restrictParameters(Part.Domain, Model.Context)))
        Model.Statements.push_back(std::move(Part));
  }
}

/// Gives accesses that a later assumption made dead an array that nothing else
/// uses. Their predicates are false.
static void adoptDeadAccesses(Extraction &X, Statement &S) {
  for (const Operation &Op : S.Operations) {
    if (!Op.isAccess() || S.Accesses[Op.Source].Array != NoIndex)
      continue;
    S.Accesses[Op.Source] = Access();
    S.Accesses[Op.Source].IsWrite = Op.K == Operation::Kind::Store;
    S.Accesses[Op.Source].Array = X.addArray(Array::Kind::Temporary, "unused");
    X.Model.Arrays.back().Type = Op.Type;
  }
}

/// Keeps the order of the calls that set errno, unless all set the same value.
static bool modelErrno(Extraction &X, Memory &Arrays) {
  std::vector<Statement *> Setters;
  Instruction *Call = nullptr;
  std::optional<int> Value;
  for (Statement &S : X.Model.Statements) {
    for (const Operation &Op : S.Operations) {
      if (!Op.setsErrno())
        continue;
      Call = X.IR.Computations[Op.Source];
      int Own = onlyErrnoValue(*Call, X.TLI);
      Value = !Value || *Value == Own ? Own : 0;
      if (!is_contained(Setters, &S))
        Setters.push_back(&S);
    }
  }
  if (!Call)
    return true;
  for (unsigned Number = 0; Number < Arrays.size(); ++Number) {
    const Reference &R = Arrays.reference(Number);
    // The guard would always fail for an access to errno itself.
    if (R.Type->isIntegerTy(32) && R.Address.Value.isZero() &&
        isa<CallBase>(R.Address.Base) &&
        isModSet(X.AA.getModRefInfo(Call, MemoryLocation::get(R.At))))
      return X.refuse(R.At, ReasonKind::OpaqueCall, "it may access errno");
  }
  if (Value != 0)
    return true;
  Access Errno;
  Errno.Array = X.addArray(Array::Kind::Errno, "errno");
  Errno.IsWrite = Errno.IsUncertain = true;
  for (Statement *S : Setters)
    S->Accesses.push_back(Errno);
  return true;
}

/// A parameter cannot be computed before those that define it.
static void settleStages(Scop &Model) {
  for (Parameter &P : Model.Parameters)
    P.Definition.forEachVariable([&](unsigned Variable) {
      P.Stage = std::max(P.Stage, Model.Parameters[Variable].Stage);
    });
}

static unsigned countSizes(const Scop &Model) {
  std::set<unsigned> Sizes;
  for (const Statement &S : Model.Statements)
    for (unsigned Number = 0; Number < Model.Parameters.size(); ++Number)
      if (involvesVariable(S.Domain, Number))
        Sizes.insert(Number);
  return Sizes.size();
}

/// The first check after which no value of \p Parameters is left.
static unsigned checkAgainst(const Scop &Model, Set Parameters) {
  for (const auto &[Number, C] : enumerate(Model.Guard)) {
    if (provenEmpty(Parameters))
      break;
    if (C.Passing)
      Parameters = Parameters & C.Passing;
    if (provenEmpty(Parameters))
      return Number;
  }
  return NoIndex;
}

static void listDeadStores(Extraction &X, const Walk &Flow) {
  for (BasicBlock *Block : X.R.Blocks) {
    Set Runs = Flow.Domains.parametersThatReach(Block);
    if (!provenEmpty(Runs & X.Model.Context))
      continue;
    for (Instruction &I : *Block) {
      if (!isa<StoreInst, MemIntrinsic>(I))
        continue;
      X.Model.DeadStores.push_back({static_cast<unsigned>(X.IR.Accesses.size()),
                                    checkAgainst(X.Model, Runs)});
      X.IR.Accesses.push_back(&I);
    }
  }
}

static bool extract(Extraction &X) {
  Symbols Names(X);
  Evaluator Values(X, Names);
  Assumptions Guard(X, Names);
  Memory Arrays(X, Names, Values, Guard);
  Walk Flow({X, Names, Values, Guard, Arrays});
  StatementBuilder Builder(X, Names, Values, Arrays, Flow);
  if (!Flow.run() || !Builder.buildGraphs() || !Arrays.finish())
    return false;
  append_range(X.Model.Guard, Flow.Zeros.Scans);
  for (Statement &Segment : Builder.takeStatements()) {
    adoptDeadAccesses(X, Segment);
    addStatements(X.Model, Segment);
  }
  settleStages(X.Model);
  for (auto [Number, S] : enumerate(X.Model.Statements))
    S.Number = Number;
  if (X.For != Reader::Optimizer)
    listDeadStores(X, Flow);
  return !exceeds(X, X.Model.Statements.size(), MaxStatements, "statements") &&
         !exceeds(X, countSizes(X.Model), MaxSizes, "run-time bounds") &&
         modelErrno(X, Arrays);
}

Result<BoundScop> extractScop(const Region &R, const FunctionFacts &Facts,
                              isl_ctx *Ctx, const Options &Opts, Reader For) {
  Budget Limit(Ctx, Opts.AnalysisBudget);
  Extraction X(R, Facts, Ctx);
  X.For = For;
  X.HasStableNames =
      For != Reader::Optimizer || !Opts.Context.empty() || Opts.PrintScops;
  X.FindsAllRows = For != Reader::Optimizer || Opts.offloads();
  X.AllowsConditionalLoops = Opts.AllowConditionalLoops;
  // What other readers assume is about parameters alone.
  X.AllowsScans = For == Reader::Optimizer && Opts.AllowDataConditions &&
                  !Opts.AllowConditionalLoops;
  bool IsModelled = !isTooLarge(X) && extract(X) && applyPermissions(X, Opts);
  if (X.Failure)
    return *X.Failure;
  if (!IsModelled || X.failed())
    return whyFailed(Ctx, "modelling", "-polly-analysis-computeout");
  return BoundScop{std::move(X.Model), std::move(X.IR)};
}

} // namespace polly
