//===- Families.h - A table of processor families ---------------*- C++ -*-===//

#ifndef POLLY_MACHINE_FAMILIES_H
#define POLLY_MACHINE_FAMILIES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <cstdint>

namespace polly {

/// One core of a family.
struct Family {
  /// 0 leaves it to LLVM, which reports 256 for all of x86.
  int64_t Level2Kilobytes;
  /// The instructions that can start in a cycle, on the widest vectors in use.
  double LoadPorts, StorePorts, VectorPorts, IssueWidth;
  /// The entries of the reorder buffer.
  double Window;
  /// In cycles, of doubles: the latencies, and the time between two divisions
  /// of vectors.
  double MultiplyAddLatency, DivideLatency, DivideInterval;
  /// How many runs of lines the hardware prefetcher follows at once.
  double PrefetchStreams;
  /// What a lane of a gather costs in scalar loads.
  double GatherCost = 1;
  double AddLatency = 3;
  /// 1 if a gather is known to beat loading and inserting each lane.
  double GathersPay = 0;
  /// What one core can count on of the last cache.
  double Level3Kilobytes = 16384;

  // In cycles. These are estimates, and the same for all families.
  /// For a line from the second cache, and for one more in a run from beyond.
  double Level2LineCycles = 2, MemoryLineCycles = 6;
  /// Paid by each run of lines, before the prefetcher has caught on.
  double MemoryRunCycles = 24;
  double LoopStartCycles = 5;
  /// For each value that a kernel packs.
  double PackCycles = 1.5;

  // In cycles, as measured on Zen 5.
  /// What a miss in each cache adds for each line, and beyond the first for
  /// each run of lines.
  double Level1MissCycles = 1, Level2MissCycles = 1.2, Level3MissCycles = 9;
  double MissRunCycles = 2.5;
  /// Of a loop whose exit is predicted.
  double LoopEntryCycles = 2;
};

/// A field that users can set.
struct CoreProperty {
  llvm::StringRef Name;
  double Family::*Field;
};

llvm::ArrayRef<CoreProperty> coreProperties();

/// For the name in `-mcpu`. One that is not in the table gets a generic core.
const Family &familyOf(llvm::StringRef Processor);

} // namespace polly

#endif
