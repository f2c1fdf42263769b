//===- Options.h - How the optimizer behaves --------------------*- C++ -*-===//

#ifndef POLLY_OPTIONS_H
#define POLLY_OPTIONS_H

#include <cstdint>
#include <vector>

namespace polly {

/// Where in LLVM's pipeline the optimizer runs.
enum class Position : uint8_t { Early, AfterInlining, BeforeVectorizer };

enum class OpenMPBackend : uint8_t { LLVM, GNU };

/// How threads share the iterations of a parallel loop.
enum class Scheduling : uint8_t { Static, Dynamic, Guided, Runtime };

/// Each field has a `-polly-*` flag; docs/flags.md describes them. A plain
/// value, so pipelines with different options can run side by side.
struct Options {
  bool Enabled = true;
  Position Where = Position::AfterInlining;
  /// Transform every nest that can be modelled, at every size.
  bool ProcessUnprofitable = false;

  bool Tiling = true;
  /// Outermost first. Loops without an entry take DefaultTileSize, and if that
  /// is 0, a size that suits the caches.
  std::vector<unsigned> TileSizes;
  unsigned DefaultTileSize = 0;
  /// Run contractions in packed kernels.
  bool PackedKernels = true;

  bool Parallel = false;
  /// 0 leaves the number to the OpenMP runtime.
  unsigned Threads = 0;
  OpenMPBackend Backend = OpenMPBackend::LLVM;
  Scheduling Sharing = Scheduling::Static;
  unsigned ChunkSize = 1;

  /// Each is taken from the target if it is 0.
  unsigned VectorRegisterBits = 0;
  unsigned VectorRegisters = 0;
  unsigned Level1CacheBytes = 0;
  unsigned Level2CacheBytes = 0;

  /// isl operations that one region may take in each stage. 0 is no limit.
  unsigned AnalysisBudget = 400000;
  unsigned DependenceBudget = 400000;
  unsigned ScheduleBudget = 600000;
  unsigned CodeGenerationBudget = 600000;

  /// Print the model and the new loops of each region to standard error.
  bool PrintScops = false;
  bool PrintSchedules = false;
  /// Count the runs of fast versions in the global `polly_fast_runs`, a 64-bit
  /// integer with weak linkage.
  bool CountFastRuns = false;
};

} // namespace polly

#endif
