//===- Errno.h - The calls that set errno -----------------------*- C++ -*-===//

#ifndef POLLY_EXTRACT_ERRNO_H
#define POLLY_EXTRACT_ERRNO_H

#include "polly/extract/memory/Memory.h"

namespace polly {

/// Gives the calls their ranks, unless all set the same value. They may then
/// run in any order.
bool modelErrno(Extraction &X, Memory &Arrays);

} // namespace polly

#endif
