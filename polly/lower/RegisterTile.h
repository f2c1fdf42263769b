//===- RegisterTile.h - The innermost part of a contraction -----*- C++ -*-===//
//
// The sums of a tile are loaded into registers, updated step by step in the
// original order, and stored. A tile at an edge or on a diagonal goes through a
// spare tile, and takes masked steps where the domain cuts the reduction. A
// tile that lacks whole vectors runs the others one by one.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_REGISTERTILE_H
#define POLLY_LOWER_REGISTERTILE_H

#include "polly/lower/Panels.h"

namespace polly {

/// Appends the code that updates one tile of the output from packed operands.
class RegisterTile {
public:
  /// Appends the allocation of the spare tile.
  RegisterTile(loopir::BlockBuilder &B, const loopir::Contract &K,
               const Panels &Rows, const Panels &Columns);

  /// Where the tile at At finds its operands for the reduction steps Steps.
  struct Task {
    Coordinates At;
    Expr RowPanel, ColumnPanel;
    ExprRange Steps;
  };
  void add(const Task &Own);

private:
  /// One part of the output.
  struct Sum {
    loopir::ValueId Load;
    const loopir::Instr *Store;
    /// The tile in use, which is in the output or the spare one, and the
    /// registers.
    loopir::BufferId Current, Spare, Registers;
    int64_t ElementBytes, RowBytes;
    /// Of the tile in use.
    Expr Pitch = 0;
    /// Whether it goes straight to an output whose rows lie anywhere.
    Expr IsDirect = 0;
    /// Whether it goes through the spare tile, and then in whole rows.
    Expr IsCopied = 0, HasWholeRows = 0;

    const loopir::Address &output() const;
    loopir::Address at(loopir::BufferId Tile, const Expr &Row,
                       const Expr &Column) const;
  };

  Expr extremeOf(const Expr &Face, bool Lowest) const;
  Expr holdOnTile(llvm::ArrayRef<Expr> Faces, bool Everywhere) const;
  ExprRange stepsInside(const Task &Own, bool Everywhere) const;
  Coordinates atStep(const Task &Own, const Expr &Step) const;

  loopir::Instance
  update(const Task &Own, const Expr &Step, const Expr &Row, const Expr &Column,
         llvm::function_ref<loopir::Address(const Sum &)> PlaceOf,
         const Expr &IsInside, bool IsOpen = false) const;
  void copy(const Sum &Part, const loopir::Address &From,
            const loopir::Address &To, bool OnlyChanges = false);
  void locate(const Task &Own, Sum &Part);
  void copySpare(const Task &Own, const Sum &Part, bool IsBack);
  Expr areAllOpen(const Task &Own, const Expr &Step);
  bool hasNarrowForm() const;
  Expr placesIn(const Task &Own, const Panels &Side) const;
  loopir::Instance sumOffsets(const Task &Own, const Expr &Step,
                              const Expr &Column,
                              const loopir::Address &Total) const;
  void addWholeSteps(const Task &Own, const ExprRange &Steps,
                     const Expr &FirstColumn, unsigned Width);
  void addSteps(const Task &Own, const ExprRange &Steps);

  loopir::BlockBuilder &B;
  const loopir::Contract &K;
  const Panels &Rows, &Columns;
  std::vector<Sum> Sums;
};

} // namespace polly

#endif
