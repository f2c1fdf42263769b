//===- Vectorize.h - Instances in vector lanes ------------------*- C++ -*-===//
//
//   vector lane below 4
//     %0 = load double a[j + lane]             %0 = load <4 x double> a[j] by 8
//     %1 = load double b[k]               =>   %1 = load double b[k]
//     %2 = compute double FMul #0 of(%0, %1)   %2 = broadcast <4 x double>
//     of(%1)
//                                              %3 = compute <4 x double> FMul
//                                              ...
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_VECTORIZE_H
#define POLLY_LOWER_VECTORIZE_H

#include "polly/loopir/IR.h"

namespace polly {

/// Replaces each Vector. What is the same in all lanes stays scalar, and what
/// has no vector form runs lane by lane.
void vectorize(loopir::Program &P);

} // namespace polly

#endif
