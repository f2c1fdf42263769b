//===- Verify.h - The checks that are too costly for a host -----*- C++ -*-===//

#ifndef POLLY_SUPPORT_VERIFY_H
#define POLLY_SUPPORT_VERIFY_H

#include "polly/Reason.h"

namespace polly {

struct Options;

/// Whether the options, or POLLY_VERIFY=1 in the environment, ask for the
/// costly verifiers. The variable reaches every compile of a test.
bool verifies(const Options &Opts);

/// \p Why is about a plan of our own. Under verifies(), one that shows a bug
/// ends the process, so that no later attempt can hide it.
void checkForBug(const Reason &Why, const Options &Opts);

} // namespace polly

#endif
