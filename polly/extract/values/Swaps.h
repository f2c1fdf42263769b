//===- Swaps.h - Pointers that trade places in memory -----------*- C++ -*-===//
//
// A time loop that ends in `u.swap(v)` loads other pointers in each step. But
// they are only the two that it started with, in turns.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_EXTRACT_VALUES_SWAPS_H
#define POLLY_EXTRACT_VALUES_SWAPS_H

#include "polly/extract/Extraction.h"
#include <map>

namespace llvm {
class LoadInst;
class StoreInst;
} // namespace llvm

namespace polly {

class Swaps {
public:
  /// Eight bytes at a fixed address, which each iteration of L overwrites once.
  struct Cell {
    const llvm::Loop *L;
    llvm::Value *Base;
    int64_t Offset;
    llvm::StoreInst *Store;
  };
  /// What a load gives in the iterations of L, round and round.
  struct Turns {
    const llvm::Loop *L;
    llvm::SmallVector<llvm::Value *, 3> Values;
    /// Whether it trades places along with its neighbour, as a length does with
    /// its pointer.
    bool HasCompany;
  };

  explicit Swaps(Extraction &X);

  /// The turns hold only if no other store hits one of these.
  llvm::ArrayRef<Cell> cells() const { return Cells; }
  /// Adds loads of the first values ahead of the region.
  std::optional<Turns> turnsOf(llvm::LoadInst &Load);

private:
  const Cell *cellOf(llvm::Value *Access) const;
  const Cell *sourceOf(const Cell &Own) const;
  llvm::SmallVector<const Cell *, 3> circleFrom(const Cell *First) const;

  Extraction &X;
  std::vector<Cell> Cells;
  std::map<std::pair<const Cell *, llvm::Type *>, llvm::Value *> FirstValues;
};

} // namespace polly

#endif
