//===- SkipIdleWork.h - Branches around slow work that no lane needs *- C++
//-*-===//
//
// The model turns the source's branches into selects. This gives one back where
// it saves a call or several divisions:
//
//   t = a / b / c;                      if (any(m))
//   y = m ? t : x;             ->         t = a / b / c;
//                                       y = m ? t : x;
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_SKIPIDLEWORK_H
#define POLLY_LOWER_SKIPIDLEWORK_H

#include "polly/loopir/IR.h"

namespace polly {

void skipIdleWork(loopir::Program &P);

} // namespace polly

#endif
