//===- Extract.h - From LLVM IR to the model --------------------*- C++ -*-===//

#ifndef POLLY_EXTRACT_EXTRACT_H
#define POLLY_EXTRACT_EXTRACT_H

#include "polly/extract/Binding.h"
#include "polly/model/Scop.h"
#include "polly/support/Reason.h"

namespace llvm {
class AAResults;
class AssumptionCache;
class DominatorTree;
class LoopInfo;
class TargetLibraryInfo;
} // namespace llvm

namespace polly {

struct Region;

struct FunctionFacts {
  llvm::DominatorTree &DT;
  llvm::LoopInfo &LI;
  llvm::AAResults &AA;
  llvm::AssumptionCache &AC;
  const llvm::TargetLibraryInfo &TLI;
};

struct BoundScop {
  Scop Model;
  Binding IR;
};

/// Models \p R, whose IR stays as it is, in \p Budget isl operations.
Result<BoundScop> extractScop(const Region &R, const FunctionFacts &Facts,
                              isl_ctx *Ctx, unsigned Budget);

} // namespace polly

#endif
