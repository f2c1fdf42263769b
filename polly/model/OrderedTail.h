//===- OrderedTail.h - What a vector loop runs lane by lane -----*- C++ -*-===//
//
// In `s += 1 / sqrt(x[i])` or `f[node[i]] += g(i)`, the terms can be computed
// in vectors, and then added lane by lane in the order of the source.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_MODEL_ORDEREDTAIL_H
#define POLLY_MODEL_ORDEREDTAIL_H

#include "polly/model/AccessTable.h"
#include "llvm/ADT/BitVector.h"

namespace polly {

struct OrderedTail {
  /// All accesses to these are in the tail.
  std::vector<unsigned> Arrays;
  /// Those accesses, and all that depends on them.
  llvm::BitVector Operations;
  /// Whether it keeps a record, as a running maximum does. Most vectors then
  /// change nothing.
  Hint<bool> KeepsRecord = {};

  bool empty() const { return Arrays.empty(); }
};

/// For lanes along \p Dimension. It has the arrays in which the subscripts show
/// that lanes may meet.
OrderedTail orderedTail(const Statement &S, const AccessTable &Elements,
                        unsigned Dimension);

} // namespace polly

#endif
