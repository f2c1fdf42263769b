//===- Extract.h - From LLVM IR to the model --------------------*- C++ -*-===//

#ifndef POLLY_EXTRACT_EXTRACT_H
#define POLLY_EXTRACT_EXTRACT_H

#include "polly/Options.h"
#include "polly/Reason.h"
#include "polly/extract/Binding.h"
#include "polly/model/Scop.h"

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
  /// Why it has compound statements or gates, if it has.
  std::optional<Reason> Obstacle = {};
};

/// Who will read a model.
enum class Reader : uint8_t {
  /// It needs only the range of an array that is just read.
  Optimizer,
  /// Such arrays get their shapes too, and dead stores are listed.
  User,
  /// The guard also keeps their rows apart, so that their subscripts can be
  /// compared with those of another region.
  OtherRegions,
};

/// Models \p R, whose IR stays as it is.
Result<BoundScop> extractScop(const Region &R, const FunctionFacts &Facts,
                              isl_ctx *Ctx, const Options &Opts, Reader For);

} // namespace polly

#endif
