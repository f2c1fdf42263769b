//===- Assumptions.h - The checks that make the model exact -----*- C++ -*-===//

#ifndef POLLY_EXTRACT_VALUES_ASSUMPTIONS_H
#define POLLY_EXTRACT_VALUES_ASSUMPTIONS_H

#include "polly/extract/values/Symbols.h"

namespace polly {

/// The extremes of a value over a set of iterations.
struct Extent : ExprRange {
  /// Whether the set has an element. If not, Min and Max mean nothing.
  Expr Exists = 1;
};

/// Covers each of \p Parts, of which there is at least one.
Extent hullOf(llvm::ArrayRef<Extent> Parts);

/// Appends to the guard, in the order of the program. What it has appended is
/// the context of all that follows, and of nothing before.
class Assumptions {
public:
  Assumptions(Extraction &X, Symbols &Names) : X(X), Names(Names) {}

  /// Each of these returns false, with a reason, if it cannot ever hold.
  bool require(const Expr &Holds, Check::Kind Kind, llvm::Instruction *At,
               std::string Subject = "");
  bool assume(const isl::Set &Parameters, Check::Kind Kind,
              llvm::Instruction *At);
  bool assumeEmpty(const isl::Set &Iterations, Check::Kind Kind,
                   llvm::Instruction *At);
  bool assumeWithin(const Polynomial &Value, std::optional<int64_t> Min,
                    std::optional<int64_t> Max, const isl::Set &Domain,
                    Check::Kind Kind, llvm::Instruction *At);

  /// Whether \p Parameters leave only small values to a size, so that a guard
  /// which asks for them would fail on all large calls.
  bool capsSize(const isl::Set &Parameters) const;
  bool isEmpty(const isl::Set &Iterations) const;

  /// \p Value is of degree one.
  Extent extentOfLinear(const Polynomial &Value, const isl::Set &Domain);
  /// May be wider than the true extent. Assumes that strides are not negative.
  std::optional<Extent> extentOf(const Polynomial &Value,
                                 const isl::Set &Domain, llvm::Instruction *At);
  bool assumeStride(const Polynomial &Stride, llvm::Instruction *At);

private:
  struct KnownDomain {
    /// Keeps the address that is the key from being reused.
    isl::Set Domain;
    Expr Exists;
    std::map<Polynomial, ExprRange> Ranges;
  };
  bool impossible(Check::Kind Kind, llvm::Instruction *At);

  Extraction &X;
  Symbols &Names;
  std::map<const isl_set *, KnownDomain> Domains;
};

} // namespace polly

#endif
