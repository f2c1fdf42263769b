//===- Restrictions.h - What a fast version may not use ---------*- C++ -*-===//

#ifndef POLLY_DRIVER_RESTRICTIONS_H
#define POLLY_DRIVER_RESTRICTIONS_H

#include "polly/driver/Stages.h"

namespace polly {

/// Whether a pragma on \p L does.
bool forbidsVectors(const llvm::Loop &L);
bool forbidsUnrolling(const llvm::Loop &L);

/// Whether \p F is, or is called by, a handler or a real-time function.
bool mustNotWait(const llvm::Function &F);

/// Sets \p Allowed from the function's attributes and the libraries that can be
/// called. Returns a clause for each permission that it withholds, such as "no
/// threads (a signal handler)".
std::vector<std::string> withholdPermissions(const Job &J,
                                             Permissions &Allowed);

/// The same for a model, with the pragmas of its loops. One may rule it out.
Result<std::vector<std::string>> applyRestrictions(const Job &J,
                                                   BoundScop &Modelled);

} // namespace polly

#endif
