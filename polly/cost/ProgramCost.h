//===- ProgramCost.h - The cycles of the loop IR at given sizes -*- C++ -*-===//
//
// It walks the program as a run would, but takes only a few iterations of each
// loop to stand for the rest. So it counts packing, masks and remainders like
// all other code. A loop takes as long as the slowest of issuing its
// instructions, waiting for a recurrence, and moving its cache lines.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_COST_PROGRAMCOST_H
#define POLLY_COST_PROGRAMCOST_H

#include "polly/cost/BlockSummary.h"

namespace polly {

/// By counter. A loop of constant length that has none, inside one that has, is
/// unrolled into that.
using CompiledLoops = std::map<loopir::VarId, std::vector<CompiledLoop>>;

class ProgramCost {
public:
  /// \p Lowered has been through all passes. Where \p Compiled has a loop, its
  /// instructions count instead of the program's.
  ProgramCost(loopir::Program Lowered, const Target &Machine,
              const CompiledLoops &Compiled = {});
  ProgramCost(const ProgramCost &) = delete;
  ProgramCost &operator=(const ProgramCost &) = delete;

  /// Infinite if the program may not run. \p Parameters are the first
  /// variables.
  double cyclesAt(const Point &Parameters) const;
  /// Of its code, each counted once.
  double instructions() const;

private:
  friend class Evaluation;

  struct BlockNode {
    /// A statement that is no instance, with the numbers of its bodies.
    struct Step {
      const loopir::Stmt *S;
      llvm::SmallVector<unsigned, 2> Bodies;
    };
    std::vector<Step> Steps;
    BlockSummary Summary;
    unsigned Loop = 0;
    /// The statements that give its variables their values, in order.
    std::vector<const loopir::Stmt *> Definitions;
  };

  struct LoopNode {
    /// Widest first.
    std::vector<CompiledLoop> Forms;
    /// Whether those have the instructions of its blocks.
    bool HasBodies = false;
    /// Whether bounds or branches inside it depend on its counter.
    bool Steers = false;
    bool IsInnermost = false;
    unsigned Parent = 0;
    const loopir::For *Source = nullptr;
    /// The cycles from one entry to the next that an update enforces.
    double EntryLatency = 0;
    /// Offsets in one array that LLVM's vectors need apart, and whose ranges it
    /// compares once for the whole loop around.
    std::vector<std::pair<Expr, Expr>> Checked;
    /// Those known only at run time, with the element's size.
    std::vector<std::pair<Expr, int64_t>> Strides;
  };

  unsigned addBlock(const loopir::Block &Body, BlockContext Around,
                    BlockNode Node, const CompiledLoops &Compiled);
  unsigned addLoop(const loopir::For &Loop, BlockContext Around, BlockNode Node,
                   const CompiledLoops &Compiled);

  void readInnermost(LoopNode &Loop, const BlockSummary &Body, bool IsByLLVM);

  loopir::Program P;
  const Target &Machine;
  /// The first of each stands for the whole program.
  std::vector<BlockNode> Blocks;
  std::vector<LoopNode> Loops;
};

} // namespace polly

#endif
