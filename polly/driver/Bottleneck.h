//===- Bottleneck.h - What limits the speed of a nest as written *- C++ -*-===//

#ifndef POLLY_DRIVER_BOTTLENECK_H
#define POLLY_DRIVER_BOTTLENECK_H

#include "polly/analysis/Dependences.h"
#include "polly/extract/Extract.h"

namespace polly {

/// One clause about the busiest statement: a dependence, a stride, slow
/// operations or the bandwidth. Empty if it has no loop.
std::string describeBottleneck(const BoundScop &Modelled,
                               llvm::ArrayRef<Dependence> Dependences);

} // namespace polly

#endif
