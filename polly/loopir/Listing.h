//===- Listing.h - A program in the style of C ------------------*- C++ -*-===//

#ifndef POLLY_LOOPIR_LISTING_H
#define POLLY_LOOPIR_LISTING_H

#include "polly/loopir/IR.h"
#include <set>

namespace polly::loopir {

struct ListingStyle {
  bool ShowsAccesses = false;
  /// The variables of the loops to mark as free of dependences.
  std::set<unsigned> Independent;
};

/// Shows the loops, and for each instance just its name and counters.
std::string listProgram(const Program &P, const ListingStyle &Style = {});

} // namespace polly::loopir

#endif
