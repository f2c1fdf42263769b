//===- BlockDomains.h - The iterations in which each block runs -*- C++ -*-===//

#ifndef POLLY_EXTRACT_CONTROL_BLOCKDOMAINS_H
#define POLLY_EXTRACT_CONTROL_BLOCKDOMAINS_H

#include "polly/extract/memory/Memory.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace polly {

struct BlockFacts {
  /// The iterations in which the block may run.
  isl::Set Domain;
  /// Whether it runs in all of them, whatever the data.
  bool IsCertain = true;
  /// A dominator that runs exactly when this block does, or null.
  llvm::BasicBlock *Twin = nullptr;
  /// The iterations that take the first successor, if the branch has two that
  /// both matter and data does not decide.
  isl::Set Taken;
  /// Whether data decides between two successors.
  bool BranchesOnData = false;
};

/// What the parts of the walk over a region share.
struct WalkContext {
  Extraction &X;
  Symbols &Names;
  Evaluator &Values;
  Assumptions &Guard;
  Memory &Arrays;
};

/// Answers for the blocks that the walk has reached.
class BlockDomains : WalkContext {
public:
  explicit BlockDomains(const WalkContext &Shared) : WalkContext(Shared) {}

  /// Null for a block that never runs.
  const BlockFacts *factsOf(const llvm::BasicBlock *Block) const;
  /// Whether the edge, which is no back edge, is ever taken.
  bool isLive(const llvm::BasicBlock *From, const llvm::BasicBlock *To) const;
  /// The iterations of \p To that may come from \p From.
  isl::Set arrivals(const llvm::BasicBlock *From,
                    const llvm::BasicBlock *To) const;
  /// The parameters for which \p Block would run if the guard did not hold. For
  /// one that never runs, they may be too many.
  isl::Set parametersThatReach(const llvm::BasicBlock *Block) const;
  /// Whether the original runs \p Block in all of its domain, on any data.
  bool runsOnAnyData(const llvm::BasicBlock *Block) const;
  /// The parameters for which \p Block runs in the first iteration of each loop
  /// around it. Only then has every check of what comes before it been made.
  isl::Set firstIterations(const llvm::BasicBlock *Block) const;
  /// The part of \p Domain in the first iteration of \p Innermost and of the
  /// loops around that.
  isl::Set inFirstIterations(isl::Set Domain,
                             const llvm::Loop *Innermost) const;
  /// Iterations that include all in which \p At runs, or null.
  isl::Set domainAround(const llvm::Instruction *At, unsigned Depth) const;

  /// These leave out side exits.
  llvm::SmallVector<llvm::BasicBlock *, 2>
  regularSuccessors(const llvm::BasicBlock *Block) const;
  bool alwaysReaches(const llvm::BasicBlock *From,
                     const llvm::BasicBlock *To) const;

  std::map<const llvm::BasicBlock *, BlockFacts> Blocks;
  /// The iterations of each loop that go on past its regular exit.
  llvm::DenseMap<const llvm::Loop *, isl::Set> Continuing;
};

} // namespace polly

#endif
