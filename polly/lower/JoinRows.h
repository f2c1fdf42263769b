//===- JoinRows.h - Vectors across short rows -------------------*- C++ -*-===//
//
// Rows without gaps between them are one long row. What all rows read is
// repeated to match:
//
//   for i, j < m                        for i < 32, j < m: g'[i*m + j] = g[j]
//     a[i][j] *= g[j]            ->     for i by 32, k < 32*m
//                                         a[i][k] *= g'[k]
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_JOINROWS_H
#define POLLY_LOWER_JOINROWS_H

#include "polly/loopir/IR.h"

namespace polly {

void joinRows(loopir::Program &P);

} // namespace polly

#endif
