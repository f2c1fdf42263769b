//===- Planes.h - A quick test that two accesses never meet -----*- C++ -*-===//

#ifndef POLLY_ANALYSIS_PLANES_H
#define POLLY_ANALYSIS_PLANES_H

#include "polly/support/Isl.h"

namespace polly {

/// Whether a subscript is a different constant in \p A and in \p B, which map
/// instances to the elements of one array.
inline bool areInOtherPlanes(const isl::Map &A, const isl::Map &B) {
  for (int D = 0; D < isl::keep(isl_map_dim, A, isl_dim_out); ++D) {
    auto Fixed = [&](const isl::Map &Own) {
      return isl::toInteger(
          isl::keep(isl_map_plain_get_val_if_fixed, Own, isl_dim_out, D));
    };
    std::optional<int64_t> First = Fixed(A);
    if (First && Fixed(B).value_or(*First) != *First)
      return true;
  }
  return false;
}

} // namespace polly

#endif
