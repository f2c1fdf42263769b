//===- Shape.h - From flat offsets to subscripts ----------------*- C++ -*-===//

#ifndef POLLY_EXTRACT_MEMORY_SHAPE_H
#define POLLY_EXTRACT_MEMORY_SHAPE_H

#include "polly/extract/values/Symbols.h"

namespace polly {

/// `Offset[a] == sum of Strides[d] * Subscripts[a][d]`, exactly. Whether two
/// lists of subscripts can name one byte is for the guard to say.
struct Shape {
  /// Invariant, largest first. The last is constant.
  std::vector<Polynomial> Strides;
  /// Of degree one.
  std::vector<std::vector<Polynomial>> Subscripts;
};

/// The extremes of a subscript over the instances of the access with the given
/// number.
using RangeOracle =
    llvm::function_ref<ExprRange(const Polynomial &Subscript, unsigned Access)>;

/// Makes each product of parameters that scales a counter into a dimension. The
/// last stride divides \p Granule. Fails on a product of counters.
std::optional<Shape> findShape(llvm::ArrayRef<Polynomial> Offsets,
                               int64_t Granule, Symbols &Names);

/// Moves whole rows into a subscript that is always negative: `a[i*n + n-1]` is
/// the end of row i, not a place before row i + 1.
void settleRowEnds(
    Shape &S, const Symbols &Names,
    llvm::function_ref<bool(const Polynomial &, unsigned)> IsNegative);

/// Splits the last dimension at constant strides that its subscripts respect.
void splitConstantStrides(Shape &S, const Symbols &Names, RangeOracle RangeOf);

} // namespace polly

#endif
