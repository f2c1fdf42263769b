//===- Dependences.h - Which instances must stay in order -------*- C++ -*-===//

#ifndef POLLY_ANALYSIS_DEPENDENCES_H
#define POLLY_ANALYSIS_DEPENDENCES_H

#include "polly/model/Scop.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace polly {

/// Some of the instances of a statement.
struct Piece {
  unsigned Statement = 0;
  isl::Set Instances;
};

std::vector<Piece> wholeStatements(const Scop &S);

/// The signs that a loop's counter may change with, from source to target.
enum Sign : uint8_t { Negative = 1, Zero = 2, Positive = 4 };

/// Pairs of instances that touch one element, at least one of them to write it,
/// and whose order is decided by the same loop.
struct Dependence {
  /// Numbers of pieces, and of their statements' accesses. Of several accesses
  /// to one element, a write stands for all.
  unsigned Source = 0, Target = 0;
  unsigned SourceAccess = 0, TargetAccess = 0;
  unsigned Array = 0;
  /// Whether the target may read what the source wrote.
  bool IsFlow = false;
  bool SourceReadsOnly = false;
  /// Whether the two only need to not run at the same time.
  bool IsReduction = false;
  /// Whether the source comes first in the text too, so that a vector loop
  /// right around both keeps the order.
  bool IsForward = false;
  /// Whether the counter that decides always differs by the same number.
  bool HasFixedDistance = false;
  /// The depth of the loop that decides, or Signs.size() if none does.
  unsigned Level = 0;
  /// For each loop around both.
  llvm::SmallVector<uint8_t, 8> Signs;
  /// Contains the pairs, and others at other levels.
  isl::Map Conflicts;

  /// Exactly the pairs, from source to target.
  isl::Map pairs() const;
};

/// \p Pieces are in the order of their statements.
std::vector<Dependence> computeDependences(const Scop &S,
                                           llvm::ArrayRef<Piece> Pieces);

/// The pairs of \p Pairs that agree in their first \p Depth dimensions.
isl::Map withinIteration(isl::Map Pairs, unsigned Depth);

} // namespace polly

#endif
