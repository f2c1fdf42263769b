//===- Families.h - A table of processor families ---------------*- C++ -*-===//

#ifndef POLLY_MACHINE_FAMILIES_H
#define POLLY_MACHINE_FAMILIES_H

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
};

/// For the name in `-mcpu`. One that is not in the table gets a generic core.
const Family &familyOf(llvm::StringRef Processor);

} // namespace polly

#endif
