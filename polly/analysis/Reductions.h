//===- Reductions.h - Updates whose order does not matter -------*- C++ -*-===//

#ifndef POLLY_ANALYSIS_REDUCTIONS_H
#define POLLY_ANALYSIS_REDUCTIONS_H

#include "polly/model/Scop.h"

namespace polly {

/// The array into which the instances of \p S may accumulate in any order, or
/// NoIndex. That takes integers, or floating point that allows reassociation.
unsigned reorderableArray(const Statement &S);

} // namespace polly

#endif
