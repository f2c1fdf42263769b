#include "polly/driver/ModelPasses.h"

#include "polly/normalize/AlignCounters.h"
#include "polly/normalize/DeadInstances.h"
#include "polly/normalize/Forward.h"
#include "polly/normalize/LikelyValues.h"
#include "polly/normalize/MergeLines.h"
#include "polly/normalize/MergeLoops.h"
#include "polly/normalize/Offsets.h"
#include "polly/normalize/Privatize.h"
#include "polly/normalize/Reindex.h"
#include "polly/normalize/Unmask.h"
#include "polly/normalize/UnwrittenLoads.h"
#include "polly/schedule/Problem.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace polly {

namespace {

/// A model, and its dependences once a pass has asked for them.
class Model {
public:
  Model(Scop &S, const Options &Opts) : S(S), Opts(Opts) {}

  std::vector<Dependence> &dependences() {
    if (!Known)
      Known = computeDependences(S, wholeStatements(S));
    return *Known;
  }
  void invalidate() { Known.reset(); }
  /// A rewrite would not know what the loads that check themselves read.
  bool mayRewrite() const { return S.Hazards.empty(); }

  Scop &S;
  const Options &Opts;

private:
  std::optional<std::vector<Dependence>> Known;
};

} // namespace

static bool dropIdleStatements(Model &M) {
  if (M.Opts.RemoveDeadInstances || M.Opts.Import || !M.Opts.Context.empty())
    erase_if(M.S.Statements,
             [&](const Statement &Stmt) { return neverRuns(M.S, Stmt); });
  return true;
}

static bool mayFuse(const Model &M) {
  return M.Opts.Reschedule && M.Opts.Fuse != Fusion::Min &&
         !M.Opts.TraceStatements && !M.Opts.TraceAccesses && M.mayRewrite();
}

static bool align(Model &M) {
  return mayFuse(M) && M.S.Gates.empty() && alignCounters(M.S);
}

static bool noteSavedWork(Model &M, bool HasSaved) {
  M.S.SavesWork = M.S.SavesWork.guess() || HasSaved;
  return HasSaved;
}

static bool forward(Model &M) {
  return noteSavedWork(M, mayFuse(M) && forwardArrays(M.S));
}

static bool unhoist(Model &M) { return mayFuse(M) && sinkLoads(M.S); }

static bool merge(Model &M) {
  return noteSavedWork(M, mayFuse(M) && hasLoopsToMerge(M.S) &&
                              mergeLoops(M.S, M.dependences()));
}

static bool mergeOuter(Model &M) {
  return noteSavedWork(M, mayFuse(M) && mergeLines(M.S));
}

static bool unmask(Model &M) {
  return M.Opts.Vectorize && !M.Opts.TraceAccesses && M.mayRewrite() &&
         unmaskAccesses(M.S);
}

static bool reindex(Model &M) {
  return M.Opts.Reschedule && !M.Opts.TraceStatements && M.mayRewrite() &&
         reindexSums(M.S);
}

static bool guessValues(Model &M) {
  guessSteps(M.S);
  return false;
}

static bool privatize(Model &M) {
  std::optional<Scop> Private =
      M.Opts.Privatize && M.mayRewrite()
          ? privatizeScratchArrays(M.S, M.dependences())
          : std::nullopt;
  if (Private)
    M.S = std::move(*Private);
  return Private.has_value();
}

static bool assumeOffsets(Model &M) {
  return assumeOffsetsNotNegative(M.S, M.dependences());
}

/// It comes last, since a rewrite would copy its marks.
static bool markUnwritten(Model &M) {
  markUnwrittenLoads(M.S);
  return false;
}

/// Each returns whether the dependences may have changed.
constexpr bool (*ModelPasses[])(Model &) = {
    dropIdleStatements, align,        forward, unhoist,     merge,
    mergeOuter,         unmask,       reindex, guessValues, privatize,
    assumeOffsets,      markUnwritten};

/// Whether operands come first, and each access fits its array.
[[maybe_unused]] static bool isWellFormed(const Scop &S,
                                          const Statement &Stmt) {
  return all_of(enumerate(Stmt.Operations), [&](const auto &Entry) {
    const Operation &Op = Entry.value();
    auto IsEarlier = [&](unsigned Other) { return Other < Entry.index(); };
    return all_of(Op.Operands, IsEarlier) &&
           (Op.Predicate == NoIndex || IsEarlier(Op.Predicate)) &&
           (!Op.isAccess() ||
            (Op.Source < Stmt.Accesses.size() &&
             Stmt.Accesses[Op.Source].Array < S.Arrays.size()));
  });
}

Result<std::vector<Dependence>> runModelPasses(Scop &S, const Options &Opts) {
  Model M(S, Opts);
  // This one has a budget of its own, and may fail without harm.
  if (Opts.RemoveDeadInstances && M.mayRewrite()) {
    isl::Budget Limit(S.Ctx, Opts.DependenceBudget);
    if (Scop Lean = withoutDeadInstances(S); !isl::failed(S.Ctx))
      S = std::move(Lean);
  }
  isl::Budget Limit(S.Ctx, Opts.DependenceBudget);
  for (auto *Run : ModelPasses) {
    assert(isl::failed(S.Ctx) ||
           all_of(S.Statements,
                  [&](const Statement &Own) { return isWellFormed(S, Own); }));
    if (Run(M))
      M.invalidate();
    if (S.Statements.size() > MostPieces)
      return Reason{ReasonKind::LimitExceeded,
                    "it has more than " + std::to_string(MostPieces) +
                        " statements once its scratch arrays are private"};
  }
  std::vector<Dependence> Found = std::move(M.dependences());
  if (isl::failed(S.Ctx))
    return isl::whyFailed(S.Ctx, "dependences",
                          "-polly-dependences-computeout");
  return Found;
}

} // namespace polly
