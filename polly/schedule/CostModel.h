//===- CostModel.h - Cycles, roughly ----------------------------*- C++ -*-===//
//
// A loop body takes as long as the slowest of three things: issuing its
// instructions, waiting for a recurrence, and moving its cache lines. The
// rates come from the target's family; only ratios of costs matter.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_SCHEDULE_COSTMODEL_H
#define POLLY_SCHEDULE_COSTMODEL_H

#include "polly/machine/Target.h"
#include "polly/schedule/Profile.h"

namespace polly {

/// One of the loops around a body, outermost first.
struct Level {
  unsigned Loop = 0;
  /// The loop's position among the dimensions of the statements in it.
  unsigned Dimension = 0;
  /// If not 0, this loop steps over tiles, and a later level over their points.
  unsigned TileSize = 0;
  unsigned Lanes = 1, Copies = 1;
  /// See ScheduleNode.
  bool JoinsRows = false;
  /// Whether threads are expected to share its iterations.
  bool IsShared = false;

  unsigned width() const { return Lanes * Copies; }
  bool isPlain() const { return TileSize == 0 && width() == 1; }
};

/// For the user to read.
std::string nameOf(const Scop &S, const Level &L);

/// Statements that run one after another in the same innermost loop.
struct Body {
  llvm::SmallVector<const PieceProfile *, 4> Pieces;
  llvm::SmallVector<Level, 8> Levels;
  /// For each array, how many outer levels hold all of its accesses.
  llvm::SmallVector<uint8_t, 32> SharedLevels;
  /// The cycles from one iteration of the innermost loop to the next that a
  /// recurrence enforces.
  double Recurrence = 0;
  /// Of each iteration of a vector loop, those that run by themselves.
  double SerialOperations = 0;
  /// Whether each copy of a jammed loop waits for the one before.
  bool JamSharesChain = false;
  /// Whether LLVM will vectorize the innermost loop as a reduction.
  bool IsReorderable = false;
  /// Whether this is the code as written, with its borders and exits.
  bool IsOriginal = false;
  /// Whether the jammed copies are rows that an innermost loop takes turns on.
  bool IsWavefront = false;
  /// Inside tiles in time: the steps that one fetch from memory serves.
  double StepsInCache = 1;

  const BodyProfile &profileOf(const PieceProfile &P, bool IsVector) const {
    return IsVector && !IsOriginal ? *P.Interior : *P.Whole;
  }
};

class CostModel {
public:
  CostModel(const Scop &S, const Target &Machine,
            const std::map<unsigned, Destination> &Destinations)
      : S(S), Machine(Machine), Destinations(Destinations) {}

  double cyclesOf(const Body &B) const;
  /// \p Outer are the loops around the kernel.
  double cyclesOf(const PieceProfile &P, const Contraction &C,
                  llvm::ArrayRef<Level> Outer) const;

  /// The longest chain from the load of access \p Access to a store.
  double latencyFrom(const BodyProfile &Body, unsigned Access) const;

private:
  const Scop &S;
  const Target &Machine;
  const std::map<unsigned, Destination> &Destinations;
};

} // namespace polly

#endif
