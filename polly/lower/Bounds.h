//===- Bounds.h - The range of one variable in a set ------------*- C++ -*-===//

#ifndef POLLY_LOWER_BOUNDS_H
#define POLLY_LOWER_BOUNDS_H

#include "polly/model/Expr.h"
#include "polly/support/Isl.h"

namespace polly {

struct VariableBounds {
  /// Either is missing if the set does not have such a bound.
  std::optional<Expr> Min, Max;
  /// The variable stays among these. Min and Max may be far larger where the
  /// range is empty.
  std::vector<Expr> Extremes;
  /// What must hold of the other variables for the set to have an element.
  isl::Set Guard;
  /// The same for a set in several parts. Too costly to be taken as known.
  isl::Set AnyPart;
  /// What holds within the bounds.
  isl::Set Enforced;
};

/// Bounds that cover \p Values, a set of parameters, given \p Known.
VariableBounds boundsOf(const isl::Set &Values, unsigned Variable,
                        const isl::Set &Known);

/// \p Range, less the end that steps of \p Variable from its start never reach.
/// That is known where its length is fixed, as for the tiles of a tile.
isl::Set reachedBySteps(const isl::Set &Range, unsigned Variable, int64_t Step);

/// The least value from \p Variable on that a part of \p Values may hold, or
/// one beyond them all. Missing if there is one part.
std::optional<Expr> nextInParts(const isl::Set &Values, unsigned Variable,
                                const isl::Set &Known);

/// A bound on \p Variable that excludes all of \p Border, which lies at one end
/// of \p Whole. Null if there is none.
isl::Set sideBeyond(const isl::Set &Border, const isl::Set &Whole,
                    unsigned Variable);

/// The constraints of the polyhedron \p Values that \p Known does not imply, as
/// expressions that are at least 0.
std::vector<Expr> facesOf(const isl::Set &Values, const isl::Set &Known);

} // namespace polly

#endif
