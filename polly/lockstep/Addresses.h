//===- Addresses.h - The streams of a nest ----------------------*- C++ -*-===//

#ifndef POLLY_LOCKSTEP_ADDRESSES_H
#define POLLY_LOCKSTEP_ADDRESSES_H

#include "polly/lockstep/Nest.h"

namespace polly::lockstep {

/// Fills in the symbols, streams and places of \p N. Returns an access that has
/// no place, or null.
const llvm::Instruction *placeAccesses(Nest &N);

} // namespace polly::lockstep

#endif
