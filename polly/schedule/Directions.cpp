#include "polly/schedule/Directions.h"

#include "polly/analysis/Legality.h"
#include "polly/schedule/Sharing.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include <numeric>

using namespace llvm;
using namespace polly::isl;

namespace polly {

namespace {

using Coordinates = std::vector<PwAff>;

Reason badSchedule(const Statement &Stmt, const std::string &Problem) {
  return {ReasonKind::BadInput,
          "the schedule of " + nameOf(Stmt) + " " + Problem};
}

Result<Coordinates> coordinatesIn(const Scop &S, const Statement &Stmt,
                                  const Map &Time) {
  Set Domain = restrictParameters(Stmt.Domain, S.Context);
  if (keep(isl_map_dim, Time, isl_dim_out) > MaxTimeDimensions)
    return badSchedule(Stmt, "has more than " +
                                 std::to_string(MaxTimeDimensions) +
                                 " dimensions");
  if (!provenSubset(Domain, take(isl_map_domain, Time)))
    return badSchedule(Stmt, "gives some instances no time");
  // Without the bounds of the domain, the functions stay as they were written.
  Map Function = Time;
  if (keep(isl_map_is_single_valued, Function) != isl_bool_true)
    Function = take(isl_map_intersect_domain, Time, Domain);
  if (keep(isl_map_is_single_valued, Function) != isl_bool_true)
    return badSchedule(Stmt, "gives some instances several times");
  PwMultiAff All = take(isl_pw_multi_aff_from_map, Function);
  Coordinates Found;
  for (int D = 0, E = keep(isl_map_dim, Time, isl_dim_out); D < E; ++D) {
    PwAff One = keep(isl_pw_multi_aff_get_at, All, D);
    Found.push_back(plainlyUniverse(take(isl_pw_aff_domain, One))
                        ? One
                        : extended(One, Domain));
  }
  return Found;
}

std::optional<int64_t> constantIn(const PwAff &F) {
  std::vector<std::pair<Set, Aff>> Pieces = piecesOf(F);
  if (Pieces.size() != 1 ||
      keep(isl_aff_is_cst, Pieces[0].second) != isl_bool_true)
    return std::nullopt;
  return toInteger(keep(isl_aff_get_constant_val, Pieces[0].second));
}

/// A number that divides all values of \p F, or 0 if they are all 0.
int64_t divisorOf(const PwAff &F) {
  if (std::optional<int64_t> Fixed = constantIn(F))
    return std::abs(*Fixed);
  Set Values = take(isl_set_project_out_all_params,
                    take(isl_map_range, take(isl_map_from_pw_aff, F)));
  int64_t Stride = toInteger(keep(isl_set_get_stride, Values, 0)).value_or(1);
  std::vector<int64_t> One =
      coordinatesOf(take(isl_set_sample_point, Values), isl_dim_set);
  return One.empty() ? 1 : std::gcd(Stride, One[0]);
}

class TreeBuilder {
public:
  TreeBuilder(const Scop &S, std::vector<Coordinates> Times,
              unsigned &NextVariable)
      : S(S), Times(std::move(Times)), NextVariable(NextVariable) {}

  ScheduleNode build(ArrayRef<unsigned> Group, unsigned Depth) {
    if (Depth == Times[Group[0]].size() || failed(S.Ctx)) {
      std::vector<ScheduleNode> Leaves;
      for (unsigned I : Group)
        Leaves.push_back(ScheduleNode::instance(I, S.Statements[I].Domain));
      return ScheduleNode::sequence(std::move(Leaves));
    }
    std::map<int64_t, std::vector<unsigned>> ByRank;
    for (unsigned I : Group) {
      std::optional<int64_t> Rank = constantIn(Times[I][Depth]);
      if (!Rank)
        return buildLoop(Group, Depth, I);
      ByRank[*Rank].push_back(I);
    }
    std::vector<ScheduleNode> Children;
    Children.reserve(ByRank.size());
    for (const auto &[Rank, Members] : ByRank)
      Children.push_back(build(Members, Depth + 1));
    return ScheduleNode::sequence(std::move(Children));
  }

private:
  /// The loop is named after one of the statement \p Moving.
  ScheduleNode buildLoop(ArrayRef<unsigned> Group, unsigned Depth,
                         unsigned Moving) {
    // Tiles are often given by their first point, which would leave gaps.
    int64_t Divisor = 0;
    for (unsigned I : Group)
      Divisor = std::gcd(Divisor, divisorOf(Times[I][Depth]));
    std::map<unsigned, PwAff> Position;
    for (unsigned I : Group) {
      Position[I] = Times[I][Depth];
      if (Divisor > 1)
        Position[I] = take(isl_pw_aff_floor,
                           take(isl_pw_aff_div, Position[I],
                                constantOn(S.Statements[I].Domain, Divisor)));
    }
    DimensionSet Used = dimensionsOf(Position[Moving]);
    std::string Name = "time";
    if (has_single_bit(Used))
      Name = S.Loops[S.Statements[Moving].Loops[countr_zero(Used)]].Name;
    if (any_of(piecesOf(Position[Moving]), [](const auto &Piece) {
          return keep(isl_aff_involves_locals, Piece.second) == isl_bool_true;
        }))
      Name = "tile of " + Name;
    unsigned Variable = NextVariable++;
    ScheduleNode Loop = ScheduleNode::loop(Name, Variable, std::move(Position),
                                           1, build(Group, Depth + 1));
    Loop.MayHaveGaps = true;
    return Loop;
  }

  const Scop &S;
  std::vector<Coordinates> Times;
  unsigned &NextVariable;
};

/// \p Ranks come before the times, and so split the statements into nests.
Result<ScheduleNode> treeFor(const Scop &S, ArrayRef<Map> Given,
                             ArrayRef<int64_t> Ranks, unsigned &NextVariable) {
  std::vector<Map> Source = sourceTimes(S);
  std::vector<Coordinates> Times(S.Statements.size());
  std::vector<unsigned> Running;
  size_t Longest = 0;
  bool HasTies = false;
  for (const auto &[I, Stmt] : enumerate(S.Statements)) {
    if (neverRuns(S, Stmt))
      continue;
    const Map &Time = Given.empty() ? Source[I] : Given[I];
    Result<Coordinates> Own = coordinatesIn(S, Stmt, Time);
    if (!Own)
      return Own.reason();
    Times[I] = std::move(*Own);
    Times[I].insert(Times[I].begin(), constantOn(Stmt.Domain, Ranks[I]));
    Longest = std::max(Longest, Times[I].size());
    HasTies |= keep(isl_map_is_injective, Time) != isl_bool_true;
    Running.push_back(I);
  }
  if (Running.empty())
    return ScheduleNode();
  for (unsigned I : Running) {
    const Statement &Stmt = S.Statements[I];
    Times[I].resize(Longest, constantOn(Stmt.Domain, 0));
    if (Result<Coordinates> Rest =
            HasTies ? coordinatesIn(S, Stmt, Source[I]) : Coordinates())
      append_range(Times[I], *Rest);
    else
      return Rest.reason();
  }
  return TreeBuilder(S, std::move(Times), NextVariable).build(Running, 0);
}

/// The subtree, in no loop, that holds \p Statement and no other.
ScheduleNode *subtreeOf(ScheduleNode &Node, unsigned Statement) {
  InstanceSets Under = instancesUnder(Node);
  if (!Under.count(Statement))
    return nullptr;
  if (Under.size() == 1)
    return &Node;
  if (Node.K == ScheduleNode::Kind::Sequence)
    for (ScheduleNode &Child : Node.Children)
      if (ScheduleNode *Found = subtreeOf(Child, Statement))
        return Found;
  return nullptr;
}

/// A callee can reach only what is in memory.
std::optional<Reason> checkReplaceable(const Scop &S, unsigned Replaced) {
  for (const Access &A : S.Statements[Replaced].Accesses) {
    if (S.Arrays[A.Array].K != Array::Kind::Temporary)
      continue;
    for (const auto &[I, Other] : enumerate(S.Statements))
      if (I != Replaced && any_of(Other.Accesses, [&](const Access &B) {
            return B.Array == A.Array;
          }))
        return Reason{ReasonKind::BadInput,
                      nameOf(S.Statements[Replaced]) +
                          " shares the temporary '" + S.Arrays[A.Array].Name +
                          "' with " + nameOf(Other) +
                          ", so only the whole region can be replaced"};
  }
  return std::nullopt;
}

/// Gives each replaced statement a nest of its own. The others stay on their
/// side of it, or all go to \p Side: before it if negative, after if positive.
std::vector<int64_t> ranksAround(const Scop &S, const Directions &Given,
                                 int64_t Side) {
  auto Count = static_cast<int64_t>(S.Statements.size());
  std::vector<int64_t> Ranks;
  int64_t Rank = 0;
  for (unsigned I = 0; I < Count; ++I) {
    bool IsReplaced = Given.Callees.count(I);
    Ranks.push_back(IsReplaced ? Rank + 1 : Rank);
    if (!IsReplaced && Side != 0)
      Ranks.back() = Side * 3 * Count;
    Rank += IsReplaced ? 2 : 0;
  }
  return Ranks;
}

Result<ScheduleNode> splitOff(const Scop &S, const Directions &Given,
                              unsigned &NextVariable) {
  if (Given.Times.empty())
    for (int64_t Side : {0, -1, 1}) {
      Result<ScheduleNode> Root =
          treeFor(S, {}, ranksAround(S, Given, Side), NextVariable);
      if (!Root || checkLegality(S, *Root))
        return Root;
    }
  // The user's own order, or one that shows the dependence in the way.
  return treeFor(S, Given.Times,
                 Given.Times.empty()
                     ? ranksAround(S, Given, 0)
                     : std::vector<int64_t>(S.Statements.size()),
                 NextVariable);
}

Result<ScheduleNode> rootFor(const Scop &S, const Directions &Given,
                             unsigned &NextVariable) {
  bool IsWhole = Given.Callees.count(NoIndex);
  if (IsWhole && Given.Callees.size() > 1)
    return Reason{
        ReasonKind::BadInput,
        "both the region and one of its statements are to be replaced"};
  Result<ScheduleNode> Root =
      Given.Callees.empty() || IsWhole
          ? treeFor(S, Given.Times, std::vector<int64_t>(S.Statements.size()),
                    NextVariable)
          : splitOff(S, Given, NextVariable);
  if (!Root)
    return Root;
  for (const auto &[Replaced, Callee] : Given.Callees) {
    if (std::optional<Reason> Why =
            IsWhole ? std::nullopt : checkReplaceable(S, Replaced))
      return *Why;
    ScheduleNode *Subtree = IsWhole ? &*Root : subtreeOf(*Root, Replaced);
    if (!Subtree)
      return badSchedule(
          S.Statements[Replaced],
          "gives it no nest of its own, so no call can replace it");
    Subtree->Callee = Callee;
  }
  return Root;
}

} // namespace

Result<Plan> followDirections(const Scop &S, const Directions &Given,
                              const Options &Opts) {
  Plan Directed;
  Directed.VariableCount = S.Parameters.size();
  Result<ScheduleNode> Root = rootFor(S, Given, Directed.VariableCount);
  Result<bool> Shared =
      Root ? shareAmongThreads(S, *Root, Opts) : Root.reason();
  if (failed(S.Ctx))
    return whyFailed(S.Ctx, "scheduling", "-polly-schedule-computeout");
  if (!Shared)
    return Shared.reason();
  Directed.Root = std::move(*Root);
  return Directed;
}

} // namespace polly
