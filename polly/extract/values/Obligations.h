//===- Obligations.h - What must hold for a value to be modelled ----------===//

#ifndef POLLY_EXTRACT_VALUES_OBLIGATIONS_H
#define POLLY_EXTRACT_VALUES_OBLIGATIONS_H

#include "polly/extract/values/Invariants.h"
#include "polly/extract/values/Polynomial.h"
#include <deque>
#include <set>

namespace polly {

/// Numbers of obligations.
using Obligations = std::set<unsigned>;

/// The entries of a table that hold the lengths of its rows.
struct LengthEntries {
  /// They take turns in SwapLoop, if there are several.
  llvm::SmallVector<llvm::Value *, 3> Tables;
  const llvm::Loop *SwapLoop = nullptr;
  Polynomial Offset;
  /// What the addresses need.
  Obligations Needs;
};

struct Obligation {
  enum class Kind : uint8_t {
    /// At must be fit to run ahead of the region.
    Hoist,
    /// Value must be within Min and Max wherever At runs.
    Range,
    /// Holds must be true.
    Fact,
    /// The model depends on the parameter Unlocks, and on its range.
    Use,
    /// The same, for a parameter that is safe to compute before any check.
    EarlyUse,
    /// Each of the Rows that At reads has the length Unlocks.
    EvenRows,
  };
  Kind K = Kind::Range;
  llvm::Instruction *At = nullptr;
  Polynomial Value;
  std::optional<int64_t> Min, Max;
  Expr Holds;
  /// A parameter that may be computed only after this is met.
  unsigned Unlocks = NoIndex;
  LengthEntries Rows = {};
};

void merge(Obligations &Into, const Obligations &More);

/// Numbers the obligations of one extraction. It meets none of them.
class ObligationList {
public:
  ObligationList(Extraction &X, Invariants &Fixed) : X(X), Fixed(Fixed) {}

  const Obligation &operator[](unsigned Number) const { return All[Number]; }
  unsigned add(Obligation O);
  unsigned needRange(const Polynomial &Value, std::optional<int64_t> Min,
                     std::optional<int64_t> Max, llvm::Instruction *At);
  unsigned needFact(Expr Holds, llvm::Instruction *At = nullptr,
                    unsigned Unlocks = NoIndex);
  /// For the use of the invariant \p V as \p Parameter.
  Obligations needsOfInput(llvm::Value *V, const Expr &Parameter);

private:
  void needHoists(llvm::Value *V, Obligations &Needs);

  Extraction &X;
  Invariants &Fixed;
  std::deque<Obligation> All;
  llvm::DenseMap<llvm::Instruction *, Obligations> Hoists;
};

} // namespace polly

#endif
