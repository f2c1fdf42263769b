//===- Directions.h - A schedule that the user chose ------------*- C++ -*-===//

#ifndef POLLY_SCHEDULE_DIRECTIONS_H
#define POLLY_SCHEDULE_DIRECTIONS_H

#include "polly/Options.h"
#include "polly/Reason.h"
#include "polly/model/Schedule.h"

namespace polly {

constexpr int MaxTimeDimensions = 32;

struct Directions {
  /// By statement: from instances to times. Empty for the order of the source.
  std::vector<isl::Map> Times;
  /// The functions that replace statements, or with NoIndex the whole region.
  std::map<unsigned, std::string> Callees;
  /// Whether the accesses are no longer those of the source.
  bool HasNewAccesses = false;

  bool isEmpty() const {
    return Times.empty() && Callees.empty() && !HasNewAccesses;
  }
};

/// The plan that does what \p Given says. It has not been checked for legality.
Result<Plan> followDirections(const Scop &S, const Directions &Given,
                              const Options &Opts);

} // namespace polly

#endif
