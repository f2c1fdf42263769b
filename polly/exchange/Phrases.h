//===- Phrases.h - The words that all reports share -------------*- C++ -*-===//

#ifndef POLLY_EXCHANGE_PHRASES_H
#define POLLY_EXCHANGE_PHRASES_H

#include "polly/Report.h"

namespace polly {

/// `file:line:column: in function`, as far as that is known.
std::string placeOf(const NestReport &Nest);

/// `optimized: ...` or `left alone: ...`.
std::string verdictOf(const NestReport &Nest);

/// The rest of what is known, each with a label.
std::vector<std::pair<std::string, std::string>>
factsOf(const NestReport &Nest);

} // namespace polly

#endif
