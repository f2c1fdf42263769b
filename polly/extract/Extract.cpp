#include "polly/extract/Extract.h"

#include "polly/extract/Errno.h"
#include "polly/extract/Permissions.h"
#include "polly/extract/prepare/Screen.h"
#include "polly/extract/statements/Statements.h"
#include "polly/model/Rewrite.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include <set>

using namespace llvm;
using namespace polly::isl;

namespace polly {

constexpr unsigned MaxSizes = 14;

static bool exceeds(Extraction &X, size_t Count, unsigned Limit,
                    const char *What) {
  if (Count > Limit)
    X.refuse(nullptr, ReasonKind::LimitExceeded,
             "it has more than " + std::to_string(Limit) + " " + What);
  return Count > Limit;
}

static bool hasDivisions(const PwAff &F) {
  return any_of(piecesOf(F), [](const auto &Piece) {
    return keep(isl_set_involves_locals, Piece.first) == isl_bool_true ||
           keep(isl_aff_involves_locals, Piece.second) == isl_bool_true;
  });
}

/// The parts of \p Domain in which an outer counter, such as time, selects one
/// level of an array, as in `u[t % 2][i]`. None if there are no such levels.
static std::vector<Set> levelsOf(const Statement &S, const Set &Domain,
                                 const std::set<unsigned> &Written) {
  constexpr int64_t MostLevels = 3;
  for (unsigned D = 0; D + 1 < S.Loops.size(); ++D) {
    std::vector<PwAff> Cycling;
    bool IsSpace = false;
    for (const Access &A : S.Accesses)
      for (const PwAff &Own : A.Subscripts) {
        if (!Written.count(A.Array) || !(dimensionsOf(Own) & only(D)))
          continue;
        IsSpace |= !hasDivisions(Own);
        Cycling.push_back(Own);
      }
    if (IsSpace)
      continue;
    for (int64_t Period = 2; !Cycling.empty() && Period <= MostLevels;
         ++Period) {
      PwAff Level =
          take(isl_pw_aff_mod_val, dimensionOn(Domain, D),
               Val(isl_val_int_from_si(isl_set_get_ctx(Domain.get()), Period)));
      std::vector<Set> Parts;
      for (int64_t Own : seq(Period))
        if (Set Part = Domain & equal(Level, constantOn(Domain, Own));
            !provenEmpty(Part))
          Parts.push_back(take(isl_set_detect_equalities, Part));
      if (all_of(Parts, [&](const Set &Part) {
            return none_of(Cycling, [&](const PwAff &Own) {
              PwAff Simple = take(isl_pw_aff_gist, Own, Part);
              return (dimensionsOf(Simple) & only(D)) || hasDivisions(Simple);
            });
          }))
        return Parts;
    }
  }
  return {};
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

/// The arrays that may have levels in time. With many statements, their parts
/// would be too many to tile.
static std::set<unsigned> leveledArrays(ArrayRef<Statement> Segments,
                                        Reader For) {
  constexpr size_t MostSegments = 6;
  std::set<unsigned> Written;
  if (For == Reader::Optimizer && Segments.size() <= MostSegments)
    for (const Statement &Own : Segments)
      for (const Access &A : Own.Accesses)
        if (A.IsWrite)
          Written.insert(A.Array);
  return Written;
}

static void addStatements(Scop &Model, const Statement &Segment,
                          const std::set<unsigned> &Leveled) {
  Set Whole = coalesce(restrictParameters(Segment.Domain, Model.Context));
  if (provenEmpty(Whole))
    return;
  Whole = take(isl_set_gist_params, Whole, Model.Context);
  std::vector<Set> Cases = casesOf(Segment, Whole);
  if (Cases.size() == 1)
    if (std::vector<Set> Levels = levelsOf(Segment, Whole, Leveled);
        !Levels.empty())
      Cases = std::move(Levels);
  for (const Set &Domain : Cases)
    if (Statement Simple = specialize(Segment, Domain, Model.Context);
        !Simple.Operations.empty())
      Model.Statements.push_back(std::move(Simple));
}

/// Small statements leave the search more freedom, as long as they are few.
static void splitStatements(Scop &Model) {
  size_t Stores = 0;
  for (const Statement &Whole : Model.Statements)
    Stores += count_if(Whole.Accesses, std::mem_fn(&Access::IsWrite));
  if (Stores > MaxStatements + Model.Statements.size())
    return;
  std::vector<Statement> Parts;
  for (const Statement &Whole : Model.Statements)
    for (Statement &Part : splitStatement(Whole, Model.Context))
      if (!neverRuns(Model, Part))
        Parts.push_back(std::move(Part));
  if (Parts.size() <= MaxStatements)
    Model.Statements = std::move(Parts);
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

/// Only lanes that check their loads may run ahead of the source's order. Any
/// other change would have to know what those read.
static bool confinesHazards(Extraction &X) {
  const Scop &Model = X.Model;
  auto Faulty = [&](const Access &A) {
    return A.MayAlias ||
           (A.IsWrite && Model.Arrays[A.Array].K == Array::Kind::Memory);
  };
  const Instruction *Load = nullptr;
  unsigned InLoops = 0;
  bool IsConfined = true;
  for (const Statement &S : Model.Statements) {
    InLoops += any_of(S.Accesses, Faulty);
    IsConfined &= S.Loops.size() == 1 || none_of(S.Accesses, Faulty);
    for (const Access &A : S.Accesses)
      if (A.MayAlias)
        Load = X.IR.Accesses[A.Source];
  }
  return !Load || (IsConfined && InLoops == 1) ||
         X.refuse(
             Load, ReasonKind::UnboundedAccess,
             "a store may overlap a load at a subscript that is not affine");
}

/// If all iterations may store to one place, nothing can be reordered.
static bool spreadsOwnStores(Extraction &X) {
  for (const Statement &S : X.Model.Statements)
    for (const Access &A : S.Accesses)
      if (A.IsWrite && A.Source != NoIndex &&
          X.ownLoopOf(X.IR.Accesses[A.Source]->getParent()) &&
          none_of(A.Subscripts,
                  [](const PwAff &F) { return dimensionsOf(F) != 0; }))
        return X.refuse(X.IR.Accesses[A.Source], ReasonKind::UnboundedAccess,
                        "all iterations may store to one place");
  return true;
}

static bool extract(Extraction &X) {
  Symbols Names(X);
  Evaluator Values(X, Names);
  Assumptions Guard(X, Names);
  Memory Arrays(X, Names, Values, Guard);
  Walk Flow({X, Names, Values, Guard, Arrays});
  StatementBuilder Builder(X, Names, Values, Arrays, Flow);
  if (!Flow.run() || !Builder.buildGraphs() || !Builder.splitFlatLoops() ||
      !Arrays.finish())
    return false;
  std::vector<Statement> Segments = Builder.takeStatements();
  std::set<unsigned> Leveled = leveledArrays(Segments, X.For);
  for (Statement &Segment : Segments) {
    adoptDeadAccesses(X, Segment);
    addStatements(X.Model, Segment, Leveled);
  }
  splitStatements(X.Model);
  settleStages(X.Model);
  for (auto [Number, S] : enumerate(X.Model.Statements))
    S.Number = Number;
  if (X.For != Reader::Optimizer)
    listDeadStores(X, Flow);
  return !exceeds(X, X.Model.Statements.size(), MaxStatements, "statements") &&
         !exceeds(X, countSizes(X.Model), MaxSizes, "run-time bounds") &&
         modelErrno(X, Arrays) && confinesHazards(X) && spreadsOwnStores(X);
}

bool allowsCompoundStatements(const Options &Opts, Reader For) {
  return For == Reader::Optimizer && Opts.AllowDataConditions &&
         Opts.AllowIndirectAccesses && !Opts.TraceStatements &&
         !Opts.TraceAccesses;
}

Result<BoundScop> extractWith(const Concessions &Given, const Region &R,
                              const FunctionFacts &Facts, isl_ctx *Ctx,
                              const Options &Opts, Reader For) {
  Extraction X(R, Facts, Given, Ctx);
  X.StoresInOwnLoops = any_of(X.OwnLoops, [](const Loop *L) {
    return hasInstruction(*L, IsaPred<StoreInst>);
  });
  X.SplitsAddresses = allowsCompoundStatements(Opts, For);
  X.AllowsHazards =
      X.SplitsAddresses && !X.StoresInOwnLoops && Opts.AllowOverlapChecks;
  X.For = For;
  X.HasStableNames =
      For != Reader::Optimizer || !Opts.Context.empty() || Opts.PrintScops;
  X.FindsAllRows = For != Reader::Optimizer || Opts.offloads();
  X.AllowsConditionalLoops = Opts.AllowConditionalLoops || X.HasGates;
  // What other readers assume is about parameters alone.
  X.AllowsScans = For == Reader::Optimizer && Opts.AllowDataConditions &&
                  !Opts.AllowConditionalLoops;
  bool IsModelled = !exceeds(X, R.size(), MaxRegionSize, "instructions") &&
                    extract(X) && applyPermissions(X, Opts);
  if (X.Failure)
    return *X.Failure;
  if (!IsModelled || X.failed())
    return whyFailed(Ctx, "modelling", "-polly-analysis-computeout");
  return BoundScop{std::move(X.Model), std::move(X.IR)};
}

} // namespace polly
