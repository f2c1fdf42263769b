//===- CounterLog.h - What a program has counted ----------------*- C++ -*-===//

#ifndef POLLY_EXCHANGE_COUNTERLOG_H
#define POLLY_EXCHANGE_COUNTERLOG_H

#include "polly/Report.h"
#include "llvm/ADT/StringRef.h"
#include <map>

namespace polly {

/// By the place of the nest, as the program prints it.
using CountersByPlace = std::map<std::string, RunCounters>;

/// Adds what a program has printed under -polly-codegen-perf-monitoring. Skips
/// its other output. Returns whether there were any counters.
bool readCounters(llvm::StringRef Log, CountersByPlace &Counters);

void addTo(RunCounters &Sum, const RunCounters &More);

} // namespace polly

#endif
