//===- Work.h - How much a piece of a program runs --------------*- C++ -*-===//

#ifndef POLLY_LOOPIR_WORK_H
#define POLLY_LOOPIR_WORK_H

#include "polly/loopir/IR.h"

namespace polly::loopir {

/// Gives what to count for a statement, or nothing to count what is in it.
using Weight = llvm::function_ref<std::optional<Expr>(const Stmt &)>;

/// About how many instances these run. No factor counts above 2^30.
Expr workOf(const Stmt &S, Weight Weigh = {});
Expr workOf(const Block &Body, Weight Weigh = {});
/// The same for the middle iteration of \p Loop.
Expr workOfIteration(const For &Loop, Weight Weigh = {});

} // namespace polly::loopir

#endif
