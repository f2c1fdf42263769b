//===- WavefrontLanes.h - The middle of a wavefront, in vectors -*- C++ -*-===//
//
// Each store keeps the vectors of its last few steps. A load takes the right
// one, shifted by some lanes, and only the first lanes from memory. A lane
// whose element a later lane overwrites stores nothing, except at the end.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_WAVEFRONTLANES_H
#define POLLY_LOWER_WAVEFRONTLANES_H

#include "polly/loopir/IR.h"
#include "polly/lower/Storage.h"

namespace polly {

/// \p Steps runs \p Wave one instance at a time, for the strip that starts at
/// \p Strip. Returns what runs its middle in vectors. \p Pinned has the outer
/// loops of the first case. Empty if isl fails.
loopir::Block widenWavefront(const Wavefront &Wave, const loopir::For &Steps,
                             loopir::VarId Strip, const isl::Set &Pinned,
                             const isl::Set &Known, const Layouts &Temporaries,
                             loopir::Program &P);

} // namespace polly

#endif
