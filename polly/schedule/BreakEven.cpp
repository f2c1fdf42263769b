#include "polly/schedule/BreakEven.h"

#include "polly/machine/Calibration.h"
#include "polly/model/IslExpr.h"
#include "polly/schedule/Sketch.h"
#include "llvm/ADT/STLExtras.h"
#include <set>

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// A smaller gain is within the error of the estimates.
constexpr double LeastGain = 1.15;
/// How much larger than their guess the other extents may be.
constexpr double Larger = 16;
constexpr unsigned MaxExtents = 8;
constexpr int64_t Ladder[] = {1,  2,  3,  5,   7,   11,  15,  23, 31,
                              47, 63, 95, 127, 191, 255, 383, 511};

namespace {

/// Loops whose numbers of iterations differ by at most a constant.
struct Extent {
  Expr Count;
  /// Each with its guess.
  std::map<unsigned, double> Loops;
};

using ExtentSet = unsigned;

class BreakEven {
public:
  BreakEven(const Planning &P, const Problem &Task, const Estimate &Original,
            const Estimate &Fast, double MostGrowth)
      : P(P), Task(Task), Original(Original), Fast(Fast),
        MostGrowth(MostGrowth) {}

  Expr run() {
    findExtents();
    ExtentSet All = (1U << Extents.size()) - 1;
    Expr Pays = 1;
    // A set comes after its subsets.
    std::vector<int64_t> Losing(All + 1);
    for (ExtentSet Thin = 1; Thin <= All; ++Thin) {
      Expr Longest;
      for (unsigned Number : membersOf(Thin)) {
        Losing[Thin] = std::max(Losing[Thin], Losing[Thin & ~(1U << Number)]);
        Longest = Longest.is(0) ? Extents[Number].Count
                                : maximum(Longest, Extents[Number].Count);
      }
      if (popcount(Thin) > 2 && Thin != All)
        continue;
      const int64_t *First = upper_bound(Ladder, Losing[Thin]);
      if (First == std::end(Ladder) || !loses(Thin, *First))
        continue;
      Losing[Thin] =
          std::partition_point(First + 1, std::end(Ladder), [&](int64_t Size) {
            return loses(Thin, Size);
          })[-1];
      Pays =
          Pays && (dependsOnArea(Thin, Losing[Thin])
                       ? atLeast(areaOf(Thin), Losing[Thin] * Losing[Thin] + 1)
                       : atLeast(Longest, Losing[Thin] + 1));
    }
    return Pays;
  }

private:
  /// The most iterations for one value of the outer counters. In a band, that
  /// is far less than the range of \p D.
  Expr longestRun(const Set &Domain, unsigned D) const {
    Set Outer =
        take(isl_set_remove_divs, take(isl_set_project_out, Domain, isl_dim_set,
                                       D + 1, dimensionCount(Domain) - D - 1));
    Set Distances = take(
        isl_map_deltas,
        withinIteration(take(isl_map_from_domain_and_range, Outer, Outer), D));
    return rangeOf(dimensionOn(Distances, D), Distances, P.S.Context).Max + 1;
  }

  void findExtents() {
    std::set<unsigned> Seen;
    for (const PieceProfile &Piece : Task.Profiles) {
      const Set &Domain = Piece.statement().Domain;
      for (auto [D, Loop] : enumerate(Piece.statement().Loops)) {
        if (Piece.Trips[D] == 1 || !Seen.insert(Loop).second)
          continue;
        Expr Count =
            Piece.Coupled[D] & (only(D) - 1)
                ? longestRun(Domain, D)
                : rangeOf(dimensionOn(Domain, D), Domain, P.S.Context).count();
        if (Count.isConstant())
          continue;
        auto Same = find_if(Extents, [&](const Extent &Known) {
          return (Known.Count - Count).isConstant();
        });
        if (Same != Extents.end())
          Same->Loops[Loop] = Piece.Trips[D];
        else if (Extents.size() < MaxExtents)
          Extents.push_back({Count, {{Loop, Piece.Trips[D]}}});
      }
    }
  }

  /// The guard sorts the rows of all tables, to see that none overlap.
  double guardCycles(const Sizes &Given) const {
    std::map<unsigned, double> Rows;
    for (const PieceProfile &Piece : Task.Profiles)
      for (const Access &A : Piece.statement().Accesses)
        if (P.S.Arrays[A.Array].K == Array::Kind::Rows)
          for (auto [D, Trips] : enumerate(tripsAt(Piece, Given)))
            if (dimensionsOf(A.Subscripts[0]) & only(D))
              Rows[A.Array] = std::max(Rows[A.Array], Trips);
    double Cycles = GuardCycles;
    for (auto [Array, Count] : Rows)
      Cycles += Count * RowCheckCycles;
    return Cycles;
  }

  /// Whether a pair that loses as a square also loses as a long strip, as where
  /// only the cache decides.
  bool dependsOnArea(ExtentSet Thin, int64_t Size) const {
    constexpr double Stretch = 8;
    return popcount(Thin) == 2 && static_cast<double>(Size) >= 2 * Stretch &&
           loses(Thin, Size, Stretch) && loses(Thin, Size, 1 / Stretch);
  }

  Expr areaOf(ExtentSet Thin) const {
    Expr Area = 1;
    for (unsigned Number : membersOf(Thin))
      Area = Area * minimum(Extents[Number].Count, WorkCap);
    return Area;
  }

  /// The first of \p Thin is \p Stretch times \p Size, and the others are
  /// shorter by as much.
  bool loses(ExtentSet Thin, int64_t Size, double Stretch = 1) const {
    for (double Growth : std::set{1.0, MostGrowth}) {
      Sizes Given;
      for (auto [Number, Own] : enumerate(Extents)) {
        bool IsFirst = Number == static_cast<size_t>(countr_zero(Thin));
        double Short =
            static_cast<double>(Size) * (IsFirst ? Stretch : 1 / Stretch);
        for (auto [Loop, Guess] : Own.Loops) {
          double Trips = Thin >> Number & 1 ? Short : Guess * Growth;
          Given[Loop] = {Trips, Trips / Guess};
        }
      }
      if (Original(Given) >= LeastGain * (Fast(Given) + guardCycles(Given)))
        return false;
    }
    return true;
  }

  const Planning &P;
  const Problem &Task;
  const Estimate &Original, &Fast;
  double MostGrowth;
  std::vector<Extent> Extents;
};

} // namespace

Expr breaksEven(const Planning &P, const Problem &Task,
                const ScheduleNode &Root, const Estimate &Original,
                const Estimate &Fast) {
  // Other plans may gain only beyond the cache. A kernel must gain within it.
  double Growth = Larger;
  forEachLeaf(Root, [&](const ScheduleNode &Leaf) {
    Growth = Leaf.Blocks ? 1 : Growth;
  });
  return BreakEven(P, Task, Original, Fast, Growth).run();
}

} // namespace polly
