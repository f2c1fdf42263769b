//===- PrivateArray.h - An array's elements in one loop ---------*- C++ -*-===//

#ifndef POLLY_NORMALIZE_PRIVATEARRAY_H
#define POLLY_NORMALIZE_PRIVATEARRAY_H

#include "polly/model/Scop.h"
#include "llvm/ADT/ArrayRef.h"

namespace polly {

/// The use of one array by the statements in one loop, each of whose iterations
/// may get a copy.
class PrivateArray {
protected:
  PrivateArray(Scop &S, unsigned Loop, unsigned Array);

  /// A statement and an operation of it.
  using Use = std::pair<unsigned, unsigned>;

  /// A box of elements that one statement reads, or writes.
  struct Part {
    /// The first of the reads, or the last of the writes.
    Use At;
    isl::Map Elements;
  };

  const Operation &operationOf(Use U) const;
  Access &accessOf(Use U) const;
  /// Whether each access is to one whole element at a known place.
  bool hasPlainElements() const;
  std::vector<Part>
  partsOf(llvm::function_ref<bool(const Access &)> IsWanted) const;
  /// The counters of Loops, followed by the subscripts that they touch.
  isl::Set footprintOf(llvm::ArrayRef<Part> Parts) const;

  /// Adds the copy, and lets all uses take that, at the same subscripts.
  void redirectUses();
  /// Moves \p Footprint into the copy, or out of it. \p Subscripts are those in
  /// the array.
  Statement copyStatement(const isl::Set &Footprint,
                          std::vector<isl::PwAff> Subscripts, bool IsOut);
  /// The dimensions of \p Domain from \p First to before \p Last.
  static std::vector<isl::PwAff> dimensionsOn(const isl::Set &Domain,
                                              unsigned First, unsigned Last);

  Scop &S;
  unsigned Array;
  /// The loop, and those around it.
  std::vector<unsigned> Loops;
  /// The first statement in the loop, and one past the last.
  unsigned Begin = NoIndex, End = 0;
  std::vector<Use> Uses;
};

} // namespace polly

#endif
