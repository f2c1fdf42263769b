#include "polly/lower/Parallelize.h"

#include "polly/loopir/BlockBuilder.h"
#include "polly/loopir/Traversal.h"
#include "polly/loopir/Work.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

/// Starting a team takes microseconds, which this many instances repay. A
/// kernel runs many in a cycle.
constexpr int64_t LeastLoopWork = 1 << 16, LeastKernelWork = 1 << 20;

/// A chunk holds whole groups.
static Expr unitOf(const For &Loop) {
  return Loop.Step * (Loop.Group ? Loop.Group->Lanes * Loop.Group->Copies : 1);
}

/// Appends the part of \p Loop that one worker runs.
static void shareLoop(BlockBuilder &B, For Loop, const Launch &Team,
                      const Options &Opts) {
  Expr Unit = unitOf(Loop);
  ExprRange Whole = Loop.Range;
  Expr Count = B.let("items", ceilDiv(maximum(Whole.count(), 0), Unit));
  bool IsUneven = Loop.Step.is(1) && controlUses(Loop.Body, Loop.Counter);
  auto RunChunk = [&](const Expr &First, const Expr &End) {
    Loop.Range = {Whole.Min + First * Unit,
                  minimum(Whole.Min + End * Unit - 1, Whole.Max)};
    B.add(std::move(Loop));
  };
  if (Opts.Sharing != Scheduling::Static) {
    Claim Chunks{B.P.addVariable("first"), B.P.addVariable("last"), Count};
    Chunks.Body = B.collect(
        [&] { RunChunk(exprOf(Chunks.First), exprOf(Chunks.Last) + 1); });
    return B.add(std::move(Chunks));
  }
  // Uneven work is dealt out in several rounds.
  constexpr int64_t Rounds = 8;
  Expr Workers = exprOf(Team.Workers);
  Expr Share = Opts.ChunkSize > 1
                   ? Opts.ChunkSize
                   : B.let("share", ceilDiv(maximum(Count, 1),
                                            Workers * (IsUneven ? Rounds : 1)));
  B.loop("chunk", {Share * exprOf(Team.Worker), Count - 1}, Share * Workers,
         [&](const Expr &First) { RunChunk(First, First + Share); });
}

void parallelize(Program &P, const Options &Opts) {
  rewrite(P.Body, [&](Stmt &S, Block &Out) {
    auto *Loop = S.as<For>();
    auto *Product = S.as<Contract>();
    if (!(Loop && std::exchange(Loop->IsParallel, false)) &&
        !(Product && std::exchange(Product->IsParallel, false)))
      return false;
    if (!P.MaxWorkers)
      P.MaxWorkers = P.Parameters.emplace_back(P.addVariable("max_workers"));
    constexpr int64_t AnyWork = 128;
    int64_t Least = Opts.ProcessUnprofitable ? AnyWork
                    : Loop                   ? LeastLoopWork
                                             : LeastKernelWork;
    Expr HasParts = Loop ? atLeast(Loop->Range.count(), unitOf(*Loop) + 1) : 1;
    Launch Team{P.addVariable("worker"), P.addVariable("workers"),
                Opts.ForceParallel ? 1 : HasParts && atLeast(workOf(S), Least)};
    BlockBuilder B(P, Team.Body);
    if (Loop) {
      shareLoop(B, std::move(*Loop), Team, Opts);
    } else {
      Product->Worker = exprOf(Team.Worker);
      Product->Workers = exprOf(Team.Workers);
      B.add(std::move(S));
    }
    Out.emplace_back(std::move(Team));
    return true;
  });
}

} // namespace polly
