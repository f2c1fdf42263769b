//===- Calibration.h - What all families have in common ---------*- C++ -*-===//
//
// These are estimates, not measurements. They were chosen so that the kernels
// of docs/performance.md get good plans. docs/architecture.md says how to check
// one.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_MACHINE_CALIBRATION_H
#define POLLY_MACHINE_CALIBRATION_H

namespace polly {

/// Every family multiplies on two ports. The others take only part of a mix.
constexpr double MultiplyPorts = 2, OtherPortUse = 0.25;
// The share that compiled loops put to use: of the reorder buffer, of the issue
// width, of a cache, and of the vector registers.
constexpr double WindowUse = 0.625, IssueUse = 0.75, CacheUse = 0.75,
                 RegisterUse = 0.75;
/// Computing and waiting overlap, but for this share of the shorter one.
constexpr double ShorterPartShows = 0.3;
/// The same for issuing and a recurrence, so that fewer instructions win a tie.
constexpr double IssueShows = 0.1;
/// An addition, and a comparison that is fused with its branch half of the
/// time.
constexpr double LoopInstructions = 1.5;

/// To test a lane, branch on it and merge its value.
constexpr double GuardedLaneInstructions = 4;
/// To add the lanes of a vector of narrow sums.
constexpr double LaneSumInstructions = 4;
/// To convert a number to an integer, within its limits.
constexpr double SaturationInstructions = 5;
/// The narrowest vectors in which LLVM finishes a loop.
constexpr double EpilogueLanes = 4;

// Cycles.
constexpr double IntegerMultiplyLatency = 3, IntegerDivideLatency = 20;
/// Of a function such as exp: the latency, and the time between two calls.
constexpr double CallLatency = 40, CallCycles = 25;
/// To start a loop that LLVM vectorized, which tests its length and for
/// overlap.
constexpr double VectorStartCycles = 10;
/// Three additions across the lanes of a vector.
constexpr double HorizontalSumCycles = 12;

/// A line that is written costs this many that are read.
constexpr double WrittenLineCost = 1.5;
/// The first touch of memory from malloc.
constexpr double FreshByteCycles = 0.3;

/// Of a kernel: for each sum, and for each call.
constexpr double OutputCycles = 1, KernelCallCycles = 400;

/// For a sum whose neighbours in the tile are not beside it in memory.
constexpr double StridedOutputCycles = 6;
/// Of the guard and the call, and of each row of a table that it sorts.
constexpr double GuardCycles = 50, RowCheckCycles = 100;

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
