//===- Describe.h - From the model to what users see of it ------*- C++ -*-===//

#ifndef POLLY_EXCHANGE_DESCRIBE_H
#define POLLY_EXCHANGE_DESCRIBE_H

#include "polly/ScopModel.h"
#include "polly/exchange/Names.h"
#include "llvm/ADT/ArrayRef.h"

namespace polly {

/// \p LI is that of the IR that \p Original leads to. Both run isl, under the
/// caller's budget.
ScopModel describeModel(const BoundScop &Modelled, const Region &R,
                        const ScopNames &Names, const llvm::LoopInfo &LI,
                        Origin Original = {});
std::vector<ScopDependence> describeDependences(const Scop &S,
                                                const ScopNames &Names);

const char *nameOf(ScopParameter::Kind Kind);
const char *nameOf(ScopArray::Kind Kind);
const char *nameOf(ScopDependence::Kind Kind);

} // namespace polly

#endif
