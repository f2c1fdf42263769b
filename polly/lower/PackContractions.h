//===- PackContractions.h - Cache blocks, panels and register tiles -------===//
//
//   contract rows(i) columns(j) reduction(k)
//     c[i, j] = f(c[i, j], a[i, k], b[k, j])
//
// becomes
//
//   for each block of rows, of steps and of columns
//     for each tile of columns: for k: column_panels[...] = b[k, j...]
//     for each tile of rows
//       in the first block of columns: for k: row_panels[...] = a[i..., k]
//       for each tile of columns
//         sums = c[i..., j...]
//         for k: sums = f(sums, row_panels[...], column_panels[...])
//         c[i..., j...] = sums
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_PACKCONTRACTIONS_H
#define POLLY_LOWER_PACKCONTRACTIONS_H

#include "polly/loopir/IR.h"

namespace polly {

/// Replaces each Contract by ordinary loops. Sums start from the output and run
/// in the original order, so results are bit-identical.
void packContractions(loopir::Program &P);

} // namespace polly

#endif
