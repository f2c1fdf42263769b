//===- Phrases.h - The words that all reports share -------------*- C++ -*-===//

#ifndef POLLY_EXCHANGE_PHRASES_H
#define POLLY_EXCHANGE_PHRASES_H

#include "polly/Report.h"
#include "llvm/ADT/StringRef.h"

namespace polly {

/// \p File may be relative to \p Directory.
std::string fullPathOf(llvm::StringRef Directory, llvm::StringRef File);

/// `file:line:column: in function`, as far as that is known.
std::string placeOf(const NestReport &Nest);

/// `optimized: ...` or `left alone: ...`.
std::string verdictOf(const NestReport &Nest);

/// The rest of what is known, each with a label.
std::vector<std::pair<std::string, std::string>>
factsOf(const NestReport &Nest);

/// The time that the counters have for it, or 0.
double millisecondsOf(const NestReport &Nest);

/// The nests that a reader sees: the busiest first, and those of system headers
/// only on request or if they took much of the time.
std::vector<const NestReport *> listedNests(const Report &R);

/// How many nests there are of each kind.
std::string tallyOf(const Report &R);

} // namespace polly

#endif
