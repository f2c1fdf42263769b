//===- Recurrence.h - Scalars that a vector loop updates in order *- C++
//-*-===//
//
// In `s += 1 / sqrt(x[i])`, the terms can be computed in vectors, and then
// added lane by lane in the order of the source.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_MODEL_RECURRENCE_H
#define POLLY_MODEL_RECURRENCE_H

#include "polly/model/Scop.h"
#include "llvm/ADT/BitVector.h"

namespace polly {

struct Recurrence {
  /// The arrays, of each of which the statement touches one element.
  std::vector<unsigned> Cells;
  /// The operations that store the cells or depend on them.
  llvm::BitVector Chain;
  /// Whether the chain is slow and only selects, as a running maximum does. One
  /// vector then shows that no lane changes a cell.
  Hint<bool> RarelyChanges = {};
};

/// What \p S stores in the same place for all values of \p Dimension. Nothing
/// if there is none, or if another access or effect depends on it.
std::optional<Recurrence> recurrenceOf(const Statement &S, unsigned Dimension);

} // namespace polly

#endif
