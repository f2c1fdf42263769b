//===- Transpose.h - Rows in lanes, through shuffles ------------*- C++ -*-===//
//
// A loop whose lanes are rows of a matrix would gather each element by itself.
// This pass takes a few steps at a time, and transposes whole vectors:
//
//   for j = 0 to n - 1              for j = 0 to n - 4 step 4
//     vector lane below 4     =>      columns = transpose(a[i...i+3, j...j+3])
//       ... a[i + lane, j]            ... columns[0] ... columns[3]
//
// A row that is written is transposed back. What a step reads of the steps
// before it stays in registers.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_TRANSPOSE_H
#define POLLY_LOWER_TRANSPOSE_H

#include "polly/loopir/IR.h"

namespace polly {

/// Whether the offset of the access \p I grows by one element with \p Lane.
bool hasUnitStride(const loopir::Program &P, const loopir::Instr &I,
                   loopir::VarId Lane);

/// Whether the access \p I lies too far apart in the lanes to be one vector.
bool hasRowInEachLane(const loopir::Program &P, const loopir::Instr &I,
                      loopir::VarId Lane);

/// The lanes of a Vector around a loop must be independent.
void transposeInRegisters(loopir::Program &P);

} // namespace polly

#endif
