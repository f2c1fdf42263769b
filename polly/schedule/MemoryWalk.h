//===- MemoryWalk.h - The cache lines that a body moves ---------*- C++ -*-===//

#ifndef POLLY_SCHEDULE_MEMORYWALK_H
#define POLLY_SCHEDULE_MEMORYWALK_H

#include "polly/schedule/CostModel.h"

namespace polly {

/// Whether each lane of \p Vector walks along a row of its own.
bool isTransposed(const AccessProfile &A, const Level &Vector, unsigned Inner);

class MemoryWalk {
public:
  /// A loop as the caches see it: the iterations that run together count as an
  /// innermost one.
  struct Sweep {
    unsigned Dimension;
    double Trips, Scale;
  };

  /// An access, with temporaries laid out as the schedule will have them.
  struct Stream {
    AccessProfile Access;
    bool IsRegister = false;
    /// Of a temporary: the bytes that it needs.
    double Allocated = 0;
  };

  MemoryWalk(const Scop &S, const std::map<unsigned, Destination> &Destinations,
             const Body &B);

  Stream streamOf(const AccessProfile &Access) const;
  /// What the misses of all iterations cost.
  double cycles(const Target &Machine, const Level &Vector,
                const Level &Jam) const;

  /// For each dimension: in all, and in one tile.
  llvm::SmallVector<double, 8> Trips, Points;
  llvm::SmallVector<Sweep, 12> Sweeps;

private:
  const Scop &S;
  const std::map<unsigned, Destination> &Destinations;
  const Body &B;
};

} // namespace polly

#endif
