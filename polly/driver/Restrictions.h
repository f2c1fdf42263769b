//===- Restrictions.h - What a fast version may not use ---------*- C++ -*-===//

#ifndef POLLY_DRIVER_RESTRICTIONS_H
#define POLLY_DRIVER_RESTRICTIONS_H

#include "polly/driver/Stages.h"

namespace polly {

/// Sets \p Allowed from the pragmas of \p Loops, their function's attributes
/// and the libraries that can be called. Returns a clause for each permission
/// that it withholds, such as "no vectors (a pragma)".
std::vector<std::string>
withholdPermissions(const Job &J, llvm::ArrayRef<const llvm::Loop *> Loops,
                    Permissions &Allowed);

/// The same for a model, which a pragma may also rule out.
Result<std::vector<std::string>> applyRestrictions(const Job &J,
                                                   BoundScop &Modelled);

} // namespace polly

#endif
