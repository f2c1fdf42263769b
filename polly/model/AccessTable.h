//===- AccessTable.h - A statement's subscripts, compared without isl -----===//
//
// A large body has thousands of accesses, whose subscripts are a few functions
// plus constants. isl sees only those functions, and boxes of constants.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_MODEL_ACCESSTABLE_H
#define POLLY_MODEL_ACCESSTABLE_H

#include "polly/model/Scop.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include <map>

namespace polly {

/// A box of elements around that of an access.
struct AccessBox {
  /// The accesses that lie in it.
  llvm::SmallVector<unsigned, 2> Members;
  /// For each subscript, counted from that of the first member.
  llvm::SmallVector<std::pair<int64_t, int64_t>, 4> Offsets;
};

/// Takes accesses by their numbers.
class AccessTable {
public:
  explicit AccessTable(const Statement &Stmt);

  /// Whether the two always name the same element, or never. Only in a written
  /// array does the guard see to it that different elements are different
  /// bytes.
  bool areSame(unsigned A, unsigned B) const;
  bool areApart(unsigned A, unsigned B) const;
  /// By how much a subscript of \p A exceeds that of \p B, if that is fixed.
  std::optional<int64_t> gap(unsigned A, unsigned B, unsigned Subscript) const;
  int64_t constantOf(unsigned A, unsigned Subscript) const {
    return Rows[A].Subscripts[Subscript].Constant;
  }
  /// The first access whose subscripts differ from those of \p A by constants.
  unsigned leaderOf(unsigned A) const { return Rows[A].Leader; }

  DimensionSet dimensionsOf(unsigned A) const;
  DimensionSet dimensionsOf(unsigned A, unsigned Subscript) const;
  std::optional<int64_t> slopeOf(unsigned A, unsigned Subscript,
                                 unsigned Dimension) const;

  /// Boxes with exactly the elements of \p Accesses.
  std::vector<AccessBox> cover(llvm::ArrayRef<unsigned> Accesses) const;
  /// Boxes with at least the elements of \p Array that the statement touches.
  /// Each is one element, unless there are many.
  std::vector<AccessBox> summarize(unsigned Array) const;

  /// The elements of \p Box for each instance of \p Domain.
  isl::Map relation(const Scop &S, const AccessBox &Box,
                    const isl::Set &Domain) const;

private:
  /// A subscript without its constant.
  struct LinearPart {
    isl::PwAff Value;
    DimensionSet Dimensions;
    llvm::SmallVector<std::optional<int64_t>, 4> Slopes;
  };
  struct Subscript {
    unsigned Linear;
    int64_t Constant;
  };
  struct Row {
    llvm::SmallVector<Subscript, 4> Subscripts;
    unsigned Leader = 0;
    /// Equal for accesses that the same instances make; 0 for all instances.
    unsigned Where = 0;
  };

  Subscript split(const isl::PwAff &Whole);
  /// The accesses that agree in all but the constants of the subscripts that
  /// \p IsFree accepts, each lot in its hull.
  std::vector<AccessBox>
  hulls(llvm::ArrayRef<unsigned> Accesses,
        llvm::function_ref<bool(const LinearPart &)> IsFree) const;

  const Statement &Stmt;
  std::vector<LinearPart> Parts;
  std::vector<Row> Rows;
};

} // namespace polly

#endif
