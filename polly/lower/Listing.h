//===- Listing.h - A program in the style of C ------------------*- C++ -*-===//

#ifndef POLLY_LOWER_LISTING_H
#define POLLY_LOWER_LISTING_H

#include "polly/lower/Program.h"
#include <set>

namespace polly {

struct ListingStyle {
  bool ShowsAccesses = false;
  /// The variables of the loops to mark as free of dependences.
  std::set<unsigned> Independent;
};

std::string listProgram(const Scop &S, const Program &P,
                        const ListingStyle &Style = {});

} // namespace polly

#endif
