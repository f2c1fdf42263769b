#include "polly/schedule/MemoryWalk.h"

#include "polly/machine/Calibration.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace llvm;

namespace polly {
namespace {

struct Footprint {
  double Lines = 1, LinesPerRun = 1;
  /// Lines far apart crowd a few sets of the cache, and miss in the TLB.
  double Crowding = 1;
};

} // namespace

static Footprint footprintOf(const AccessProfile &A,
                             ArrayRef<MemoryWalk::Sweep> Sweeps, double Line,
                             double MostStreams) {
  SmallVector<std::pair<double, double>, 12> Steps;
  double Run = A.Bytes, Streams = 1;
  for (const MemoryWalk::Sweep &W : reverse(Sweeps)) {
    double Stride = std::fabs(A.Strides[W.Dimension]) * W.Scale;
    if (Stride == 0)
      continue;
    Steps.emplace_back(Stride, W.Trips);
    if (Stride >= Run + Line)
      Streams *= W.Trips;
    else if (Streams <= MostStreams)
      Run += Stride * (W.Trips - 1);
  }
  sort(Steps);
  double Extent = A.Bytes, Count = 1;
  for (auto [Stride, Trips] : Steps) {
    if (Stride < Extent + Line && Count == 1)
      Extent += Stride * (Trips - 1);
    else
      Count *= Trips;
  }
  return {Count * std::max(Extent / Line, 1.0), std::max(Run / Line, 1.0),
          Extent <= 2 * Line && Count > 64 ? 4.0 : 1.0};
}

bool isTransposed(const AccessProfile &A, const Level &Vector, unsigned Inner) {
  return !A.IsIndirect &&
         std::fabs(A.Strides[Vector.Dimension]) > WidestInterleave * A.Bytes &&
         std::fabs(A.Strides[Inner]) == A.Bytes;
}

MemoryWalk::MemoryWalk(const Scop &S,
                       const std::map<unsigned, Destination> &Destinations,
                       const Body &B)
    : Trips(B.Pieces.front()->Trips), S(S), Destinations(Destinations), B(B) {
  for (const PieceProfile *P : B.Pieces)
    for (auto [Own, Other] : zip(Trips, P->Trips))
      Own = std::max(Own, Other);
  Points = Trips;
  SmallVector<Sweep, 2> Together;
  for (const Level &L : B.Levels) {
    double &Left = Points[L.Dimension];
    double Step = std::min<double>(L.TileSize ? L.TileSize : L.width(), Left);
    Sweeps.push_back({L.Dimension, Left / Step, Step});
    if (L.TileSize)
      Left = Step;
    else if (L.width() > 1)
      Together.push_back({L.Dimension, Step, 1});
  }
  Sweeps.append(Together);
}

MemoryWalk::Stream MemoryWalk::streamOf(const AccessProfile &Access) const {
  Stream Laid{Access};
  const Array &A = S.Arrays[Access.Array];
  if (A.K != Array::Kind::Temporary && A.K != Array::Kind::Result)
    return Laid;
  // Outer loops that only select the element need no room for it.
  unsigned Shared =
      std::min<size_t>(B.SharedLevels[Access.Array], B.Levels.size());
  SmallVector<double, 8> Extents = Trips;
  for (const Level &L : ArrayRef(B.Levels).take_front(Shared)) {
    if (!is_contained(A.Loops, L.Loop))
      break;
    Extents[L.Dimension] = L.TileSize;
    if (!L.TileSize)
      Laid.Access.Strides[L.Dimension] = 0;
  }
  Laid.IsRegister =
      all_of(Laid.Access.Strides, [](double Stride) { return Stride == 0; });
  if (Laid.IsRegister || Destinations.count(Access.Array) || A.Loops.empty())
    return Laid.IsRegister ? Laid : Stream{Access};
  double Dense = Access.Bytes;
  DimensionSet Done = 0;
  for (const Sweep &W : reverse(Sweeps)) {
    double &Stride = Laid.Access.Strides[W.Dimension];
    bool IsLane = Extents[W.Dimension] == 0;
    if ((Done & only(W.Dimension)) ||
        (Stride == 0 && (!IsLane || W.Trips > 64 || W.Scale > 1)))
      continue;
    Done |= only(W.Dimension);
    Stride = IsLane ? 0 : Dense;
    Dense *= IsLane ? W.Trips : Extents[W.Dimension];
  }
  Laid.Allocated = Dense;
  // The copies of one group stay near, however many fields they have.
  if (none_of(B.Levels, [&](const Level &L) {
        return is_contained(A.Loops, L.Loop) && Extents[L.Dimension] != 0;
      }))
    Laid.Access.Plane = 0;
  return Laid;
}

double MemoryWalk::cycles(const Target &Machine, const Level &Vector,
                          const Level &Jam) const {
  SmallVector<Stream, 8> Streams;
  for (const PieceProfile *P : B.Pieces) {
    for (const AccessProfile &A : B.profileOf(*P, Vector.Lanes > 1).Accesses) {
      if (A.Bytes == 0)
        continue;
      Stream Laid = streamOf(A);
      // A plan must also win if the source's order suits the computed
      // addresses.
      if (A.IsIndirect && !A.Strides.empty() && A.Strides.back() != 0 &&
          !is_contained(A.Strides, A.Bytes))
        Laid.Access.Strides.back() = A.Bytes;
      auto *Same = find_if(Streams, [&](const Stream &Other) {
        return Other.Access.Array == A.Array &&
               Other.Access.Plane == Laid.Access.Plane &&
               Other.Access.Strides == Laid.Access.Strides;
      });
      if (Same != Streams.end())
        Same->Access.IsWrite |= A.IsWrite;
      else if (!Laid.IsRegister)
        Streams.push_back(Laid);
    }
  }
  double Line = Machine.CacheLineBytes, Cycles = 0;
  for (const Stream &Laid : Streams)
    Cycles += Laid.Access.IsWrite ? Laid.Allocated * FreshByteCycles : 0;
  auto Matrices = count_if(Streams, [](const Stream &Laid) {
    return count_if(Laid.Access.Strides,
                    [](double Stride) { return Stride != 0; }) > 1;
  });
  // Each jammed copy of a matrix's row is a stream of its own, as is each
  // lane.
  auto Multiplied = count_if(Streams, [&](const Stream &Laid) {
    const auto &Strides = Laid.Access.Strides;
    auto Multiplies = [&](const Level &L) {
      return L.width() > 1 && std::fabs(Strides[L.Dimension]) > Line &&
             L.Dimension != B.Levels.back().Dimension;
    };
    return (Multiplies(Jam) || Multiplies(Vector)) &&
           Strides[B.Levels.back().Dimension] != 0;
  });
  double MostStreams =
      std::max(1.0, Machine.Core.PrefetchStreams /
                        std::max(Matrices > 1 ? 2.0 : 1.0,
                                 static_cast<double>(Multiplied)));
  // Rows that are transposed are also prefetched.
  if (!B.IsOriginal && Vector.Lanes > 1 && Jam.Copies == 1 &&
      Vector.Dimension != B.Levels.back().Dimension)
    MostStreams = std::max<double>(
        MostStreams, any_of(Streams,
                            [&](const Stream &Laid) {
                              return isTransposed(Laid.Access, Vector,
                                                  B.Levels.back().Dimension);
                            })
                         ? Vector.width()
                         : 0);
  // A cache serves the reuse across the iterations of a loop if it holds what
  // one iteration touches.
  unsigned First = Sweeps.size();
  for (bool IsLevel1 : {true, false}) {
    double Capacity =
        CacheUse * static_cast<double>(IsLevel1 ? Machine.Level1Bytes
                                                : Machine.Level2Bytes);
    for (; First > 0; --First) {
      double Bytes = 0;
      for (const Stream &Laid : Streams) {
        Footprint F = footprintOf(
            Laid.Access, ArrayRef(Sweeps).drop_front(First), Line, MostStreams);
        Bytes += F.Lines * F.Crowding * Line;
      }
      if (Bytes > Capacity)
        break;
    }
    double Repeats = 1;
    for (const Sweep &W : ArrayRef(Sweeps).take_front(First))
      Repeats *= W.Trips;
    for (const Stream &Laid : Streams) {
      Footprint F = footprintOf(Laid.Access, ArrayRef(Sweeps).drop_front(First),
                                Line, MostStreams);
      double PerLine = IsLevel1
                           ? Machine.Core.Level2LineCycles
                           : (Machine.Core.MemoryLineCycles +
                              Machine.Core.MemoryRunCycles / F.LinesPerRun) /
                                 B.StepsInCache;
      Cycles += Repeats * F.Lines * PerLine *
                (Laid.Access.IsWrite ? WrittenLineCost : 1);
    }
  }
  return Cycles;
}

} // namespace polly
