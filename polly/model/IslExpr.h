//===- IslExpr.h - isl objects as run-time expressions ----------*- C++ -*-===//
//
// The arguments depend on isl parameters only. A coefficient that does not fit
// 64 bits is raised as an isl error, so it voids the stage.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_MODEL_ISLEXPR_H
#define POLLY_MODEL_ISLEXPR_H

#include "polly/model/Expr.h"
#include "polly/support/Isl.h"

namespace polly {

Expr toExpr(const isl::Aff &F);
/// Where \p F is undefined, the result has some value.
Expr toExpr(const isl::PwAff &F);
/// Whether the parameters are in \p S.
Expr toExpr(const isl::Set &S);

/// The extremes of \p F on \p Domain, in terms of the parameters, which are
/// known to be in \p Context. They have some value where \p Domain is empty.
ExprRange rangeOf(const isl::PwAff &F, const isl::Set &Domain,
                  const isl::Set &Context);

} // namespace polly

#endif
