//===- Summary.h - The reports of a whole build, as one ---------*- C++ -*-===//

#ifndef POLLY_EXCHANGE_SUMMARY_H
#define POLLY_EXCHANGE_SUMMARY_H

#include "polly/Report.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <map>

namespace polly {

/// By the place of the nest, as the program prints it.
using CountersByPlace = std::map<std::string, RunCounters>;

/// Adds what a program has printed under -polly-codegen-perf-monitoring. Skips
/// its other output. Returns whether there were any counters.
bool readCounters(llvm::StringRef Log, CountersByPlace &Counters);

/// \p Nests with the siblings of each fast version as one nest.
std::vector<NestReport> joinSiblings(llvm::ArrayRef<NestReport> Nests);

/// One nest for each place in the source, however often it was compiled or
/// inlined. A notice tells of counters that fit no nest.
Report mergeReports(llvm::ArrayRef<Report> Parts, CountersByPlace Counters);

/// The busiest nests in a few lines each: \p Count, or with 0, a screen of
/// them.
std::string toSummary(const Report &R, unsigned Count);

} // namespace polly

#endif
