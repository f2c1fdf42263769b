//===- MaskLanes.h - A last vector that is not full -------------*- C++ -*-===//

#ifndef POLLY_LOWER_MASKLANES_H
#define POLLY_LOWER_MASKLANES_H

#include "polly/loopir/IR.h"

namespace polly {

/// The body of \p Loop, which has a Grouping, changed so that an iteration past
/// \p Last does nothing. Nothing if that is unsafe, or slower than scalars.
std::optional<loopir::Block>
maskLanes(const loopir::Program &P, const loopir::For &Loop, const Expr &Last);

} // namespace polly

#endif
