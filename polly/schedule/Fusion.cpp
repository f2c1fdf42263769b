#include "polly/schedule/Fusion.h"

#include "polly/machine/Calibration.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace llvm;
using namespace polly::isl;

namespace polly {
namespace {

/// How many iterations a consumer may lag behind its producer.
constexpr int64_t MaxShift = 16;
/// What a byte costs more from memory than from a cache, in cycles.
constexpr double SavedPerByte = 0.12;

/// How an array moves with a nest's outermost loop.
struct Streaming {
  double Stride = 0, Bytes = 0;
};

/// One or more nests that share a loop over strips.
struct Cluster {
  std::vector<ScheduleNode> Nests;
  uint64_t Statements = 0;
  /// Empty if the nest cannot be cut into strips.
  std::map<unsigned, PwAff> Position;
  std::map<unsigned, Streaming> Arrays;
  unsigned Width = 1;
  /// How many loops are around it.
  unsigned Depth = 0;

  /// The largest use of an array stands for all.
  void use(unsigned Array, Streaming Walk) {
    if (Streaming &Known = Arrays[Array]; Walk.Bytes > Known.Bytes)
      Known = Walk;
  }
};

Cluster clusterOf(const Problem &Task, ScheduleNode Nest, unsigned Depth) {
  Cluster C;
  C.Depth = Depth;
  forEachLeaf(Nest, [&](const ScheduleNode &Leaf) {
    C.Statements |= uint64_t(1) << Leaf.Statement;
  });
  bool HasKernel = false;
  forEachLeaf(Nest, [&](const ScheduleNode &Leaf) {
    HasKernel |= Leaf.Blocks.has_value();
  });
  if (Nest.K == ScheduleNode::Kind::Loop && Nest.Step == 1 && !HasKernel) {
    C.Position = Nest.Position;
    C.Width = Nest.width();
  }
  for (const auto &[Statement, Position] : C.Position) {
    const PieceProfile &Profile = Task.Profiles[Statement];
    unsigned Outer = countr_zero(dimensionsOf(Position));
    for (const AccessProfile &A : Profile.Interior->Accesses) {
      if (Outer >= A.Strides.size() || A.Strides[Outer] == 0)
        continue;
      double Stride = A.Strides[Outer], Row = A.Bytes;
      for (unsigned D = 0; D < A.Strides.size(); ++D)
        Row *= D >= C.Depth && D != Outer && A.Strides[D] != 0 &&
                       std::fabs(A.Strides[D]) < std::fabs(Stride)
                   ? Profile.Trips[D]
                   : 1;
      C.use(A.Array, {Stride, Row * Profile.Trips[Outer]});
    }
  }
  C.Nests.push_back(std::move(Nest));
  return C;
}

/// A temporary counts whole, since it shrinks only if all its users are fused.
double sharedBytes(const Scop &S, const Cluster &A, const Cluster &B) {
  double Bytes = 0;
  for (const auto &[Number, Own] : A.Arrays)
    if (auto Other = B.Arrays.find(Number);
        Other != B.Arrays.end() && Other->second.Stride == Own.Stride)
      Bytes += S.Arrays[Number].K == Array::Kind::Temporary
                   ? std::max(Own.Bytes, Other->second.Bytes)
                   : std::min(Own.Bytes, Other->second.Bytes);
  return Bytes;
}

/// Whether \p B begins in or close to the range of \p A. The fused loop runs
/// through any gap.
bool leaveNoGap(const Scop &S, const Cluster &A, const Cluster &B) {
  constexpr int64_t Close = 1024;
  auto RangeOf = [&](const Cluster &C) {
    const auto &[Statement, Position] = *C.Position.begin();
    return take(isl_set_apply,
                restrictParameters(S.Statements[Statement].Domain, S.Context),
                take(isl_map_from_pw_aff, Position));
  };
  auto IsSmall = [&](const PwAff &Gap) {
    return constantMaximum(S.Context, Gap).value_or(Close) < Close;
  };
  Set Range = RangeOf(A);
  PwAff Start = take(isl_set_dim_min, RangeOf(B), 0);
  PwAff Early = take(isl_set_dim_min, Range, 0) - Start;
  return IsSmall(Early) && IsSmall(Start - take(isl_set_dim_max, Range, 0));
}

bool gainsFromFusion(const Planning &P, const Cluster &A, const Cluster &B) {
  if (P.Opts.Fuse == Fusion::Max)
    return !A.Arrays.empty() && !B.Arrays.empty();
  return sharedBytes(P.S, A, B) >
         (P.Opts.ProcessUnprofitable
              ? 0
              : static_cast<double>(P.Machine.Level2Bytes));
}

bool connects(const Dependence &D, const Cluster &From, const Cluster &To) {
  return D.Level >= From.Depth && (From.Statements >> D.Source & 1) &&
         (To.Statements >> D.Target & 1);
}

/// Whether each dependence from \p From to \p To stays in one iteration.
bool staysInIteration(const Problem &Task, const Cluster &From,
                      const Cluster &To) {
  return all_of(Task.Dependences, [&](const Dependence &D) {
    return !connects(D, From, To) ||
           keep(isl_map_is_subset, D.pairs(),
                take(isl_pw_aff_eq_map, From.Position.at(D.Source),
                     To.Position.at(D.Target))) == isl_bool_true;
  });
}

/// Whether threads could share one of the loops, but not the fused one.
bool losesThreads(const Problem &Task, const Cluster &First,
                  const Cluster &Second) {
  bool One = staysInIteration(Task, First, First),
       Other = staysInIteration(Task, Second, Second);
  return (One || Other) &&
         !(One && Other && staysInIteration(Task, First, Second));
}

struct Lag {
  int64_t Shift = 0;
  /// The iterations up to this one wait until the fused loop has ended.
  std::optional<int64_t> LastPostponed;
};

/// Whether the iterations of a single nest's outer loop may run in any order,
/// and need no temporary that a second copy of the nest would enlarge.
bool canPostpone(const Scop &S, const Problem &Task, const Cluster &C) {
  return all_of(C.Position,
                [&](const auto &Entry) {
                  return dimensionsOf(Entry.second) == only(C.Depth) &&
                         all_of(S.Statements[Entry.first].Accesses,
                                [&](const Access &A) {
                                  return S.Arrays[A.Array].Loops.empty();
                                });
                }) &&
         none_of(Task.Dependences, [&](const Dependence &D) {
           return connects(D, C, C) && D.Level == C.Depth;
         });
}

/// The most by which a target of \p Pairs precedes its source, if that is
/// bounded.
int64_t shiftFor(const Map &Pairs) {
  Set Distances = take(isl_map_deltas, Pairs);
  return provenEmpty(Distances)
             ? 0
             : -constantMinimum(Distances, dimensionOn(Distances, 0))
                    .value_or(0);
}

/// How far \p Second must lag behind \p First. If its first rows overwrite what
/// all of \p First reads, those run last.
std::optional<Lag> lagBetween(const Scop &S, const Problem &Task,
                              const Cluster &First, const Cluster &Second) {
  Lag Needed;
  for (const Dependence &D : Task.Dependences) {
    if (!connects(D, First, Second))
      continue;
    Map Pairs = take(isl_map_apply_domain, D.pairs(),
                     take(isl_map_from_pw_aff, First.Position.at(D.Source)));
    Pairs = take(isl_map_apply_range, Pairs,
                 take(isl_map_from_pw_aff, Second.Position.at(D.Target)));
    Set Line = universeOf(take(isl_map_range, Pairs));
    Map IsNear = take(isl_pw_aff_le_map, dimensionOn(Line, 0),
                      dimensionOn(Line, 0) + MaxShift);
    Map Far = take(isl_map_subtract, Pairs, IsNear);
    if (provenEmpty(Far)) {
      Needed.Shift = std::max(Needed.Shift, shiftFor(Pairs));
      continue;
    }
    // Those that wrap around come from the last rows, whatever their number.
    Set Targets = take(isl_map_range, Far);
    std::optional<int64_t> Last =
        constantMaximum(Targets, dimensionOn(Targets, 0));
    if (!Last || std::abs(*Last) > MaxShift || !canPostpone(S, Task, Second))
      return std::nullopt;
    Needed.LastPostponed = std::max(Needed.LastPostponed, Last);
    Needed.Shift = std::max(
        Needed.Shift, shiftFor(take(isl_map_lower_bound_si, Pairs, isl_dim_out,
                                    0, static_cast<int>(*Last) + 1)));
  }
  return Needed;
}

/// Takes the iterations up to \p Last out of \p Nest, and returns plain loops
/// over them.
ScheduleNode takeFirstIterations(Planning &P, ScheduleNode &Nest,
                                 unsigned Depth, int64_t Last) {
  ScheduleNode Taken = Nest;
  Taken.Lanes = Taken.Copies = 1;
  if (Nest.K == ScheduleNode::Kind::Loop)
    Taken.Variable = P.NextVariable++;
  if (Nest.isLeaf()) {
    Set IsLater = atLeast(dimensionOn(Nest.Instances, Depth),
                          constantOn(Nest.Instances, Last + 1));
    Taken.Instances = Nest.Instances - IsLater;
    Nest.Instances = Nest.Instances & IsLater;
  }
  for (auto [Own, Child] : zip(Taken.Children, Nest.Children))
    Own = takeFirstIterations(P, Child, Depth, Last);
  return Taken;
}

ScheduleNode finish(Planning &P, Cluster C) {
  if (C.Nests.size() == 1)
    return std::move(C.Nests.front());
  double RowBytes = 0;
  for (const auto &[Array, Walk] : C.Arrays)
    RowBytes += std::fabs(Walk.Stride);
  // Single elements fit the first cache; rows of unknown length get a few.
  double Rows = static_cast<double>(P.Machine.Level1Bytes) / 2 / RowBytes;
  int64_t Step =
      std::max<int64_t>({bit_floor(static_cast<unsigned>(Rows)), C.Width, 4});
  std::string Name = C.Nests.front().Name;
  return ScheduleNode::loop(Name, P.NextVariable++, std::move(C.Position), Step,
                            ScheduleNode::sequence(std::move(C.Nests)));
}

} // namespace

/// Returns the cycles that it saves. \p Node is inside the \p Depth outer loops
/// of the source. Threads \p MayShare its loops if they share none of those.
static double fuse(Planning &P, const Problem &Task, ScheduleNode &Node,
                   unsigned Depth, bool MayShare) {
  auto IsCarried = [&](const Dependence &D) {
    return D.Level == Depth && Node.Position.count(D.Source) &&
           Node.Position.count(D.Target);
  };
  if (Node.K == ScheduleNode::Kind::Loop && Node.Step == 1 &&
      Node.width() == 1 && all_of(Node.Position, [&](const auto &Entry) {
        return dimensionsOf(Entry.second) == only(Depth) &&
               plainlyEqual(
                   Entry.second,
                   dimensionOn(P.S.Statements[Entry.first].Domain, Depth));
      }))
    return Task.Profiles[Node.Position.begin()->first].Trips[Depth] *
           fuse(P, Task, Node.Children.front(), Depth + 1,
                MayShare && any_of(Task.Dependences, IsCarried));
  if (Node.K != ScheduleNode::Kind::Sequence)
    return 0;
  // A statement has one position in a loop, so its pieces stay apart.
  uint64_t Seen = 0, Split = 0;
  for (const ScheduleNode &Nest : Node.Children) {
    uint64_t Own = 0;
    forEachLeaf(Nest, [&](const ScheduleNode &Leaf) {
      Own |= uint64_t(1) << Leaf.Statement;
    });
    Split |= std::exchange(Seen, Seen | Own) & Own;
  }
  double Saved = 0;
  std::vector<Cluster> Clusters;
  for (ScheduleNode &Nest : Node.Children) {
    Saved += fuse(P, Task, Nest, Depth, MayShare);
    Cluster Next = clusterOf(Task, std::move(Nest), Depth), Postponed;
    Postponed.Depth = Depth;
    // A cluster may be put off until now if nothing since has depended on it.
    for (unsigned I = Clusters.size(); I-- > 0;) {
      Cluster &Earlier = Clusters[I];
      double Bytes = sharedBytes(P.S, Earlier, Next);
      bool IsNeeded =
          any_of(drop_begin(Clusters, I + 1), [&](const Cluster &Between) {
            return any_of(Task.Dependences, [&](const Dependence &D) {
              return connects(D, Earlier, Between);
            });
          });
      std::optional<Lag> Behind =
          gainsFromFusion(P, Earlier, Next) && !IsNeeded &&
                  !((Earlier.Statements | Next.Statements) & Split) &&
                  leaveNoGap(P.S, Earlier, Next) &&
                  !(MayShare && losesThreads(Task, Earlier, Next))
              ? lagBetween(P.S, Task, Earlier, Next)
              : std::nullopt;
      if (!Behind)
        continue;
      if (std::optional<int64_t> Last = Behind->LastPostponed) {
        Postponed.Nests.push_back(
            takeFirstIterations(P, Next.Nests.front(), Depth, *Last));
        Postponed.Statements = Next.Statements;
      }
      for (auto &[Statement, Position] : Next.Position)
        Earlier.Position[Statement] = Position + Behind->Shift;
      Earlier.Nests.push_back(std::move(Next.Nests.front()));
      Earlier.Statements |= Next.Statements;
      for (const auto &[Array, Walk] : Next.Arrays)
        Earlier.use(Array, Walk);
      Earlier.Width = std::max(Earlier.Width, Next.Width);
      Saved += Bytes * SavedPerByte;
      Next = std::move(Earlier);
      Clusters.erase(Clusters.begin() + I);
      break;
    }
    Clusters.push_back(std::move(Next));
    if (!Postponed.Nests.empty())
      Clusters.push_back(std::move(Postponed));
  }
  std::vector<ScheduleNode> Nests;
  Nests.reserve(Clusters.size());
  for (Cluster &C : Clusters)
    Nests.push_back(finish(P, std::move(C)));
  Node = ScheduleNode::sequence(std::move(Nests));
  return Saved;
}

Proposal fuseNests(Planning &P, const Problem &Task, Proposal Plan) {
  if (P.Opts.Fuse == Fusion::Min || Plan.Root.Children.empty())
    return Plan;
  auto Fused = [&](bool MayShare) {
    Proposal Own = Plan;
    Own.Cycles = std::max(Own.Cycles - fuse(P, Task, Own.Root, 0, MayShare),
                          Own.Cycles / 2);
    return Own;
  };
  Proposal Most = Fused(/*MayShare=*/false);
  if (!P.hasThreads() || P.Opts.Fuse == Fusion::Max ||
      Most.Cycles == Plan.Cycles)
    return Most;
  // Fusion may save more traffic than the threads that it costs would gain.
  Proposal Shared = Fused(/*MayShare=*/true);
  return Shared.Cycles < Most.Cycles + (StreamingTeamGain - 1) * Plan.Cycles
             ? Shared
             : Most;
}

} // namespace polly
