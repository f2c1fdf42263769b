//===- Contractions.h - Statements that suit a packed kernel ----*- C++ -*-===//

#ifndef POLLY_SCHEDULE_CONTRACTIONS_H
#define POLLY_SCHEDULE_CONTRACTIONS_H

#include "polly/machine/Target.h"
#include "polly/schedule/Profile.h"

namespace polly {

/// The dimensions along which the statement updates one element again and
/// again; none if it is no such update.
DimensionSet reductionDimensions(const BodyProfile &Body);

/// The kernel for the dimensions \p Free of the piece, if its operations and
/// its domain have the form. Dependences are for the caller to check.
std::optional<Contraction>
matchContraction(const Scop &S, const Piece &P, const PieceProfile &Profile,
                 DimensionSet Free, const Target &Machine, bool UsesVectors);

} // namespace polly

#endif
