//===- Tile.h - The register tile of a packed kernel ------------*- C++ -*-===//
//
// A panel holds, for each reduction step, each operand's values for the rows or
// the columns of one tile.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_CODEGEN_TILE_H
#define POLLY_CODEGEN_TILE_H

#include "polly/codegen/Emitter.h"

namespace polly {

/// The rows or the columns of a kernel.
struct Side {
  Side(const Emitter &E, const Code &Call, bool IsRows);

  /// Where operand number \p Operand is for place \p Place of the tile, given
  /// the start of a step.
  llvm::Value *pointerTo(Emitter &E, llvm::Value *Step, unsigned Operand,
                         llvm::Value *Place) const;

  const std::vector<Kernel::Axis> &Axes;
  const std::vector<unsigned> &Operands;
  const std::vector<Expr> &Faces;
  std::vector<llvm::Type *> Types;
  unsigned Width;
  int64_t BlockTiles, StepBytes;
};

/// A function (Outputs, RowPanel, ColumnPanel, Steps) that loads a tile of sums
/// through the array of row pointers Outputs, runs at least one step, and
/// stores it.
Closure outlineTile(Emitter &E, const Code &Call);

/// Emits one step for the tile's row number \p Row, in the lanes of \p Mask.
void emitMaskedRow(Emitter &E, const Code &Call, llvm::Value *Output,
                   llvm::Value *RowStep, llvm::Value *ColumnStep,
                   llvm::Value *Row, llvm::Value *Mask);

} // namespace polly

#endif
