#include "polly/cost/Traffic.h"

#include "polly/machine/Calibration.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>
#include <numeric>

using namespace llvm;

namespace polly {
namespace {

using Stream = BlockAccesses::Stream;

/// A range of addresses, of which Bytes are touched, in Runs pieces.
struct Stretch {
  double Start, Length, Bytes, Runs = 1;

  void unite(const Stretch &Later, double Line) {
    double Gap = Later.Start - (Start + Length);
    double Whole = std::max(Length, Later.Start + Later.Length - Start);
    if (Gap >= Line || (Runs > 1 && Gap > 0)) {
      Bytes += Later.Bytes;
      Runs += Later.Runs;
    } else {
      Bytes *= Whole / Length;
      Runs *= Runs > 1 ? Whole / Length : 1;
    }
    Length = Whole;
  }

  void repeat(double Stride, double Times, double Line) {
    double Whole = Length + Stride * (Times - 1);
    bool Overlaps = Stride < Length + (Runs > 1 ? 0 : Line);
    double Growth = Overlaps ? Whole / Length : Times;
    Bytes *= Growth;
    Runs *= Overlaps && Runs == 1 ? 1 : Growth;
    Length = Whole;
  }
};

struct Footprint {
  double Lines = 0;
  /// The bytes of a cache that they take. Narrow columns crowd a few sets, and
  /// miss in the TLB.
  double Room = 0;
  /// How many follow each other in time, as the prefetcher sees them.
  double LinesPerRun = 1;
};

/// Of the loops from \p First on.
Footprint footprintOf(const Stream &S, ArrayRef<double> Trips, unsigned First,
                      double MostStreams, double Line) {
  auto Element = static_cast<double>(S.Group->ElementBytes);
  // Innermost first.
  SmallVector<std::pair<double, double>, 10> Steps{
      {S.LaneStride, S.Group->Lanes}};
  for (size_t Level = Trips.size(); Level-- > First;)
    Steps.emplace_back(S.Strides[Level], Trips[Level]);
  erase_if(Steps,
           [](auto Step) { return Step.first == 0 || Step.second <= 1; });

  SmallVector<Stretch, 8> Parts;
  for (double Offset : S.Offsets)
    Parts.push_back({Offset, Element, Element});
  auto Merge = [&](double Within) {
    Stretch *Last = Parts.begin();
    for (const Stretch &Next : drop_begin(Parts)) {
      if (Next.Start - Last->Start < std::max(Within, Last->Length + Line))
        Last->unite(Next, Line);
      else
        *++Last = Next;
    }
    Parts.erase(Last + 1, Parts.end());
  };
  Merge(0);

  double Run = Parts[0].Length, Streams = static_cast<double>(Parts.size());
  for (auto [Stride, Times] : Steps) {
    if (Stride > static_cast<double>(Parts.size()) * Run + Line)
      Streams *= Times;
    else if (Streams <= MostStreams || S.Group->IsPrefetched)
      Run += Stride * (Times - 1);
  }

  sort(Steps);
  double Crowding = 1;
  for (auto [Stride, Times] : Steps) {
    Merge(Stride);
    if (Parts[0].Runs == 1 && Stride >= Parts[0].Length + Line &&
        Times > CacheWays) {
      double Alignment =
          std::gcd(static_cast<int64_t>(std::fmod(Stride, PageBytes)),
                   static_cast<int64_t>(PageBytes));
      Crowding = std::max(1.0, Alignment / std::max(Parts[0].Length, Line));
    }
    for (Stretch &Part : Parts)
      Part.repeat(Stride, Times, Line);
  }
  Merge(HUGE_VAL);
  double Lines = (Parts[0].Bytes + Parts[0].Runs * (Line - Element)) / Line;
  return {Lines, Lines * Line * Crowding, std::max(Run / Line, 1.0)};
}

struct CacheLevel {
  double Bytes;
  /// What a miss adds: for each line, and for each run of them.
  double LineCycles, RunCycles;
};

} // namespace

std::vector<double> memoryCycles(ArrayRef<BlockAccesses> Blocks,
                                 const Target &Machine) {
  const Family &Core = Machine.Core;
  // By loop and buffer. Blocks that touch one buffer mostly share its lines.
  using Shares = SmallDenseMap<std::pair<unsigned, unsigned>, double, 16>;
  auto BufferOf = [](const Stream &S) { return numberOf(S.Group->Buffer); };
  auto LoopAt = [](const BlockAccesses &Block, unsigned Depth) {
    return Depth == 0 ? 0 : Block.Loops[Depth - 1];
  };
  // By block, then by depth and stream: for one iteration of that loop.
  std::vector<SmallVector<Footprint, 32>> Footprints(Blocks.size());
  Shares Largest;
  SmallDenseMap<unsigned, double, 16> Room;
  for (auto [Block, Own] : zip(Blocks, Footprints)) {
    for (unsigned Depth = 0; Depth <= Block.Loops.size(); ++Depth) {
      Shares Sums;
      for (const Stream &S : Block.Streams) {
        Own.push_back(footprintOf(S, Block.Trips, Depth, Core.PrefetchStreams,
                                  Machine.CacheLineBytes));
        double Sum = Sums[{0, BufferOf(S)}] += Own.back().Room;
        double &Most = Largest[{LoopAt(Block, Depth), BufferOf(S)}];
        Room[LoopAt(Block, Depth)] += std::max(Sum - Most, 0.0);
        Most = std::max(Most, Sum);
      }
    }
  }

  const CacheLevel Levels[] = {
      {static_cast<double>(Machine.Level1Bytes), Core.Level1MissCycles, 0},
      {static_cast<double>(Machine.Level2Bytes), Core.Level2MissCycles,
       Core.MissRunCycles},
      {1024 * Core.Level3Kilobytes, Core.Level3MissCycles, Core.MissRunCycles}};
  std::vector<double> Cycles(Blocks.size());
  for (const CacheLevel &Level : Levels) {
    // No cache stops serving at one size.
    for (double Capacity : {Level.Bytes, 2 * Level.Bytes}) {
      Shares Paid;
      for (auto [Block, Own, Total] : zip(Blocks, Footprints, Cycles)) {
        unsigned Depth = 0;
        while (Depth < Block.Loops.size() &&
               Room[LoopAt(Block, Depth)] > Capacity)
          ++Depth;
        if (Depth == 0)
          continue;
        double Entries = Block.Runs;
        for (double Trips : drop_begin(Block.Trips, Depth - 1))
          Entries /= Trips;
        Shares Sums;
        for (auto [Number, S] : enumerate(Block.Streams)) {
          const Footprint &F = Own[(Depth - 1) * Block.Streams.size() + Number];
          double Sum = Sums[{0, BufferOf(S)}] +=
              Entries * F.Lines *
              (Level.LineCycles * (S.Group->IsWritten ? WrittenLineCost : 1) +
               Level.RunCycles / F.LinesPerRun);
          double &Most = Paid[{LoopAt(Block, Depth), BufferOf(S)}];
          Total += std::max(Sum - Most, 0.0) / 2;
          Most = std::max(Most, Sum);
        }
      }
    }
  }
  return Cycles;
}

} // namespace polly
