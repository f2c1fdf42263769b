//===- DataSum.h - An address or an index that data decides -----*- C++ -*-===//
//
// In `a[(column[p] + 1) * n + j]`, the offset is `n + j`, plus `n` times the
// loaded value. That one form gives the range of an access for the guard, its
// footprint for the dependences, and its stride for the vectorizer.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_EXTRACT_MEMORY_DATASUM_H
#define POLLY_EXTRACT_MEMORY_DATASUM_H

#include "polly/extract/control/Discharger.h"
#include "llvm/ADT/MapVector.h"

namespace polly {

/// A polynomial, plus multiples of the integers that are none. Those count as
/// signed, and all of this arithmetic wraps at 64 bits.
class DataSum {
public:
  using Filter = llvm::function_ref<bool(const llvm::Value *)>;

  /// As \p At sees the values. It looks only inside those that \p MaySplit.
  DataSum(const WalkContext &Shared, Discharger &Checks, llvm::Instruction &At,
          Filter MaySplit = nullptr)
      : Shared(Shared), Checks(Checks), At(At), MaySplit(MaySplit) {}

  /// \p Scale is invariant.
  void add(llvm::Value *V, const Polynomial &Scale);
  /// Adds the offsets of \p Pointer, and returns what they count from.
  llvm::Value *addOffsets(llvm::Value *Pointer);
  /// Meets the obligations. False if the sum is of no use.
  bool finish();

  Polynomial Known;
  llvm::SmallMapVector<llvm::Value *, Polynomial, 4> Terms;

private:
  std::optional<Symbolic> evaluate(llvm::Value *V);
  bool addProduct(llvm::Value *V, llvm::Value *Factor, const Polynomial &Scale);

  WalkContext Shared;
  Discharger &Checks;
  llvm::Instruction &At;
  Filter MaySplit;
  Obligations Needs;
  /// The instructions that it may still look into.
  unsigned Allowance = 32;
};

/// Whether the integer arithmetic \p V is the same in 64 bits.
bool isExact(const llvm::Value *V);

/// Whether no term multiplies two values that vary.
bool isSeparable(const Polynomial &Offset, const Symbols &Names);

} // namespace polly

#endif
