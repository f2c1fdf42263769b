//===- IslText.h - isl objects from a user's text ---------------*- C++ -*-===//
//
// isl's parser recurses and computes without limit, so it only gets text that
// is short and shallow. The caller sets the budget.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_SUPPORT_ISLTEXT_H
#define POLLY_SUPPORT_ISLTEXT_H

#include "polly/Reason.h"
#include "polly/support/Isl.h"
#include "llvm/ADT/StringRef.h"

namespace polly::isl {

/// A reason's message is a predicate, such as "is no isl set".
Result<Set> parseParameters(isl_ctx *Ctx, llvm::StringRef Text);
Result<Set> parseSet(isl_ctx *Ctx, llvm::StringRef Text);
Result<Map> parseMap(isl_ctx *Ctx, llvm::StringRef Text);

} // namespace polly::isl

#endif
