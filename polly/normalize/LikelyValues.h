//===- LikelyValues.h - Strides that are probably small ---------*- C++ -*-===//
//
// The search takes a parameter to be large. But one stride of a view, as in
// `a[i*row + j*column]`, is mostly that of an element. And of the four strides
// of `in[(y*s + dy)*w + x*s + dx]`, `s` is the small step of a window.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_NORMALIZE_LIKELYVALUES_H
#define POLLY_NORMALIZE_LIKELYVALUES_H

#include "polly/model/Scop.h"

namespace polly {

/// Plans are made for these values, and get a version for each. Only speed
/// depends on them.
void guessSteps(Scop &S);
/// The same. Returns whether it found a view.
bool guessUnitStrides(Scop &S);

} // namespace polly

#endif
