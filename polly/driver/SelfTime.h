//===- SelfTime.h - How much of a program a nest takes ----------*- C++ -*-===//

#ifndef POLLY_DRIVER_SELFTIME_H
#define POLLY_DRIVER_SELFTIME_H

#include "polly/driver/Journal.h"

namespace llvm {
class Function;
class Loop;
class Module;
} // namespace llvm

namespace polly {

/// The instructions that \p L runs in a call of \p Host, or in all calls if
/// there is a profile. A guess, to sort nests by.
double estimateWork(const llvm::Loop &L, const llvm::Function &Host);

/// Makes \p M time the nests that \p Log has as left alone, without the loops
/// in them that call functions or have verdicts of their own. Returns whether
/// there were any.
bool timeNestsLeftAlone(llvm::Module &M, const Journal &Log);

} // namespace polly

#endif
