//===- ModelText.h - A model, for people to read ----------------*- C++ -*-===//

#ifndef POLLY_EXCHANGE_MODELTEXT_H
#define POLLY_EXCHANGE_MODELTEXT_H

#include "polly/ScopModel.h"
#include "llvm/ADT/ArrayRef.h"

namespace polly {

std::string toText(const ScopModel &M, bool ShowsInstructions);
std::string toText(const ScopModel &M,
                   llvm::ArrayRef<ScopDependence> Dependences);

/// \p I in a short form of IR. A value without a name is `%_`.
std::string toText(const llvm::Instruction &I);

} // namespace polly

#endif
