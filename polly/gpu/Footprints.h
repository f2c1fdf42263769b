//===- Footprints.h - The elements that must travel -------------*- C++ -*-===//

#ifndef POLLY_GPU_FOOTPRINTS_H
#define POLLY_GPU_FOOTPRINTS_H

#include "polly/model/Scop.h"
#include <map>

namespace polly::gpu {

/// Of one array. The sets are exact, since an element beside them may not
/// exist, or may belong to another thread.
struct Footprint {
  /// Those whose old value is needed.
  isl::Set Read;
  isl::Set Written;
  /// Those that are written if the data says so, unless Written has them all.
  isl::Set MaybeWritten;
  /// A superset of all that is accessed.
  isl::Set Touched;
  /// The bytes of an element.
  int64_t Unit = 1;
};

/// For each array that is no temporary.
using Footprints = std::map<unsigned, Footprint>;
Result<Footprints> findFootprints(const Scop &S);

} // namespace polly::gpu

#endif
