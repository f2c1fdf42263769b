//===- Nests.h - Which loops to try, and in what order ----------*- C++ -*-===//

#ifndef POLLY_DRIVER_NESTS_H
#define POLLY_DRIVER_NESTS_H

#include "polly/Reason.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include <optional>

namespace llvm {
class BasicBlock;
class Function;
class Loop;
class LoopInfo;
class TargetLibraryInfo;
class Value;
} // namespace llvm

namespace polly {

class PrivateCopy;

using LoopRun = llvm::SmallVector<llvm::Loop *, 4>;

LoopRun outermostLoops(const llvm::LoopInfo &LI);

/// In instructions.
constexpr unsigned LargeNest = 2500;
unsigned sizeOf(const llvm::Loop &L);
/// Whether \p Run has more stores than a region has statements, much code, or
/// that of its callees. It is then hard on the search, which may do better on
/// the nests inside.
bool isLarge(llvm::ArrayRef<llvm::Loop *> Run);

/// Whether \p L is an original that already has a fast version.
bool isVersioned(const llvm::Loop *L);

/// Whether \p V comes from an element that changes with each iteration of \p L.
bool dependsOnData(const llvm::Value *V, const llvm::Loop &L);
/// The same for a value that \p L carries, such as its counter.
bool isCarried(const llvm::Value *V, const llvm::Loop &L);

/// Obstacles that no canonicalization removes. With \p SeesOriginals, a fast
/// version is none.
std::optional<Reason> obstacleIn(const llvm::Function &F);
std::optional<Reason> obstacleIn(const llvm::Loop &L,
                                 const llvm::TargetLibraryInfo &TLI,
                                 bool SeesOriginals = false);

/// Inlines calls and unrolls small loops. Users see their own loops instead.
void prepareForOptimizer(PrivateCopy &Copy);

/// False for a single loop that is short, or that stores where data says.
bool mayGainFromFusion(const llvm::Loop &L);

/// Whether \p Second may run soon after \p First, which is all that can be told
/// before canonicalization.
bool areNeighbours(const llvm::Loop &First, const llvm::Loop &Second,
                   const llvm::TargetLibraryInfo &TLI);

/// The longest runs of sibling loops first; after a failure, their parts.
class NestQueue {
public:
  NestQueue(const llvm::LoopInfo &LI, const llvm::TargetLibraryInfo &TLI,
            bool MergesNests);

  /// None at the end. \p LI may be newer than the last one.
  LoopRun next(const llvm::LoopInfo &LI);
  /// Queues what may succeed where \p Run did not. Returns whether \p Why is
  /// the last word on its loops.
  bool giveUp(llvm::ArrayRef<llvm::Loop *> Run, const Reason &Why,
              const llvm::LoopInfo &LI);

private:
  void add(llvm::ArrayRef<llvm::Loop *> Siblings, const llvm::LoopInfo &LI);

  const llvm::TargetLibraryInfo &TLI;
  bool MergesNests;
  /// By their headers, which outlive the analyses. The last is next.
  llvm::SmallVector<llvm::SmallVector<llvm::BasicBlock *, 4>> Pending;
};

/// The names of regions, from their blocks as they are when this is made.
class RegionNames {
public:
  RegionNames(const llvm::Function &F, const llvm::LoopInfo &LI);
  /// `%header---%exit`.
  std::string of(llvm::ArrayRef<llvm::Loop *> Run) const;
  std::string headerOf(const llvm::Loop &L) const;

private:
  /// By header.
  llvm::DenseMap<const llvm::BasicBlock *, std::pair<std::string, std::string>>
      Ends;
};

} // namespace polly

#endif
