//===- MergeReports.h - The reports of a build, as one ----------*- C++ -*-===//

#ifndef POLLY_EXCHANGE_MERGEREPORTS_H
#define POLLY_EXCHANGE_MERGEREPORTS_H

#include "polly/exchange/CounterLog.h"
#include "llvm/ADT/ArrayRef.h"

namespace polly {

/// \p Nests with the siblings of each fast version as one nest.
std::vector<NestReport> joinSiblings(llvm::ArrayRef<NestReport> Nests);

/// One nest for each place in the source, however often it was compiled or
/// inlined. A notice tells of counters that fit no nest.
Report mergeReports(llvm::ArrayRef<Report> Parts, CountersByPlace Counters);

} // namespace polly

#endif
