//===- AddressSteps.h - What is regular about an indirect access *- C++ -*-===//

#ifndef POLLY_EXTRACT_ADDRESSSTEPS_H
#define POLLY_EXTRACT_ADDRESSSTEPS_H

#include "polly/extract/Evaluator.h"

namespace polly {

/// For each loop around \p Access, the bytes that one step moves its address if
/// the other counters stay. In `b[column[p] * n + j]`, that of `j` is known.
std::vector<std::optional<int64_t>> addressSteps(llvm::Instruction &Access,
                                                 const Extraction &X,
                                                 const Symbols &Names,
                                                 Evaluator &Values);

} // namespace polly

#endif
