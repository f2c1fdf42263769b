//===- TextProgram.h - Loop IR from text, for tests -------------*- C++ -*-===//

#ifndef POLLY_TESTING_TEXTPROGRAM_H
#define POLLY_TESTING_TEXTPROGRAM_H

#include "polly/loopir/IR.h"
#include "llvm/ADT/StringRef.h"

namespace polly {

/// Fails the test unless \p Text parses and verifies.
loopir::Program programOf(llvm::StringRef Text);

/// Fails the test unless both leave the same values, and \p After touches no
/// element that \p Before does not, for each of \p Sizes.
void expectSameEffect(const loopir::Program &Before,
                      const loopir::Program &After,
                      const std::vector<std::vector<int64_t>> &Sizes);

} // namespace polly

#endif
