#include "polly/schedule/Searcher.h"

#include "polly/machine/Calibration.h"
#include "polly/schedule/Contractions.h"
#include "polly/schedule/Strategies.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace polly {

/// The bodies that one nest may cost. One counts again for each LargeBody of
/// its operations.
constexpr unsigned MaxEvaluations = 2500, LargeBody = 256;

bool Subnest::hasPlainPath() const {
  return all_of(Path, [](const Level &L) { return L.isPlain(); });
}

bool Subnest::hasSourcePath() const {
  return hasPlainPath() && all_of(enumerate(Path), [](const auto &Entry) {
           return Entry.value().Dimension == Entry.index();
         });
}

static Active within(Group G, const Active &Open) {
  Active Inside;
  for (const Dependence *D : Open)
    if ((G >> D->Source & 1) && (G >> D->Target & 1))
      Inside.push_back(D);
  return Inside;
}

Searcher::Searcher(Planning &P, const Problem &Task, bool AsWritten)
    : P(P), Task(Task), AsWritten(AsWritten), Forms(P, Task, AsWritten),
      Users(P.S.Arrays.size()), Deadline(MaxEvaluations) {
  assert(Task.Pieces.size() <= MostPieces && "too many for a set of them");
  for (unsigned I = 0; I < Task.Pieces.size(); ++I)
    for (const Access &A : statementOf(I).Accesses)
      Users[A.Array] |= Group(1) << I;
}

Sketch Searcher::run() {
  Subnest All;
  All.Members = maskTrailingOnes<Group>(Task.Pieces.size());
  All.SharedLevels.assign(P.S.Arrays.size(), UINT8_MAX);
  for (unsigned D = 0; D < Task.Depth; ++D)
    All.Path.push_back({statementOf(0).Loops[D], D});
  for (const Dependence &D : Task.Dependences)
    if (D.Level >= Task.Depth)
      All.Open.push_back(&D);
  return All.Members ? plan(All) : Sketch();
}

Sketch Searcher::plan(const Subnest &N) {
  SmallVector<unsigned, 8> Members = membersOf(N.Members);
  if (all_of(Members, [&](unsigned I) {
        return freeDimensions(statementOf(I), N.Path) == 0;
      })) {
    Sketch Plan;
    Plan.Members = N.Members;
    // Only jamming can leave a dependence that runs against the source order.
    if (none_of(N.Open,
                [](const Dependence *D) { return D->Source > D->Target; }))
      Plan.Cycles = P.Costs.cyclesOf(bodyOf(N));
    return Plan;
  }
  SmallVector<Group, 8> Cycles;
  if (AsWritten)
    for (unsigned I : Members)
      Cycles.push_back(Group(1) << I);
  else
    Cycles = stronglyConnected(N.Members, N.Open);
  Choice Pick(AsWritten ? nullptr : P.traceOf("strategies"));
  for (Strategy Propose : strategies(AsWritten)) {
    for (Candidate &Next : Propose({*this, N, Cycles, Pick.best()}))
      Pick.offer(std::move(Next));
    if (Pick.isSettled())
      break;
  }
  return Pick.finish([&] { return describe(N); }).Plan;
}

/// Each nest of the region gets a search of its own.
void Searcher::renewBudget(const Subnest &N) {
  if (N.Path.size() == Task.Depth && Evaluations < 4 * MaxEvaluations)
    Deadline = Evaluations + MaxEvaluations;
}

Sketch Searcher::planEach(const Subnest &N, ArrayRef<Group> Parts) {
  Sketch All;
  All.Cycles = 0;
  for (Group Part : Parts) {
    Subnest Own{Part, within(Part, N.Open), N.Path, N.SharedLevels, N.Carried};
    for (auto [Shared, Accessors] : zip(Own.SharedLevels, Users))
      if (Accessors & ~Part)
        Shared = std::min<size_t>(Shared, N.Path.size());
    renewBudget(N);
    All.Members |= Part;
    All.Cycles += All.Children.emplace_back(plan(Own)).Cycles;
    if (!All.isValid())
      break;
  }
  renewBudget(N);
  return All;
}

DimensionSet Searcher::commonTo(Group G, ArrayRef<Level> Path) const {
  const Statement &First = statementOf(countr_zero(G));
  unsigned Depth = First.Loops.size();
  for (unsigned I : membersOf(G))
    Depth = std::min(Depth, commonDepth(First, statementOf(I)));
  return freeDimensions(First, Path) & (only(Depth) - 1);
}

bool Searcher::haveSameLoops(Group G) const {
  return all_of(membersOf(G), [&](unsigned I) {
    return statementOf(I).Loops == statementOf(countr_zero(G)).Loops;
  });
}

std::string Searcher::describe(const Subnest &N) const {
  auto Statements = map_to_vector(
      membersOf(N.Members), [&](unsigned I) { return nameOf(statementOf(I)); });
  auto Loops =
      map_to_vector(N.Path, [&](const Level &L) { return nameOf(P.S, L); });
  return join(Statements, ", ") +
         (Loops.empty() ? "" : " inside " + join(Loops, ", "));
}

bool Searcher::mayShare(const Subnest &N) const {
  return P.hasThreads() && !AsWritten && !Task.IsShared &&
         none_of(N.Path, std::mem_fn(&Level::IsShared));
}

double Searcher::shared(const Subnest &N, double Cycles) const {
  const PieceProfile &First = Task.Profiles[countr_zero(N.Members)];
  std::map<unsigned, double> Steps;
  for (const Level &L : N.Path)
    Steps[L.Dimension] =
        First.Trips[L.Dimension] / std::max(L.TileSize, L.width());
  double Teams = 1;
  for (double Count : make_second_range(Steps))
    Teams *= Count;
  return std::min(Cycles, Cycles / LeastTeamGain + Teams * TeamStartCycles);
}

const Contraction *Searcher::kernelFor(unsigned Piece, ArrayRef<Level> Path) {
  DimensionSet Free = freeDimensions(statementOf(Piece), Path);
  auto [Entry, IsNew] = Kernels.try_emplace({Piece, Free});
  std::optional<Contraction> &Found = Entry->second;
  if (IsNew)
    Found = matchContraction(P.S, Task.Pieces[Piece], Task.Profiles[Piece],
                             Free, P.Machine, P.Opts.Vectorize);
  return Found && P.allows(statementOf(Piece), *Found) ? &*Found : nullptr;
}

Problem Searcher::subproblem(const Subnest &N) const {
  Problem Part;
  Part.Depth = N.Path.size();
  Part.StripDepth = Task.StripDepth;
  Part.StepsInCache = Task.StepsInCache;
  Part.IsShared = !mayShare(N);
  auto Renumbered = [&](unsigned I) {
    return popcount(N.Members & ((Group(1) << I) - 1));
  };
  for (unsigned I : membersOf(N.Members)) {
    Part.Pieces.push_back(Task.Pieces[I]);
    Part.Profiles.push_back(Task.Profiles[I]);
  }
  for (const Dependence *D : N.Open) {
    Dependence &Copy = Part.Dependences.emplace_back(*D);
    Copy.Source = Renumbered(D->Source);
    Copy.Target = Renumbered(D->Target);
  }
  return Part;
}

const Proposal *Searcher::transformed(const Subnest &N,
                                      Transformation Transform) {
  auto [Entry, IsNew] =
      Proposals.try_emplace({N.Members, N.Path.size(), Transform});
  std::optional<Proposal> &Found = Entry->second;
  if (IsNew)
    Found = Transform(P, subproblem(N));
  return Found ? &*Found : nullptr;
}

double Searcher::latencyOf(const Dependence &D) {
  auto [Entry, IsNew] = Latencies.try_emplace({D.Target, D.TargetAccess});
  if (IsNew)
    Entry->second =
        P.Costs.latencyFrom(*Task.Profiles[D.Target].Whole, D.TargetAccess);
  return Entry->second;
}

/// Adds what the innermost loop, which has vectors, runs lane by lane.
static void addChains(Body &B) {
  const Level &Vector = B.Levels.back();
  double Share = 0;
  for (const PieceProfile *Piece : B.Pieces) {
    const OrderedTail &Tail = Piece->Whole->Tails[Vector.Dimension];
    if (Tail.empty())
      continue;
    if (Piece->Whole->IsNarrowSum) {
      B.SerialOperations += LaneSumInstructions / Vector.Lanes;
      continue;
    }
    double Own = Tail.KeepsRecord.guess() ? RareShare : 1;
    B.SerialOperations += Own * Tail.Operations.count();
    Share = std::max(Share, Own);
  }
  if (Share > 0)
    B.Recurrence *= Share * Vector.width();
}

Body Searcher::bodyOf(const Subnest &N) {
  Body B;
  size_t Operations = 0;
  for (unsigned I : membersOf(N.Members))
    Operations +=
        B.Pieces.emplace_back(&Task.Profiles[I])->Whole->Varies.size();
  Evaluations += 1 + Operations / LargeBody;
  B.Levels = N.Path;
  B.SharedLevels = N.SharedLevels;
  B.IsOriginal = AsWritten;
  B.StepsInCache = Task.StepsInCache;
  bool HasReduction = false, HasOther = false;
  for (const Dependence *D :
       within(N.Members, N.Carried ? *N.Carried : Active())) {
    if (N.Path.empty() || D->Signs.size() <= N.Path.back().Dimension)
      continue;
    const Level &Inner = N.Path.back();
    bool IsJammed = any_of(N.Path, [&](const Level &L) {
      return L.Copies > 1 && !(D->Signs[L.Dimension] & Zero);
    });
    B.JamSharesChain |= IsJammed && D->IsFlow && latencyOf(*D) > 0 &&
                        D->SourceAccess != D->TargetAccess;
    if (D->Signs[Inner.Dimension] == Zero)
      continue;
    (D->IsReduction ? HasReduction : HasOther) = true;
    if (D->IsFlow && D->Source >= D->Target) {
      B.JamSharesChain |= IsJammed;
      B.Recurrence = std::max(B.Recurrence, latencyOf(*D));
    }
  }
  if (!N.Path.empty() && N.Path.back().Lanes > 1)
    addChains(B);
  B.IsReorderable =
      HasReduction && !HasOther &&
      none_of(B.Pieces,
              [](const PieceProfile *Piece) {
                return Piece->statement().setsErrno() ||
                       Piece->statement().isCompound();
              }) &&
      all_of(N.Path, [](const Level &L) { return L.width() == 1; });
  return B;
}

} // namespace polly
