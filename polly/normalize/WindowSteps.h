//===- WindowSteps.h - Steps that look like strides -------------*- C++ -*-===//
//
// In `in[(y*s + dy)*w + x*s + dx]`, the model has the four strides `s*w`, `w`,
// `s` and 1. But `s` is no row's length: it is the small step of a window.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_NORMALIZE_WINDOWSTEPS_H
#define POLLY_NORMALIZE_WINDOWSTEPS_H

#include "polly/model/Scop.h"

namespace polly {

/// Marks such parameters, and the loops over their windows. Only estimates
/// depend on the marks.
void markWindowSteps(Scop &S);

} // namespace polly

#endif
