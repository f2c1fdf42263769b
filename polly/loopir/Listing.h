//===- Listing.h - A program in the style of C ------------------*- C++ -*-===//

#ifndef POLLY_LOOPIR_LISTING_H
#define POLLY_LOOPIR_LISTING_H

#include "polly/loopir/IR.h"
#include <functional>
#include <set>

namespace polly::loopir {

struct ListingStyle {
  bool ShowsAccesses = false;
  /// The variables of the loops to mark as free of dependences.
  std::set<unsigned> Independent;
  /// If set, gives the text of an instance, or nothing for its usual one.
  std::function<std::string(const Instance &)> Describe = {};
  /// If set, gets the statement that each line belongs to.
  std::vector<const Stmt *> *Lines = nullptr;
};

/// Shows the loops, and for each instance just its name and counters.
std::string listProgram(const Program &P, const ListingStyle &Style = {});

} // namespace polly::loopir

#endif
