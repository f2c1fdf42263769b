//===- Storage.h - Where temporaries live -----------------------*- C++ -*-===//
//
// The model gives a temporary an element for each iteration. Under a schedule,
// an outer loop that only selects the element needs no room: its iterations can
// reuse one. So most temporaries end as registers, or as a row or a tile.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_STORAGE_H
#define POLLY_LOWER_STORAGE_H

#include "polly/loopir/IR.h"
#include "polly/model/Schedule.h"

namespace polly {

struct Layout {
  struct Dimension {
    /// If set, the index is the iteration's place in its group of this loop.
    /// Otherwise it is the subscript minus Origin.
    std::optional<loopir::VarId> GroupOf;
    Expr Origin, Stride;
  };
  /// If set, the temporary has no storage of its own.
  const Destination *LivesIn = nullptr;
  std::vector<Dimension> Dimensions;
  /// In terms of the parameters.
  Expr Bytes;
  bool IsOnStack = false;
  /// The innermost loop whose iterations each start it afresh.
  std::optional<loopir::VarId> Owner;
};

using Layouts = std::map<loopir::BufferId, Layout>;

/// For each temporary in use.
Layouts layOutTemporaries(const Scop &S, const Plan &P);

/// Whether the temporaries that the source does not have take at most \p Bytes.
Expr fitsLimit(const Scop &S, const Layouts &Temporaries, int64_t Bytes);

} // namespace polly

#endif
