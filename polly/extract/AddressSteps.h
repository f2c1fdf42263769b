//===- AddressSteps.h - What is regular about an indirect access *- C++ -*-===//

#ifndef POLLY_EXTRACT_ADDRESSSTEPS_H
#define POLLY_EXTRACT_ADDRESSSTEPS_H

#include "polly/extract/Evaluator.h"

namespace polly {

/// The bytes that one step of a loop moves an address if the other counters
/// stay, provided that the region changes nothing that Loads read.
struct AddressStep {
  std::optional<int64_t> Bytes;
  llvm::SmallVector<const llvm::LoadInst *, 2> Loads;
};

/// For each loop around \p Access. In `b[column[p] * n + j]`, that of `j` is
/// known.
std::vector<AddressStep> addressSteps(llvm::Instruction &Access,
                                      const Extraction &X, const Symbols &Names,
                                      Evaluator &Values);

/// Whether the same holds for the statement's own loop around \p Access.
bool isLinearInOwnLoop(llvm::Instruction &Access, const Extraction &X,
                       const Symbols &Names, Evaluator &Values);

} // namespace polly

#endif
