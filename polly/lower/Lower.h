//===- Lower.h - From a plan to a program -----------------------*- C++ -*-===//
//
// Each loop's variable becomes an isl parameter of everything inside it, so
// bounds come from projections alone, and tiles need no integer division.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_LOWER_H
#define POLLY_LOWER_LOWER_H

#include "polly/Reason.h"
#include "polly/lower/Program.h"

namespace polly {

Result<Program> lowerPlan(const Scop &S, const Plan &P);

} // namespace polly

#endif
