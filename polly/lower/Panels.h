//===- Panels.h - The packed operands of a contraction ----------*- C++ -*-===//
//
// A panel holds, for each reduction step, each operand's values for the rows or
// the columns of one tile. Places outside the domain hold zeros, and no sum
// that is kept depends on them.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_PANELS_H
#define POLLY_LOWER_PANELS_H

#include "polly/loopir/BlockBuilder.h"
#include "polly/lower/Promote.h"
#include "llvm/ADT/ArrayRef.h"

namespace polly {

/// Values for the counters of a contraction's axes.
class Coordinates {
public:
  Coordinates with(loopir::VarId Counter, Expr Value) const;
  /// With \p Counter moved on by \p Distance.
  Coordinates ahead(loopir::VarId Counter, const Expr &Distance) const;

  Expr operator()(Expr E) const;
  loopir::Address operator()(loopir::Address Place) const;
  loopir::Instance operator()(loopir::Instance Own) const;

private:
  std::vector<std::pair<loopir::VarId, Expr>> Values;
};

/// The tiles that \p Axes have: of \p Width along the last, and of 1 along the
/// others.
Expr tileCount(llvm::ArrayRef<loopir::Contract::Axis> Axes, unsigned Width);

/// \p At, moved to the start of tile number \p Tile. Appends the variables.
Coordinates seekTile(loopir::BlockBuilder &B, Coordinates At,
                     llvm::ArrayRef<loopir::Contract::Axis> Axes,
                     unsigned Width, Expr Tile);

/// The rows or the columns of a contraction, and the buffer that they are
/// packed into.
class Panels {
public:
  Panels(loopir::BlockBuilder &B, const loopir::Contract &K,
         const loopir::Contract::Side &Side, const char *Name);

  /// The last axis, along which a tile lies.
  loopir::VarId counter() const { return Side.Axes.back().Counter; }
  /// In terms of the counter at the start of a tile: its last place in the
  /// range, and whether that is its last place.
  Expr lastPlace() const;
  Expr isComplete() const;
  /// The lowest or highest value of \p Face on a tile.
  Expr extremeOf(const Expr &Face, bool Lowest) const;

  /// Whether an operand is contiguous in memory along the tile.
  bool isAdjacent() const;

  /// Appends the packing of the reduction steps \p Steps for the tile at \p At.
  /// Step 0 would be at the offset \p Panel.
  void pack(const Coordinates &At, const Expr &Panel,
            const ExprRange &Steps) const;
  /// The operands of one place, in the step that starts at the offset \p Start.
  Promotion operandsAt(const Expr &Start, const Expr &Place) const;

  /// Whether the Gate is open at all places of one step.
  loopir::Address allOpen(const Expr &Panel, const Expr &Step) const;

  const loopir::Contract::Side &Side;
  /// A boolean operand of the rows. Each step ends in a flag for it.
  std::optional<loopir::ValueId> Gate;
  loopir::BufferId Memory;
  int64_t StepBytes = 0;

private:
  bool isPacked(const loopir::Address &Place) const;
  bool isAdjacent(const loopir::Address &Place) const;
  /// Appends what one step needs, given whether it is one of the FullSteps.
  using StepBody =
      llvm::function_ref<void(const Coordinates &, const Expr &, bool)>;
  void forEachStep(const Coordinates &At, size_t Level, const Expr &Outer,
                   llvm::ArrayRef<ExprRange> Prefixes, bool SplitsFull,
                   StepBody Body) const;
  void prefetch(const Coordinates &At, const Expr &Step) const;
  void storeOperands(const Coordinates &At, const Expr &Start,
                     const Expr &Place,
                     llvm::ArrayRef<loopir::ValueId> Sources) const;
  void flagSteps(const Coordinates &At, const Expr &Panel,
                 const ExprRange &Steps) const;
  void packWholeStep(const Coordinates &At, const Expr &Start,
                     bool IsFull) const;
  void packPartialStep(const Coordinates &At, const Expr &Start) const;
  /// Whether the step at \p At needs all places of the tile, or any.
  Expr needsPlaces(const Coordinates &At, bool All) const;

  loopir::BlockBuilder &B;
  const loopir::Contract &K;
};

/// Packing reads this many rows of a matrix at a time.
constexpr int64_t StepsAtATime = 8;

} // namespace polly

#endif
