//===- Nest.h - The statements of one kernel --------------------*- C++ -*-===//

#ifndef POLLY_GPU_NEST_H
#define POLLY_GPU_NEST_H

#include "polly/schedule/Problem.h"
#include "polly/schedule/Sketch.h"

namespace polly::gpu {

/// Statements that share a grid, inside the first Depth loops of the source.
struct Nest {
  unsigned Depth = 0;
  /// By statement: its dimensions in the grid. Their order pairs them up.
  std::map<unsigned, DimensionSet> Axes;
  /// If not 0, a loop of the host counts `Skew * i + j` for the next two loops,
  /// of which `i` is the grid.
  int64_t Skew = 0;
  /// Then the grid has only the batch.
  std::optional<Contraction> Blocks;
  /// Whether a pass needs its one statement to stay alone.
  bool IsAlone = false;
};

/// The dimensions along which \p A moves to the next element of its array on
/// the GPU.
DimensionSet contiguousDimensions(const Access &A);

/// Adds \p Next to \p Last, if each thread then needs only its own results.
bool fuse(const Planning &P, const Problem &Task, Nest &Last, const Nest &Next);

ScheduleNode realize(Planning &P, const Problem &Task, const Nest &Own);

} // namespace polly::gpu

#endif
