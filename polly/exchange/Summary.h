//===- Summary.h - A report on one screen -----------------------*- C++ -*-===//

#ifndef POLLY_EXCHANGE_SUMMARY_H
#define POLLY_EXCHANGE_SUMMARY_H

#include "polly/Report.h"

namespace polly {

/// The busiest nests in a few lines each: \p Count, or with 0, a screen of
/// them.
std::string toSummary(const Report &R, unsigned Count);

} // namespace polly

#endif
