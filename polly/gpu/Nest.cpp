#include "polly/gpu/Nest.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace polly::isl;

namespace polly::gpu {

DimensionSet contiguousDimensions(const Access &A) {
  for (const PwAff &Subscript : reverse(A.Subscripts))
    if (DimensionSet Used = dimensionsOf(Subscript))
      return Used;
  return 0;
}

/// The values that the host's loops and the grid take for \p Number.
static Set gridPoints(const Scop &S, const Nest &Own, unsigned Number) {
  Set Points = restrictParameters(S.Statements[Number].Domain, S.Context);
  for (unsigned D = dimensionCount(Points); D-- > Own.Depth;)
    if (!(Own.Axes.at(Number) & only(D)))
      Points = take(isl_set_project_out, Points, isl_dim_set, D, 1);
  return Points;
}

static bool staysInThread(const Dependence &D, DimensionSet From,
                          DimensionSet To) {
  Map Pairs = D.pairs(), Local = Pairs;
  for (auto [Source, Target] : zip(membersOf(From), membersOf(To)))
    Local =
        take(isl_map_equate, Local, isl_dim_in, Source, isl_dim_out, Target);
  return keep(isl_map_is_subset, Pairs, Local) == isl_bool_true;
}

bool fuse(const Planning &P, const Problem &Task, Nest &Last,
          const Nest &Next) {
  auto [First, FirstAxes] = *Last.Axes.begin();
  auto [Second, SecondAxes] = *Next.Axes.begin();
  if (Last.IsAlone || Next.IsAlone || P.Opts.Fuse == Fusion::Min ||
      popcount(FirstAxes) != popcount(SecondAxes))
    return false;
  bool SharesGrid = false;
  for (auto [A, OfA] : Last.Axes) {
    for (auto [B, OfB] : Next.Axes) {
      DimensionSet Shared =
          only(commonDepth(P.S.Statements[A], P.S.Statements[B])) - 1;
      if ((OfA ^ OfB) & Shared)
        return false;
      SharesGrid |= (OfA & ~Shared) == 0;
    }
  }
  // A grid that covers two different ranges could be mostly idle.
  if (!SharesGrid) {
    Set Before = gridPoints(P.S, Last, First),
        After = gridPoints(P.S, Next, Second);
    if (!provenSubset(Before, After) || !provenSubset(After, Before))
      return false;
  }
  for (const Dependence &D : Task.Dependences)
    if (D.Level >= Last.Depth && Last.Axes.count(D.Source) &&
        Next.Axes.count(D.Target) &&
        !staysInThread(D, Last.Axes.at(D.Source), Next.Axes.at(D.Target)))
      return false;
  Last.Axes.insert(Next.Axes.begin(), Next.Axes.end());
  return true;
}

/// The loops of \p Members from \p Depth on that the grid has not taken.
static ScheduleNode threadLoops(Planning &P, const Nest &Own,
                                ArrayRef<unsigned> Members, unsigned Depth) {
  std::vector<ScheduleNode> Children;
  while (!Members.empty()) {
    const Statement &First = P.S.Statements[Members.front()];
    if (First.Loops.size() == Depth) {
      Children.push_back(
          ScheduleNode::instance(Members.consume_front(), First.Domain));
      continue;
    }
    ArrayRef<unsigned> Inside = Members.take_while([&](unsigned Number) {
      return commonDepth(First, P.S.Statements[Number]) > Depth;
    });
    Members = Members.drop_front(Inside.size());
    ScheduleNode Body = threadLoops(P, Own, Inside, Depth + 1);
    if (Own.Axes.at(Inside.front()) & only(Depth)) {
      Children.push_back(std::move(Body));
      continue;
    }
    std::map<unsigned, PwAff> Position;
    for (unsigned Number : Inside)
      Position[Number] = dimensionOn(P.S.Statements[Number].Domain, Depth);
    Children.push_back(ScheduleNode::loop(P.S.Loops[First.Loops[Depth]].Name,
                                          P.NextVariable++, std::move(Position),
                                          1, std::move(Body)));
  }
  return ScheduleNode::sequence(std::move(Children));
}

/// How much memory traffic coalesces if threads differ in the axis \p Place.
static double coalescedAlong(const Planning &P, const Problem &Task,
                             const Nest &Own, unsigned Place) {
  double Total = 0;
  for (auto [Number, Axes] : Own.Axes) {
    const PieceProfile &Profile = Task.Profiles[Number];
    for (const Access &A : Profile.statement().Accesses) {
      // A temporary gets the layout that suits the grid.
      if (P.S.Arrays[A.Array].K == Array::Kind::Temporary ||
          !(contiguousDimensions(A) & only(membersOf(Axes)[Place])))
        continue;
      // Loads can be staged in shared memory, and stores cannot.
      double Elements = A.IsWrite ? 4 : 1;
      DimensionSet Varies = Axes;
      for (const PwAff &Subscript : A.Subscripts)
        Varies |= dimensionsOf(Subscript);
      for (unsigned D : membersOf(Varies))
        Elements *= Profile.Trips[D];
      Total += Elements;
    }
  }
  return Total;
}

ScheduleNode realize(Planning &P, const Problem &Task, const Nest &Own) {
  auto Members = to_vector(make_first_range(Own.Axes));
  const Statement &First = P.S.Statements[Members.front()];
  ScheduleNode Node =
      Own.Blocks ? ScheduleNode::instance(Members.front(), First.Domain)
                 : threadLoops(P, Own, Members, Own.Depth + (Own.Skew ? 2 : 0));
  Node.Blocks = Own.Blocks;
  auto Wrap = [&](const std::string &Name, bool IsParallel,
                  function_ref<PwAff(unsigned, const Set &)> PositionOf) {
    std::map<unsigned, PwAff> Position;
    for (unsigned Number : Members)
      Position[Number] = PositionOf(Number, P.S.Statements[Number].Domain);
    Node = ScheduleNode::loop(Name, P.NextVariable++, std::move(Position), 1,
                              std::move(Node));
    Node.IsParallel = IsParallel;
  };

  SmallVector<unsigned, 8> Axes = membersOf(Own.Axes.begin()->second);
  auto InsideOut = to_vector(reverse(seq<unsigned>(Axes.size())));
  if (!Axes.empty() && !Own.Blocks) {
    auto *Fastest = max_element(InsideOut, [&](unsigned A, unsigned B) {
      return coalescedAlong(P, Task, Own, A) < coalescedAlong(P, Task, Own, B);
    });
    std::rotate(InsideOut.begin(), Fastest, Fastest + 1);
  }
  for (unsigned Place : InsideOut)
    Wrap(P.S.Loops[First.Loops[Axes[Place]]].Name, /*IsParallel=*/true,
         [&](unsigned Number, const Set &Domain) {
           return dimensionOn(Domain, membersOf(Own.Axes.at(Number))[Place]);
         });
  if (Own.Skew)
    Wrap("wavefront", /*IsParallel=*/false, [&](unsigned, const Set &Domain) {
      return dimensionOn(Domain, Own.Depth) * Own.Skew +
             dimensionOn(Domain, Own.Depth + 1);
    });
  return Node;
}

} // namespace polly::gpu
