//===- Gates.h - Conditions on data around a loop ---------------*- C++ -*-===//
//
// In `if (fabs(a[i][k]) > 1e-9) for (j...) c[i][j] += a[i][k] * b[k][j]`, the
// test is a gate: a predicate that the inner loop does not change. Once the
// guard has seen it hold somewhere for each i and for each k, all of b and c is
// known to be accessed. The statement can then run unconditionally, as
// `c = gate ? c + a * b : c`, and is a contraction like any other.
//
// The guard looks only at a few places for each i and k. So data on which the
// gate is mostly shut fails at once, and is left to the original.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_MODEL_GATES_H
#define POLLY_MODEL_GATES_H

#include "polly/model/Scop.h"

namespace polly {

/// Takes the gates off the accesses of \p S, and adds the checks that allow
/// that. False, with \p S of no further use, if a gate would have to stay.
bool openGates(Scop &S);

} // namespace polly

#endif
