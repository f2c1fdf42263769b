//===- SharedPanels.h - The operands of a contraction on a GPU --*- C++ -*-===//

#ifndef POLLY_GPU_SHAREDPANELS_H
#define POLLY_GPU_SHAREDPANELS_H

#include "polly/lower/Panels.h"

namespace polly::gpu {

/// The rows or the columns of a block's tile, on their way from global memory
/// through shared memory into registers. A place counts through all axes of
/// the side, and a step through all those of the reduction.
class SharedPanels {
public:
  /// The tile starts at the place \p First. Appends the buffers.
  SharedPanels(loopir::BlockBuilder &B, const loopir::Contract &K,
               const loopir::Contract::Side &Side, Expr Thread, Expr First);

  /// The place of the thread's element \p Number.
  Expr placeOf(unsigned Number) const;
  Expr exists(const Expr &Place) const { return atLeast(Count - 1, Place); }
  /// Of the last axis, in this tile. For a side with one axis.
  ExprRange range() const;

  /// Appends the thread's share of loading the group that starts at \p Step.
  void fetch(const Expr &Step, const Expr &LastStep) const;
  /// Appends the stores of that to a half of the shared memory.
  void put(const Expr &Half) const;
  /// Appends the loads of the thread's own operands for one step of a half.
  void take(const Expr &Half, const Expr &Step) const;
  /// Those of the element \p Number.
  Promotion taken(unsigned Number) const {
    return placesIn(&Operand::Taken, Number);
  }

  const loopir::Contract::Side &Side;

private:
  struct Operand {
    loopir::ValueId Value;
    loopir::TypeId Element;
    loopir::BufferId Shared, Fetched, Taken;
  };

  void findLoads();
  /// The loads that take adjacent elements along \p Counter.
  std::vector<loopir::ValueId> loadsAlong(loopir::VarId Counter) const;
  /// Of the thread's element \p Number in a group: its place in the tile, and
  /// its step.
  std::pair<Expr, Expr> shareOf(int64_t Number) const;
  Expr positionOf(const Expr &Place) const;
  loopir::Address slot(const Operand &Own, const Expr &Half, const Expr &Step,
                       const Expr &Position) const;
  Expr meetsFaces(const Coordinates &At) const;
  Promotion placesIn(loopir::BufferId Operand::*Buffer, int64_t Number) const;
  void fetchVectors(const Coordinates &At,
                    llvm::ArrayRef<loopir::ValueId> Wide) const;

  loopir::BlockBuilder &B;
  const loopir::Contract &K;
  Expr Thread, First, Count;
  /// Neighbouring threads own neighbouring columns, so that C coalesces.
  bool IsColumns;
  /// The places of the tile, the elements that a thread fetches, and those that
  /// it takes in one load.
  int64_t Width, Share, Chunk;
  bool FetchesAlongSteps = false;
  std::vector<Operand> Operands;
  std::vector<loopir::ValueId> Loads;
};

} // namespace polly::gpu

#endif
