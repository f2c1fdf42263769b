//===- BlockSummary.h - The straight-line code of a block -------*- C++ -*-===//

#ifndef POLLY_COST_BLOCKSUMMARY_H
#define POLLY_COST_BLOCKSUMMARY_H

#include "polly/cost/InstructionMix.h"
#include "polly/loopir/IR.h"
#include "llvm/ADT/SmallVector.h"
#include <map>
#include <set>

namespace polly {

/// By variable.
using Point = llvm::SmallVector<int64_t, 64>;

/// In wrapping arithmetic.
int64_t valueAt(const Expr &E, const Point &Values);

/// Accesses to one buffer that keep their distances.
struct AccessGroup {
  loopir::BufferId Buffer{};
  std::vector<Expr> Offsets;
  int64_t ElementBytes = 1;
  unsigned Lanes = 1;
  Expr LaneStride;
  bool IsWritten = false, IsPrefetched = false;
};

/// What a block's instances do, apart from the loops and branches beside them.
struct BlockSummary {
  /// For each run, and what LLVM moves out of the loop.
  InstructionMix Each, Once;
  /// Its instructions, however often each runs.
  double Size = 0;
  /// The cycles from one iteration to the next that a recurrence enforces.
  double Recurrence = 0;
  /// The longest chain from the load of an element to its store, and the offset
  /// of that. A short loop waits for it if the loop around comes back to it.
  double UpdateLatency = 0;
  Expr Updated;
  /// The lanes in which LLVM's vectorizer would run it.
  unsigned LanesByLLVM = 1;
  std::vector<AccessGroup> Groups;
};

/// What is around a block.
struct BlockContext {
  /// The innermost loop, or null, and the Lets inside it.
  const loopir::For *Loop = nullptr;
  std::vector<const loopir::Let *> Lets;
  std::map<loopir::BufferId, const loopir::View *> Views;
  std::set<loopir::BufferId> Registers;
};

/// Runs three iterations with value numbering, to find what is redundant, what
/// is invariant and what waits for the iteration before.
BlockSummary summarize(const loopir::Program &P, const loopir::Block &Body,
                       const BlockContext &Around, const Target &Machine);

} // namespace polly

#endif
