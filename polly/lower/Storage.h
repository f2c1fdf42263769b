//===- Storage.h - Where temporaries live -----------------------*- C++ -*-===//
//
// The model gives a temporary an element for each iteration. Under a schedule,
// an outer loop that only selects the element needs no room: its iterations can
// reuse one. So most temporaries end as registers, or as a row or a tile.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_STORAGE_H
#define POLLY_LOWER_STORAGE_H

#include "polly/lower/Program.h"

namespace polly {

struct Layout {
  struct Dimension {
    /// The index is the subscript minus Origin, or, with no subscript, Origin.
    bool UsesSubscript = true;
    Expr Origin, Stride;
  };
  /// If set, the temporary has no storage of its own.
  const Home *LivesIn = nullptr;
  std::vector<Dimension> Dimensions;
  Buffer Storage;
  /// The innermost loop whose iterations each start it afresh, or null.
  const ScheduleNode *Owner = nullptr;
};

/// The slot variable of a loop.
inline unsigned slotOf(const Plan &P, const ScheduleNode &Loop) {
  return P.VariableCount + Loop.Variable;
}

/// By array, for each temporary in use.
std::map<unsigned, Layout> layOutTemporaries(const Scop &S, const Plan &P);

} // namespace polly

#endif
