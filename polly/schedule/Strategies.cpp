#include "polly/schedule/Strategies.h"

#include "polly/machine/Calibration.h"
#include "polly/schedule/Blocking.h"
#include "polly/schedule/Distribution.h"
#include "polly/schedule/NextLoop.h"
#include "polly/schedule/Skewing.h"
#include "polly/schedule/Splitting.h"
#include "polly/schedule/Versions.h"
#include "polly/schedule/Wavefronts.h"

using namespace llvm;

namespace polly {

/// Whether each side of a kernel fills many tiles.
static bool hasLongLoops(const PieceProfile &Profile, const Contraction &C) {
  auto IsLong = [&](ArrayRef<unsigned> Dimensions) {
    double Trips = 1;
    for (unsigned D : Dimensions)
      Trips *= Profile.Trips[D];
    return Trips >= 32;
  };
  return IsLong(C.Rows) && IsLong(C.Columns.back()) && IsLong(C.Reduction);
}

static Candidates packedKernel(const Situation &In) {
  const Subnest &N = In.Nest;
  unsigned Piece = countr_zero(N.Members);
  const Contraction *C = has_single_bit(N.Members) && N.hasPlainPath()
                             ? In.Search.kernelFor(Piece, N.Path)
                             : nullptr;
  if (!C)
    return {};
  const PieceProfile &Profile = In.Search.Task.Profiles[Piece];
  auto IsOfTheSum = [&](const Dependence *D) {
    return D->SourceAccess == D->TargetAccess &&
           any_of(C->Stores,
                  [&](unsigned Store) {
                    return Profile.statement().Operations[Store].Source ==
                           D->SourceAccess;
                  }) &&
           all_of(
               concat<const unsigned>(C->Rows, C->Columns),
               [&](unsigned Dimension) { return D->Signs[Dimension] == Zero; });
  };
  Candidate Own{"a packed kernel",
                {},
                hasLongLoops(Profile, *C) ? "all of its loops are long"
                                          : nullptr,
                In.Search.P.Opts.ProcessUnprofitable};
  Own.Plan.Members = N.Members;
  Own.Plan.Kernel = C;
  if (all_of(N.Open, IsOfTheSum))
    Own.Plan.Cycles = In.Search.P.Costs.cyclesOf(Profile, *C, N.Path);
  if (In.Search.mayShare(N))
    Own.Plan.Cycles = In.Search.shared(N, Own.Plan.Cycles);
  return {Own};
}

static Candidate finished(const char *Name, const Subnest &N,
                          const Proposal &Made) {
  Candidate Own{Name, {}};
  Own.Plan.Members = N.Members;
  Own.Plan.Cycles = Made.Cycles;
  Own.Plan.Finished = &Made;
  return Own;
}

/// For the transformations that cut one cycle of dependences into parts.
static Candidates cutCycle(const Situation &In, const char *Name,
                           Searcher::Transformation Cut) {
  const Subnest &N = In.Nest;
  if (In.Cycles.size() > 1 || In.Best.Kernel || !In.Search.P.allowsTiles() ||
      !N.hasSourcePath() || N.Path.size() > In.Search.Task.Depth + 1)
    return {};
  const Proposal *Made = In.Search.transformed(N, Cut);
  if (!Made)
    return {};
  Candidate Own = finished(Name, N, *Made);
  Own.IsAsked =
      In.Search.P.Opts.ProcessUnprofitable || In.Search.P.asksForTiles();
  return {Own};
}

static Candidates blockedUpdates(const Situation &In) {
  if (In.Nest.Open.empty())
    return {};
  return cutCycle(In, "strips of updates", blockUpdates);
}

static Candidates indexSetSplit(const Situation &In) {
  return cutCycle(In, "a split of the domain", splitIndexSet);
}

static Candidates timeTiles(const Situation &In) {
  if (In.Nest.Open.empty())
    return {};
  return cutCycle(In, "tiles in time", tileTime);
}

/// For two loops that both carry a recurrence.
static Candidates wavefront(const Situation &In) {
  Searcher &Search = In.Search;
  const Subnest &N = In.Nest;
  if (In.Cycles.size() > 1 || !Search.P.Opts.PostOptimize || !In.Best.Loop ||
      hasVector(In.Best) || !N.hasSourcePath() ||
      !Search.haveSameLoops(N.Members) ||
      popcount(Search.commonTo(N.Members, N.Path)) != 2)
    return {};
  Subnest Inner{N.Members, {}, N.Path, N.SharedLevels, &N.Open};
  for (unsigned D = N.Path.size(); D < N.Path.size() + 2; ++D)
    Inner.Path.push_back(
        {Search.statementOf(countr_zero(N.Members)).Loops[D], D});
  Body Rows = Search.bodyOf(Inner);
  Rows.Levels[N.Path.size()].Copies = WavefrontRows;
  Rows.IsWavefront = true;
  // LLVM does better with such a sum in vectors.
  if (Rows.IsReorderable)
    return {};
  // The estimate comes first, since skewing needs isl's scheduler.
  double Cycles = ComplexityPenalty * Search.P.Costs.cyclesOf(Rows);
  const Proposal *Made = Cycles < In.Best.Cycles
                             ? Search.transformed(N, skewIntoWavefront)
                             : nullptr;
  if (!Made)
    return {};
  Candidate Own = finished("a wavefront", N, *Made);
  Own.Plan.Cycles = Cycles;
  return {Own};
}

static Candidates wavefrontInLanes(const Situation &In) {
  const Options &Opts = In.Search.P.Opts;
  const Subnest &N = In.Nest;
  auto IsCarriedAt = [&](size_t Level) {
    return any_of(N.Open, [&](const Dependence *D) {
      return D->IsFlow && D->Level == Level && Level < D->Signs.size();
    });
  };
  if (!Opts.PostOptimize || !Opts.Vectorize || Opts.TraceStatements ||
      Opts.TraceAccesses || !N.hasSourcePath() ||
      In.Search.Task.StripDepth > 0 || !IsCarriedAt(N.Path.size()) ||
      !IsCarriedAt(N.Path.size() + 1))
    return {};
  const Proposal *Made = In.Search.transformed(N, planWavefront);
  if (!Made)
    return {};
  Candidate Own = finished("a wavefront in lanes", N, *Made);
  // Its one pass spares the traffic that would hold a team back.
  if (In.Search.mayShare(N) && In.Cycles.size() > 1)
    Own.Plan.Cycles *= StreamingTeamGain / LeastTeamGain;
  return {Own};
}

/// For rows of a short, fixed length that follow each other in all arrays.
static Candidates joinedRows(const Situation &In) {
  Searcher &Search = In.Search;
  const Options &Opts = Search.P.Opts;
  const Subnest &N = In.Nest;
  const Statement &First = Search.statementOf(countr_zero(N.Members));
  unsigned Column = First.Loops.size() - 1, Row = Column - 1, Widest = 1;
  if (First.Loops.size() < 2 || !Opts.PostOptimize || !Opts.Vectorize ||
      Opts.VectorLanes || Opts.TraceStatements || Opts.TraceAccesses ||
      !N.hasPlainPath() || !Search.haveSameLoops(N.Members) ||
      freeDimensions(First, N.Path) != (only(Row) | only(Column)) ||
      any_of(N.Open, [&](const Dependence *D) {
        return D->Signs[Row] != Zero || D->Signs[Column] != Zero;
      }))
    return {};
  SmallVector<PieceProfile, 2> Flat;
  for (unsigned I : membersOf(N.Members)) {
    PieceProfile &Own = Flat.emplace_back(Search.Task.Profiles[I]);
    if (!(Own.Bounded & only(Column)) || Own.Cut ||
        Own.Trips[Column] > MostJoinedColumns ||
        !walksWholeRows(Search.P.S, Own) || repeatsRow(Own))
      return {};
    Widest = std::max(Widest, Own.Whole->WidestBytes);
    Own.Trips[Column] *= std::exchange(Own.Trips[Row], 1);
    Own.Bounded &= ~only(Column);
  }
  Level Rows{First.Loops[Row], Row},
      Columns{First.Loops[Column], Column, 0,
              std::max(1U, Search.P.Machine.VectorBytes / Widest), 2};
  Rows.JoinsRows = true;
  Subnest Inner{N.Members, {}, N.Path, N.SharedLevels};
  Inner.Path.append({Rows, Columns});
  Body Joined = Search.bodyOf(Inner);
  for (auto [Piece, Own] : zip(Joined.Pieces, Flat))
    Piece = &Own;
  // It has the least code, so it wins where memory limits all plans.
  double Cycles =
      Search.P.Costs.cyclesOf(Joined) / (ComplexityPenalty * ComplexityPenalty);
  Sketch Plan{Search.mayShare(N) ? Search.shared(N, Cycles) : Cycles,
              N.Members,
              {},
              {}};
  for (const Level &L : {Columns, Rows})
    Plan = {Plan.Cycles, N.Members, L, {Plan}};
  return {{"joined rows", std::move(Plan)}};
}

ArrayRef<Strategy> strategies(bool AsWritten) {
  static constexpr Strategy OfLLVM[] = {separateNests, nextLoop};
  static constexpr Strategy Own[] = {
      packedKernel, blockedUpdates, indexSetSplit, timeTiles, separateNests,
      distribute,   nextLoop,       joinedRows,    wavefront, wavefrontInLanes};
  return AsWritten ? ArrayRef(OfLLVM) : ArrayRef(Own);
}

} // namespace polly
