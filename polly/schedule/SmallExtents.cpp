#include "polly/schedule/SmallExtents.h"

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

std::optional<Plan> withSmallVersions(Planning &P, const Problem &Task,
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
  std::optional<unsigned> Channels;
  for (const PieceProfile &Profile : Task.Profiles) {
    if (Profile.Trips.size() < 2)
      continue;
    std::optional<unsigned> Own = channelsOf(S, Profile);
    if (!Own || Own != Channels.value_or(*Own) ||
        !allowsUnrolling(S, Profile.statement()))
      return std::nullopt;
    Channels = Own;
  }
  if (!Channels)
    return std::nullopt;

  Plan All = General ? *General : Plan();
  All.Root = {};
  All.Root.VersionedOn = S.Parameters[*Channels].Name;
  PwAff Count = variableOn(S.Statements.front().Domain, *Channels);
  Set Rest = universeOf(S.Context);
  for (int64_t Value = 1; Value <= MostChannels; ++Value) {
    Set Here = parametersOf(
        equal(Count, constantOn(S.Statements.front().Domain, Value)));
    restrictLeaves(
        All.Root.Children.emplace_back(sourceOrder(S, P.NextVariable)), Here);
    Rest = Rest - Here;
  }
  restrictLeaves(All.Root.Children.emplace_back(
                     General ? General->Root : sourceOrder(S, P.NextVariable)),
                 coalesce(Rest & S.Context));
  All.VariableCount = P.NextVariable;
  return All;
}

} // namespace polly
