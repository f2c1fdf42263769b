//===- Lower.h - From a plan to the loop IR that is emitted -----*- C++ -*-===//

#ifndef POLLY_LOWER_LOWER_H
#define POLLY_LOWER_LOWER_H

#include "polly/Options.h"
#include "polly/loopir/IR.h"
#include "polly/model/Schedule.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace polly {

/// The names of the passes, in order.
llvm::ArrayRef<llvm::StringRef> loweringPasses();

/// Sees the program after the pass of that name.
using PassObserver =
    llvm::function_ref<void(llvm::StringRef, const loopir::Program &)>;

/// Shows \p P to \p After, and verifies it if the options say so.
void finishPass(llvm::StringRef Name, const loopir::Program &P,
                const Options &Opts, PassObserver After);

Result<loopir::Program> lowerPlan(const Scop &S, const Plan &Chosen,
                                  const Options &Opts, PassObserver After = {});

} // namespace polly

#endif
