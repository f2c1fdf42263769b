//===- Walk.h - One pass over a region in program order ---------*- C++ -*-===//

#ifndef POLLY_EXTRACT_WALK_H
#define POLLY_EXTRACT_WALK_H

#include "polly/extract/Memory.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace llvm {
class BranchInst;
class CmpInst;
class MemIntrinsic;
class StoreInst;
} // namespace llvm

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

/// A memset, memcpy or memmove, as a loop over elements.
struct Sweep {
  unsigned Loop = 0;
  isl::Set Domain;
  unsigned Destination = 0;
  /// NoIndex for a memset, which stores Fill.
  unsigned Source = NoIndex;
  llvm::Value *Fill = nullptr;
};

/// Finds the iterations of each block and the address of each access, and meets
/// their obligations as the program meets them.
class Walk {
public:
  Walk(Extraction &X, Symbols &Names, Evaluator &Values, Assumptions &Guard,
       Memory &Arrays)
      : X(X), Names(Names), Values(Values), Guard(Guard), Arrays(Arrays) {}

  bool run();
  /// Whether meet() would need nothing that is known to be impossible.
  bool canMeet(const Obligations &Needs);
  bool meet(const Obligations &Needs);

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

  /// Two for a pointer that alternates between buffers.
  llvm::DenseMap<const llvm::Instruction *, llvm::SmallVector<unsigned, 2>>
      References;
  llvm::DenseMap<const llvm::Instruction *, Sweep> Sweeps;
  /// The checks that read data. They are safe only after all others.
  std::vector<Check> Scans;

private:
  /// A test of data that is assumed to be Enters, so that a loop always runs.
  struct Skip {
    llvm::CmpInst *Test;
    bool Enters;
    llvm::SmallVector<const llvm::Loop *, 2> Moving;
  };
  bool assumeNoSkip(llvm::BranchInst &Branch);
  llvm::SmallVector<const llvm::Loop *, 2> loopsOfBox(llvm::LoadInst &Load);
  bool prepareScans();
  /// Whether the original runs \p Block in all of its domain, on any data.
  bool runsOnAnyData(const llvm::BasicBlock *Block) const;

  bool meetHoist(llvm::Instruction &I);
  isl::Set inFirstIterations(isl::Set Domain, const llvm::Loop *Innermost);
  void scanLengthsBefore(const llvm::Instruction &I);
  bool finishTables();
  /// A check that may scan a whole table, and so must wait for finishTables.
  void requireLater(Expr Holds, llvm::Instruction *At);
  isl::Set firstIterations(const llvm::BasicBlock *Block);
  isl::Set domainAround(const llvm::Instruction *At, unsigned Depth) const;

  llvm::SmallVector<llvm::BasicBlock *, 2>
  regularSuccessors(const llvm::BasicBlock *Block) const;
  bool alwaysReaches(const llvm::BasicBlock *From,
                     const llvm::BasicBlock *To) const;
  bool enterBlock(llvm::BasicBlock *Block);
  bool enterLoop(const llvm::Loop *L);
  bool assumeLoopRuns(const llvm::Loop *L, const LoopBound &Bound,
                      const isl::Set &Body);
  bool visitBranch(llvm::BranchInst &Branch);
  bool ruleOutExit(llvm::BranchInst &Branch, llvm::Value *Test, bool Stays);
  std::optional<bool> ruleOutByTable(llvm::BranchInst &Branch,
                                     llvm::Value *Test, bool Stays);

  /// The address of \p Load, if the guard can read all that it reads.
  std::optional<Symbolic> unchangedEntry(llvm::LoadInst &Load);
  bool isTable(llvm::LoadInst &Load);
  /// The least or the greatest value that \p Load, which isTable, can give.
  std::optional<Polynomial> extremeOf(llvm::LoadInst &Load,
                                      Parameter::Kind Which);
  std::optional<ExprRange> rangeOfData(llvm::Value *V, llvm::Instruction &At,
                                       unsigned Distance);
  std::optional<ExprRange> rangeOfAddress(llvm::Instruction &Access,
                                          const Symbolic &Object);

  bool visitAccess(llvm::Instruction &I);
  bool visitSweep(llvm::MemIntrinsic &Call);
  llvm::Type *elementTypeOf(llvm::MemIntrinsic &Call, const Symbolic &Target,
                            const Polynomial &Length);

  Extraction &X;
  Symbols &Names;
  Evaluator &Values;
  Assumptions &Guard;
  Memory &Arrays;
  std::map<const llvm::BasicBlock *, BlockFacts> Blocks;
  /// The iterations of each loop that go on past its regular exit.
  llvm::DenseMap<const llvm::Loop *, isl::Set> Continuing;
  Obligations Met;
  llvm::SmallPtrSet<llvm::Value *, 8> Hoisted;
  std::vector<Skip> Skips;
  /// The lengths of rows that side exits test.
  std::vector<TableRead> Lengths;
  /// What scanLengthsBefore last covered: how many of them, inside which loop.
  std::pair<size_t, const llvm::Loop *> ScannedLengths;
  std::vector<std::function<bool()>> LateChecks;
  llvm::SmallPtrSet<const llvm::BasicBlock *, 8> Skippable;
};

} // namespace polly

#endif
