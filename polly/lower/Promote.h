//===- Promote.h - Values that wait in a buffer -----------------*- C++ -*-===//
//
// Packing, a tile of sums in registers and a GPU's staging all do the same:
// they fill a buffer, run the statement on it, and copy back what it stores.
// Each chooses only the layout, and the loops that walk it.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOWER_PROMOTE_H
#define POLLY_LOWER_PROMOTE_H

#include "polly/lower/Slice.h"
#include "llvm/ADT/ArrayRef.h"

namespace polly {

/// A value of an instance, and the place that holds it.
struct Promoted {
  loopir::ValueId Value;
  loopir::Address Place;
};
using Promotion = llvm::SmallVector<Promoted, 2>;

/// Computes \p Values as the source of \p Code does, and stores them.
loopir::Instance fillPlaces(Slice Code, llvm::ArrayRef<Promoted> Values);
/// Stores zeros in their stead, as padding.
loopir::Instance clearPlaces(const loopir::Instance &Source,
                             llvm::ArrayRef<Promoted> Values);
/// With \p OnlyChanges, it does not write what is there already.
loopir::Instance copyPlace(loopir::Type T, const loopir::MemoryAccess &From,
                           const loopir::MemoryAccess &To,
                           bool OnlyChanges = false);

/// The source of \p Code, which takes \p Operands from their places. \p Sums
/// are its loads of what it stores, in the order of the stores. They are
/// updated in their places, and keep their values unless \p Runs.
loopir::Instance promote(Slice Code, llvm::ArrayRef<Promoted> Operands,
                         llvm::ArrayRef<Promoted> Sums, const Expr &Runs);

} // namespace polly

#endif
