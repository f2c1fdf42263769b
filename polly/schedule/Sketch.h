//===- Sketch.h - A schedule under consideration ----------------*- C++ -*-===//

#ifndef POLLY_SCHEDULE_SKETCH_H
#define POLLY_SCHEDULE_SKETCH_H

#include "polly/schedule/Problem.h"
#include <cmath>

namespace polly {

/// A set of pieces.
using Group = uint64_t;

llvm::SmallVector<unsigned, 8> membersOf(Group G);

/// A schedule that costs no isl operation until it is chosen.
struct Sketch {
  double Cycles = HUGE_VAL;
  Group Members = 0;
  /// A loop around the one child. With neither that nor children, the members
  /// in order.
  std::optional<Level> Loop;
  std::vector<Sketch> Children;
  const Contraction *Kernel = nullptr;
  const Proposal *Finished = nullptr;

  bool isValid() const { return Cycles < HUGE_VAL; }
};

bool hasKernel(const Sketch &Plan);
bool hasVector(const Sketch &Plan);

ScheduleNode realize(Planning &P, const Problem &Task, const Sketch &Plan);

} // namespace polly

#endif
