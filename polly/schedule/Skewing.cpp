#include "polly/schedule/Skewing.h"

#include "polly/machine/Calibration.h"
#include "polly/schedule/Band.h"
#include "polly/schedule/Search.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>

using namespace llvm;
using namespace polly::isl;

namespace polly {

static bool changesWithTime(unsigned Array, const Problem &Task) {
  return any_of(Task.Dependences, [&](const Dependence &D) {
    return D.Array == Array && D.Level == Task.Depth;
  });
}

/// The first loop over space. A short one right inside the time loop, as over
/// the colours of a red-black sweep, is part of time.
static unsigned firstInSpace(const PieceProfile &Profile, const Problem &Task) {
  unsigned Next = Task.Depth + 1;
  return Next + (Profile.Trips.size() > Next + 2 &&
                 Profile.Trips[Next] <= MostColours &&
                 any_of(Task.Dependences, [&](const Dependence &D) {
                   return D.Level == Next && D.Signs.size() > Next;
                 }));
}

/// Whether all accesses of the statement to written arrays are at fixed offsets
/// along the same loops, none of which is the time loop.
static bool isStencil(const PieceProfile &Profile, const Problem &Task) {
  unsigned Depth = Profile.Trips.size();
  for (const AccessProfile &A : Profile.Interior->Accesses) {
    if (!changesWithTime(A.Array, Task) || A.Bytes == 0)
      continue;
    if (A.Strides[Task.Depth] != 0)
      return false;
    for (unsigned D = firstInSpace(Profile, Task) + 1; D < Depth; ++D)
      if (std::fabs(A.Strides[D]) > std::fabs(A.Strides[D - 1]) &&
          A.Strides[D - 1] != 0)
        return false;
  }
  return true;
}

/// Whether the statement reads, from an array that changes with time, another
/// place than it writes.
static bool readsNeighbours(const PieceProfile &Profile, const Problem &Task) {
  const Statement &Stmt = *Profile.Interior->Source;
  auto Store =
      find_if(Stmt.Accesses, [](const Access &A) { return A.IsWrite; });
  return Store != Stmt.Accesses.end() &&
         any_of(Stmt.Accesses, [&](const Access &A) {
           return !A.IsWrite && changesWithTime(A.Array, Task) &&
                  !std::equal(A.Subscripts.rbegin(), A.Subscripts.rend(),
                              Store->Subscripts.rbegin(),
                              Store->Subscripts.rend(), plainlyEqual);
         });
}

/// Whether a loop inside the time loop has a recurrence, which bounds the speed
/// more than memory does.
static bool sweepsInPlace(const Problem &Task) {
  return any_of(Task.Dependences, [&](const Dependence &D) {
    return D.IsFlow && D.Level > Task.Depth && D.Level + 1 == D.Signs.size() &&
           Task.Profiles[D.Target].Trips[D.Level] > 32;
  });
}

/// The extents of a tile, outermost first. A line or a flat tile fits the first
/// cache. A deeper one fills half of the second, since its rows would be too
/// short for the prefetcher and the vectors.
static SmallVector<unsigned, 4>
spaceTile(unsigned Dimensions, double BytesPerPoint, const Target &Machine) {
  constexpr unsigned FlatRows = 8, Grain = 32, Row = 256;
  double InFirst = static_cast<double>(Machine.Level1Bytes) / BytesPerPoint;
  if (Dimensions == 1)
    return {bit_floor(static_cast<unsigned>(std::max(16.0, InFirst / 2)))};
  if (Dimensions == 2)
    return {FlatRows,
            std::max(Row / 2, static_cast<unsigned>(InFirst / FlatRows) /
                                  Grain * Grain)};
  double Rows =
      static_cast<double>(Machine.Level2Bytes) / 2 / BytesPerPoint / Row;
  SmallVector<unsigned, 4> Sizes(
      Dimensions - 1, static_cast<unsigned>(std::max(
                          4.0, std::pow(Rows, 1.0 / (Dimensions - 1)))));
  Sizes.push_back(Row);
  return Sizes;
}

static PwAff tileNumber(const PwAff &Position, unsigned Size) {
  return take(isl_pw_aff_floor,
              take(isl_pw_aff_div, Position,
                   constantOn(take(isl_pw_aff_domain, Position), Size)));
}

/// The guess for unknown sizes may fit the cache, where tiles change nothing.
/// They are there for sizes that do not.
static double gainBeyondCache(Planning &P, Problem Tiled, double Footprint) {
  double Growth = 2 * static_cast<double>(P.Machine.Level2Bytes) / Footprint;
  for (PieceProfile &Profile : Tiled.Profiles)
    if (Profile.Trips.size() > Tiled.Depth + 1)
      Profile.Trips.back() *= Growth;
  double Inside = originalCycles(P, Tiled);
  Tiled.StepsInCache = 1;
  return originalCycles(P, Tiled) / Inside;
}

std::optional<Proposal> tileTime(Planning &P, const Problem &Task) {
  constexpr unsigned MaxPieces = 12, TimeSteps = 32;
  const PieceProfile &Main =
      *max_element(Task.Profiles, [](const auto &A, const auto &B) {
        return A.Trips.size() < B.Trips.size();
      });
  unsigned Time = Task.Depth;
  if (Task.StripDepth > 0 || Task.Pieces.size() > MaxPieces ||
      Main.Trips.size() < Time + 2 || Main.Trips[Time] < 4 ||
      sweepsInPlace(Task) ||
      !all_of(
          Task.Profiles,
          [&](const PieceProfile &Profile) {
            return commonDepth(Profile.statement(), Main.statement()) > Time &&
                   isStencil(Profile, Task);
          }))
    return std::nullopt;

  std::map<std::pair<unsigned, uint64_t>, double> Bytes;
  double Points = 0;
  bool HasNeighbours = false;
  for (const PieceProfile &Profile : Task.Profiles) {
    for (const AccessProfile &A : Profile.Interior->Accesses) {
      double Touched = A.Bytes;
      for (unsigned D = firstInSpace(Profile, Task); D < A.Strides.size(); ++D)
        Touched *= A.Strides[D] != 0 ? Profile.Trips[D] : 1;
      // The fields of a work array will not fill a grid each.
      double &Most =
          Bytes[{A.Array, P.S.Arrays[A.Array].Loops.empty() ? A.Plane : 0}];
      Most = std::max(Most, Touched);
      Points = std::max(Points, A.IsWrite ? Touched / A.Bytes : 0);
    }
    HasNeighbours |= readsNeighbours(Profile, Task);
  }
  double Footprint = 0;
  for (auto [Array, Touched] : Bytes)
    Footprint += Touched;
  bool IsLarge = Footprint > static_cast<double>(P.Machine.Level2Bytes) ||
                 Main.Bounded >> firstInSpace(Main, Task) == 0 ||
                 P.Opts.ProcessUnprofitable;
  Band Rows = IsLarge && HasNeighbours && Points > 1
                  ? findPermutableBand(P, Task)
                  : Band();
  unsigned MainStatement = Task.Pieces[&Main - Task.Profiles.data()].Statement;
  DimensionSet Space = ~(only(firstInSpace(Main, Task)) - 1);
  if (Rows.empty() || (dimensionsOf(Rows[0][MainStatement]) &
                       (Space | only(Time))) != only(Time))
    return std::nullopt;
  Rows.erase(std::remove_if(Rows.begin() + 1, Rows.end(),
                            [&](const auto &Row) {
                              return !(dimensionsOf(Row.at(MainStatement)) &
                                       Space);
                            }),
             Rows.end());
  if (Rows.size() < 2)
    return std::nullopt;
  sort(Rows, [&](const auto &A, const auto &B) {
    return dimensionsOf(A.at(MainStatement)) <
           dimensionsOf(B.at(MainStatement));
  });

  // Rows that cannot be cut stay whole, and a tile has a few of them.
  constexpr unsigned WholeRows = 6;
  bool CutsRows =
      dimensionsOf(Rows.back()[MainStatement]) & only(Main.Trips.size() - 1);
  SmallVector<unsigned, 4> Sizes(Rows.size() - 1, WholeRows);
  if (CutsRows)
    Sizes = spaceTile(Rows.size() - 1, Footprint / Points, P.Machine);
  Sizes.insert(Sizes.begin(), TimeSteps);
  unsigned FirstVariable = P.NextVariable;
  P.NextVariable += Rows.size();
  Problem Inner = Task;
  ++Inner.StripDepth;
  Inner.StepsInCache = std::min<double>(TimeSteps, Main.Trips[Time]);
  Inner.IsShared = true;
  Proposal Tiled = search(P, Inner);
  if (Footprint < static_cast<double>(P.Machine.Level2Bytes))
    Tiled.Cycles =
        originalCycles(P, Task) / gainBeyondCache(P, Inner, Footprint);
  if (P.hasThreads() && !Task.IsShared)
    Tiled.Cycles /= LeastTeamGain;
  // The tiles on a diagonal of these two loops are independent.
  unsigned Diagonal = !P.Opts.Parallel ? NoIndex : Rows.size() > 2 ? 1 : 0;
  for (unsigned Member = Rows.size(); Member-- > 0;) {
    unsigned Dimension =
        Log2_32(dimensionsOf(Rows[Member][MainStatement]) | only(Time));
    std::string Name = P.S.Loops[Main.statement().Loops[Dimension]].Name +
                       (Member ? " skewed" : "");
    std::map<unsigned, PwAff> Position = Rows[Member];
    unsigned Size = P.tileSize(Member, Sizes[Member]);
    if (Diagonal != NoIndex && (Member == Diagonal || Member == Diagonal + 1)) {
      for (auto &[Statement, Own] : Position) {
        Own = tileNumber(Own, Size);
        if (Member == Diagonal)
          Own = Own + tileNumber(Rows[Member + 1][Statement],
                                 P.tileSize(Member + 1, Sizes[Member + 1]));
      }
      Tiled.Root = ScheduleNode::loop(
          Member == Diagonal ? "diagonal of tiles" : "tile of " + Name,
          FirstVariable + Member, Position, 1, std::move(Tiled.Root));
    } else if (Size > 1) {
      Tiled.Root = ScheduleNode::loop(Name, FirstVariable + Member, Position,
                                      Size, std::move(Tiled.Root));
    }
  }
  return Tiled;
}

std::optional<Proposal> skewIntoWavefront(Planning &P, const Problem &Task) {
  Band Rows = findPermutableBand(P, Task);
  // Without shifts, the statements of one point keep their order.
  auto IsUniform = [](const std::map<unsigned, PwAff> &Row) {
    return all_of(Row, [&](const auto &Entry) {
      return keep(isl_pw_aff_is_equal, Entry.second, Row.begin()->second) ==
             isl_bool_true;
    });
  };
  if (Rows.size() != 2 || !all_of(Rows, IsUniform))
    return std::nullopt;
  if (dimensionsOf(Rows[0].begin()->second) != only(Task.Depth))
    std::swap(Rows[0], Rows[1]);
  std::vector<ScheduleNode> Body;
  std::map<unsigned, PwAff> Diagonal;
  for (const Piece &Part : Task.Pieces) {
    Body.push_back(ScheduleNode::instance(Part.Statement, Part.Instances));
    Diagonal[Part.Statement] =
        Rows[0][Part.Statement] + Rows[1][Part.Statement];
  }
  const std::string &Name =
      P.S.Loops[Task.Profiles[0].statement().Loops[Task.Depth]].Name;
  unsigned First = P.NextVariable;
  P.NextVariable += 3;
  ScheduleNode Node = ScheduleNode::loop(
      Name, First + 2, Rows[0], 1, ScheduleNode::sequence(std::move(Body)));
  Node = ScheduleNode::loop("wavefront", First + 1, std::move(Diagonal), 1,
                            std::move(Node));
  return Proposal{
      ScheduleNode::loop(Name, First, Rows[0], WavefrontRows, std::move(Node)),
      0};
}

} // namespace polly
