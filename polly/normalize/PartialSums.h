//===- PartialSums.h - Terms that need not wait for their sum ---*- C++ -*-===//
//
// In a dynamic program, the start of each sum waits for the sum before it. The
// terms are ready earlier, and integers may be combined in any order:
//
//   for j                                  for j
//     t[j] = f(t[j - 1])                     t[j] = f(t[j - 1]); p[j] = least
//     for k < j                     =>       for k < j: p[j] = max(p[j], t[k])
//       t[j] = max(t[j], t[k])               t[j] = max(t[j], p[j])
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_NORMALIZE_PARTIALSUMS_H
#define POLLY_NORMALIZE_PARTIALSUMS_H

#include "polly/analysis/Dependences.h"

#include <optional>

namespace polly {

/// Nothing unless a reduction of integers reads what earlier ones have left.
std::optional<Scop> withPartialSums(const Scop &S,
                                    llvm::ArrayRef<Dependence> Dependences);

} // namespace polly

#endif
