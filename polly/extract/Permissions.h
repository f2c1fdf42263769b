//===- Permissions.h - What the options let a model be ----------*- C++ -*-===//

#ifndef POLLY_EXTRACT_PERMISSIONS_H
#define POLLY_EXTRACT_PERMISSIONS_H

#include "polly/extract/Extraction.h"

namespace polly {

/// Refuses a finished model that has what \p Opts forbids, and takes out of it
/// the checks and the freedoms that they waive.
bool applyPermissions(Extraction &X, const Options &Opts);

} // namespace polly

#endif
