//===- Branches.h - Branches around what no lane needs ----------*- C++ -*-===//
//
// The last step of the vectorizer. Control has become masks and selects, and
// all work that only one side needs gets a branch again, if it is worth one:
//
//   t = a / b / c;                      if (any(m))
//   y = m ? t : x;             ->         t = a / b / c;
//                                       y = m ? t : x;
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_BRANCHES_H
#define POLLY_LOWER_BRANCHES_H

#include "polly/loopir/IR.h"

namespace polly {

void addBranches(loopir::Instance &Own);

} // namespace polly

#endif
