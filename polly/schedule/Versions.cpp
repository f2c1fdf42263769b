#include "polly/schedule/Versions.h"

#include "polly/model/IslExpr.h"
#include "polly/schedule/Contractions.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

constexpr int64_t MostChannels = 4;

/// The parameter that counts the channels of an interleaved array, if the
/// statement sums it over all of its outer loops.
static std::optional<unsigned> channelsOf(const Scop &S,
                                          const PieceProfile &Profile) {
  const Statement &Stmt = Profile.statement();
  unsigned Inner = Stmt.Loops.size() - 1;
  if (reductionDimensions(*Profile.Whole) != only(Inner) - 1 ||
      Profile.Coupled[Inner] || Stmt.setsErrno())
    return std::nullopt;
  Expr Count =
      rangeOf(dimensionOn(Stmt.Domain, Inner), Stmt.Domain, S.Context).count();
  auto IsInterleaved = [&](const Access &A) {
    ArrayRef<Expr> Strides = S.Arrays[A.Array].Strides;
    return Strides.size() > 1 &&
           dimensionsOf(A.Subscripts.back()) == only(Inner) &&
           Strides.drop_back().back() == Count * Strides.back();
  };
  if (Count.kind() != Expr::Kind::Variable ||
      none_of(Stmt.Accesses, IsInterleaved))
    return std::nullopt;
  return Count.value();
}

static void restrictLeaves(ScheduleNode &Node, const Set &Parameters) {
  if (Node.isLeaf())
    Node.Instances = restrictParameters(Node.Instances, Parameters);
  for (ScheduleNode &Child : Node.Children)
    restrictLeaves(Child, Parameters);
}

namespace {

struct Version {
  Set Assumed;
  ScheduleNode Root;
};

struct Versions {
  /// The size that they are about.
  std::string Name;
  std::vector<Version> All;
};

} // namespace

/// With a few channels, their loop is unrolled, and their sums stay in
/// registers.
static Versions fewSums(Planning &P, const Problem &Task) {
  const Scop &S = P.S;
  std::optional<unsigned> Channels;
  for (const PieceProfile &Profile : Task.Profiles) {
    if (Profile.Trips.size() < 2)
      continue;
    std::optional<unsigned> Own = channelsOf(S, Profile);
    if (!Own || Own != Channels.value_or(*Own) ||
        !allowsUnrolling(S, Profile.statement()))
      return {};
    Channels = Own;
  }
  if (!Channels)
    return {};
  Versions Made{S.Parameters[*Channels].Name, {}};
  const Set &Domain = S.Statements.front().Domain;
  for (int64_t Value = 1; Value <= MostChannels; ++Value)
    Made.All.push_back({parametersOf(equal(variableOn(Domain, *Channels),
                                           constantOn(Domain, Value))),
                        sourceOrder(S, P.NextVariable)});
  return Made;
}

bool walksWholeRows(const Scop &S, const PieceProfile &Profile) {
  const Statement &Stmt = Profile.statement();
  if (Stmt.Loops.size() < 2 || Stmt.isCompound() || Stmt.setsErrno())
    return false;
  unsigned Column = Stmt.Loops.size() - 1, Row = Column - 1;
  double Length = typicalValue(
      S, rangeOf(dimensionOn(Stmt.Domain, Column), Stmt.Domain, S.Context)
             .count());
  return !Profile.Coupled[Row] && !Profile.Coupled[Column] &&
         allowsLanes(S, Stmt, Row) && allowsLanes(S, Stmt, Column) &&
         all_of(Profile.Whole->Accesses, [&](const AccessProfile &A) {
           return !A.IsIndirect &&
                  (A.Strides[Row] == 0
                       ? A.IsReadOnly
                       : A.Strides[Column] == A.Bytes &&
                             A.Strides[Row] == Length * A.Bytes);
         });
}

bool repeatsRow(const PieceProfile &Profile) {
  return Profile.Trips.size() > 1 &&
         any_of(Profile.Whole->Accesses, [](const AccessProfile &A) {
           return A.Strides.end()[-2] == 0 && A.Strides.back() != 0;
         });
}

/// Marks the pairs of loops under \p Node whose rows may be joined. Returns the
/// parameters for which a row is too long for that, or null if there is no
/// pair.
static Set markShortRows(const Planning &P, const Problem &Task,
                         ScheduleNode &Node, std::string &Name) {
  Set TooLong;
  for (ScheduleNode &Child : Node.Children)
    if (Set Own = markShortRows(P, Task, Child, Name))
      TooLong = TooLong ? TooLong | Own : Own;
  if (TooLong || Node.K != ScheduleNode::Kind::Loop ||
      Node.body().K != ScheduleNode::Kind::Loop)
    return TooLong;
  const Statement &First = P.S.Statements[Node.Position.begin()->first];
  unsigned Row = countr_zero(dimensionsOf(Node.Position.begin()->second)),
           Widest = 1;
  for (unsigned Number : make_first_range(Node.Position)) {
    const PieceProfile &Profile = Task.Profiles[Number];
    if (Profile.Trips.size() != Row + 2 || !repeatsRow(Profile) ||
        !walksWholeRows(P.S, Profile))
      return {};
    Widest = std::max(Widest, Profile.Whole->WidestBytes);
  }
  PwAff Column = dimensionOn(First.Domain, Row + 1);
  std::optional<int64_t> Start = constantMinimum(First.Domain, Column);
  if (!Start || any_of(Task.Dependences, [&](const Dependence &D) {
        return Node.Position.count(D.Source) && Node.Position.count(D.Target) &&
               D.Level >= Row && D.Level < D.Signs.size();
      }))
    return {};
  Node.JoinsRows = true;
  Node.Children.front().Lanes = std::max(1U, P.Machine.VectorBytes / Widest);
  Node.Children.front().Copies = 2;
  Name = describe(P.S, rangeOf(Column, First.Domain, P.S.Context).count());
  return parametersOf(
      First.Domain &
      atLeast(Column, constantOn(First.Domain, *Start) + MostJoinedColumns));
}

/// Short rows fill no vectors, unless those run on into the next row.
static Versions shortRows(Planning &P, const Problem &Task) {
  if (!P.Opts.Vectorize || P.Opts.VectorLanes || P.Opts.TraceStatements ||
      P.Opts.TraceAccesses || isSmall(P.S.Allowed.Scratch) ||
      none_of(Task.Profiles, [&](const PieceProfile &Profile) {
        return repeatsRow(Profile) && walksWholeRows(P.S, Profile);
      }))
    return {};
  Versions Made;
  ScheduleNode Root = sourceOrder(P.S, P.NextVariable);
  Set TooLong = markShortRows(P, Task, Root, Made.Name);
  if (Set Short = TooLong ? coalesce(P.S.Context - TooLong) : Set();
      Short && !provenEmpty(Short))
    Made.All.push_back({Short, std::move(Root)});
  return Made;
}

std::optional<Plan> withVersions(Planning &P, const Problem &Task,
                                 const Plan *General) {
  constexpr size_t MostOperations = 40;
  const Scop &S = P.S;
  size_t Operations = 0;
  for (const Statement &Stmt : S.Statements)
    Operations += Stmt.Operations.size();
  // A temporary with users in several versions would need a whole array.
  if (!P.Opts.Reschedule || !P.Opts.PostOptimize ||
      Operations > MostOperations ||
      any_of(S.Arrays, [](const Array &A) { return !A.Loops.empty(); }))
    return std::nullopt;
  Versions Made = fewSums(P, Task);
  if (Made.All.empty())
    Made = shortRows(P, Task);
  if (Made.All.empty())
    return std::nullopt;
  Plan All = General ? *General : Plan();
  All.IsPromising = true;
  All.Root = {};
  All.Root.VersionedOn = Made.Name;
  Set Rest = S.Context;
  for (auto &[Assumed, Root] : Made.All) {
    restrictLeaves(All.Root.Children.emplace_back(std::move(Root)), Assumed);
    Rest = Rest - Assumed;
  }
  if (!provenEmpty(Rest))
    restrictLeaves(
        All.Root.Children.emplace_back(
            General ? General->Root : sourceOrder(S, P.NextVariable)),
        coalesce(Rest));
  All.VariableCount = P.NextVariable;
  return All;
}

} // namespace polly
