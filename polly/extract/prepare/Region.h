//===- Region.h - Runs of sibling loops -------------------------*- C++ -*-===//

#ifndef POLLY_EXTRACT_PREPARE_REGION_H
#define POLLY_EXTRACT_PREPARE_REGION_H

#include "polly/Reason.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SetVector.h"

namespace llvm {
class BasicBlock;
class DominatorTree;
class Instruction;
class Loop;
class LoopInfo;
class TargetLibraryInfo;
class Value;
} // namespace llvm

namespace polly {

/// In instructions.
constexpr unsigned MaxRegionSize = 16000;
constexpr unsigned MaxStatements = 48;

/// Blocks with one entry and one regular exit. Any other edge that leaves them
/// is a side exit, which the guard must rule out.
struct Region {
  /// Outside the region. It branches straight to the first block.
  llvm::BasicBlock *Before = nullptr;
  /// In the order of execution, with each loop's blocks together. The last one
  /// holds only phis and a branch to After.
  llvm::SetVector<llvm::BasicBlock *> Blocks;
  /// Outside the region, with no other predecessor.
  llvm::BasicBlock *After = nullptr;
  /// The loop around the region, if any.
  llvm::Loop *Parent = nullptr;

  bool contains(const llvm::BasicBlock *Block) const;
  /// Whether \p V is an instruction of the region.
  bool defines(const llvm::Value *V) const;
  /// In instructions.
  size_t size() const;
  /// Whether \p A comes before \p B in the order of Blocks.
  bool precedes(const llvm::Instruction &A, const llvm::Instruction &B) const;
};

/// Whether \p Block leads only to a throw, a panic or the like.
bool isDeadEnd(const llvm::BasicBlock *Block);

/// The block whose branch ends \p L in a regular run; null if there is none
/// that each iteration passes.
llvm::BasicBlock *regularExiting(const llvm::Loop &L, const llvm::LoopInfo &LI);
llvm::BasicBlock *regularExit(const llvm::Loop &L, const llvm::LoopInfo &LI);

/// Whether the sibling \p Second can run right after \p First, with nothing in
/// between that a region cannot hold.
bool canShareRegion(const llvm::Loop &First, const llvm::Loop &Second,
                    const llvm::LoopInfo &LI,
                    const llvm::TargetLibraryInfo &TLI);

/// The smallest region around the sibling loops \p Run, which are in simplified
/// form, and around \p Calls beside them. Splits blocks at its ends, and keeps
/// the analyses up to date.
Result<Region> isolateRegion(llvm::ArrayRef<llvm::Loop *> Run,
                             llvm::DominatorTree &DT, llvm::LoopInfo &LI,
                             llvm::ArrayRef<llvm::Instruction *> Calls = {});

} // namespace polly

#endif
