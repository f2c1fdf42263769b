//===- Calibration.h - What all families have in common ---------*- C++ -*-===//

#ifndef POLLY_MACHINE_CALIBRATION_H
#define POLLY_MACHINE_CALIBRATION_H

namespace polly {

// The cost model's constants were fitted to timings of the kernels on Zen 5.
// docs/performance.md has the method and the error.

/// Every family multiplies on two ports. Of a mix, the other vector ports take
/// this share.
constexpr double MultiplyPorts = 2, SparePortUse = 0.1;
/// The share of the issue width that compiled loops put to use.
constexpr double IssueUse = 0.75;
/// Computing overlaps with waiting for memory or the divider, but for this
/// share of the shorter.
constexpr double WaitingShows = 0.5;
/// Short chains overlap as if the reorder buffer were this many times as large.
constexpr double ChainWindows = 1.8;

/// An addition, and a comparison that is fused with its branch half of the
/// time.
constexpr double LoopInstructions = 1.5;
/// For the first address of a stream.
constexpr double AddressInstructions = 4;
/// What a loop needs beside its sums: one for each side of a product.
constexpr double OperandRegisters = 2;
/// To compute an address, and to branch on whether it lies in a range.
constexpr double HazardInstructions = 3;
/// To add the lanes of a vector of narrow sums.
constexpr double LaneSumInstructions = 4;
/// To convert a number to an integer, within its limits.
constexpr double SaturationInstructions = 5;

// Cycles.
constexpr double IntegerMultiplyLatency = 3, IntegerDivideLatency = 20;
/// Between two divisions of integers.
constexpr double IntegerDivideCycles = 8;
/// From the argument of a function such as exp to its result.
constexpr double CallLatency = 40;
/// From a store to a load of the same element.
constexpr double ForwardingLatency = 7;
/// What a load loses, on average over the usual pitches of rows, by following a
/// store to another row. It waits if both have the same place in their pages.
constexpr double CollisionCycles = 0.5;
/// What shows of adding up a vector after its loop.
constexpr double LaneSumCycles = 2;
/// Of the call of a fast version, and of each check of its guard.
constexpr double GuardCycles = 60, CheckCycles = 2;
/// For each element that the guard scans, and for each row and each round of
/// its sort.
constexpr double ScanCycles = 0.5, SortCycles = 10;
/// For each trip that the guard counts ahead.
constexpr double CountingCycles = 3;
/// To take and return a block of scratch memory, and to call an outlined
/// function.
constexpr double ScratchCycles = 60, OutlineCycles = 15;

/// Of a division of floats against one of doubles, and of a store under a mask
/// against a plain one.
constexpr double NarrowDivideShare = 0.6, MaskedStoreCost = 2;
/// A line that is written costs this many that are read.
constexpr double WrittenLineCost = 1.5;
/// Lines that lie a multiple of a page apart compete for one set of these ways.
constexpr double PageBytes = 4096, CacheWays = 8;

// These are assumptions, since they depend on the machine's load or the data.

/// To start a team of threads, and what the team gains.
constexpr double TeamStartCycles = 4000, LeastTeamGain = 1.8;
/// The trips of a loop whose end depends on data, and those of the longest and
/// the shortest of a few such loops against the mean.
constexpr double OwnLoopTrips = 32, LongestLane = 1.4, ShortestLane = 0.7;
/// For each branch on data, of which one in ten goes the other way; and for one
/// between two pieces of work, of which one in three does.
constexpr double MispredictionCycles = 1.6, ForkMispredictionCycles = 5.3;
/// Of the iterations, those that run a division under a branch on data, if
/// trials can correct that. Otherwise it is none.
constexpr double TakenShare = 0.75;
/// From a comparison to the value of a load that it masks.
constexpr double MaskLatency = 20;
/// Of the vectors of a running maximum, the share that changes it.
constexpr double RareShare = 0.1;

// The search ranks its sketches with these estimates. None decides whether a
// plan runs.

/// The share that compiled loops put to use: of the ports that do not multiply,
/// of the reorder buffer, of a cache, and of the vector registers.
constexpr double OtherPortUse = 0.25, WindowUse = 0.625, CacheUse = 0.75,
                 RegisterUse = 0.75;
/// Computing and waiting overlap, but for this share of the shorter one.
constexpr double ShorterPartShows = 0.3;
/// The same for issuing and a recurrence, so that fewer instructions win a tie.
constexpr double IssueShows = 0.1;
/// What a team gains if it waits for memory, as loops that are worth fusing do.
/// That is what a second core of Ice Lake adds to a sweep of 200 MB.
constexpr double StreamingTeamGain = 1.4;
/// To test a lane, branch on it and merge its value.
constexpr double GuardedLaneInstructions = 4;
/// The narrowest vectors in which LLVM finishes a loop.
constexpr double EpilogueLanes = 4;
/// To start a loop that LLVM vectorized, which tests its length and for
/// overlap.
constexpr double VectorStartCycles = 10;
/// Three additions across the lanes of a vector.
constexpr double HorizontalSumCycles = 12;
/// The first touch of memory from malloc.
constexpr double FreshByteCycles = 0.3;
/// Of a kernel: for each sum, and for each call.
constexpr double OutputCycles = 1, KernelCallCycles = 400;
/// For a sum whose neighbours in the tile are not beside it in memory.
constexpr double StridedOutputCycles = 6;

// Limits and sizes.

/// The operations that the copies of a region's statements may have in all, and
/// that a kernel's tile may. LLVM's later passes take their time from these.
constexpr unsigned RegionOperations = 2000, MostTileOperations = 160;
/// A loop of up to this many iterations in a time loop may be over colours.
constexpr double MostColours = 4;
/// A kernel has about a thousand instructions.
constexpr unsigned MostKernels = 12;

/// The iterations of a strip of a factorization, of a strip inside that, and of
/// a strip of a solver for one vector.
constexpr unsigned ProductStrip = 96, InnerProductStrip = 12, VectorStrip = 256;

} // namespace polly

#endif
