//===- Vectorize.h - Instances in vector lanes ------------------*- C++ -*-===//
//
//   vector lane below 4
//     %0 = load a[j + lane]             %0 = load <4 x double> a[j] by 8
//     %1 = load b[k]               =>   %1 = load double b[k]
//     %2 = FMul of(%0, %1)              %2 = broadcast <4 x double> of(%1)
//                                       %3 = FMul <4 x double> of(%0, %2)
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_VECTORIZE_H
#define POLLY_LOWER_VECTORIZE_H

#include "polly/loopir/IR.h"

namespace polly {

/// Replaces each Vector. What is the same in all lanes stays scalar, and what
/// has no vector form runs lane by lane. A Repeat runs under a mask until its
/// last lane is done. Where lanes may meet in memory, they take turns at the
/// end. Work that no lane needs gets a branch around it, in scalar code too.
void vectorize(loopir::Program &P, bool HasGathers);

} // namespace polly

#endif
