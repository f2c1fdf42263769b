//===- Symbols.h - The variables of the polynomials -------------*- C++ -*-===//

#ifndef POLLY_EXTRACT_VALUES_SYMBOLS_H
#define POLLY_EXTRACT_VALUES_SYMBOLS_H

#include "polly/extract/Extraction.h"
#include "polly/extract/values/Polynomial.h"

namespace polly {

/// Bounds that hold whenever the guard passes.
struct Interval {
  double Min, Max;
};

/// A symbol is a parameter, a loop counter, or a piecewise quasi-affine
/// function of those.
class Symbols {
public:
  explicit Symbols(Extraction &X) : X(X) {}

  /// The parameter for the invariant integer or boolean \p V.
  Polynomial integer(llvm::Value *V);
  /// The address in the invariant pointer \p V. It is not bounded, so it is no
  /// symbol.
  Expr address(llvm::Value *V);
  /// The same for errno.
  Expr errnoAddress();
  /// The parameter with the given definition. Its stage is at least \p Stage.
  Polynomial derived(const Expr &Definition, unsigned Stage = 0);
  Polynomial parameter(Parameter P);
  unsigned counter(unsigned Depth, Interval Bounds);
  /// \p Value is defined on points of \p Depth dimensions.
  Polynomial function(isl::PwAff Value, unsigned Depth, Interval Bounds);

  /// A value that changes with the \p Depth outer loops in a way that isl
  /// cannot be told. It is of use only if it cancels.
  Polynomial unknown(unsigned Depth, Interval Bounds);
  bool hasUnknown(const Polynomial &P) const;

  Interval &boundsOf(unsigned Symbol) { return Table[Symbol].Bounds; }
  Interval boundsOf(const Polynomial &P) const;
  /// -1 for the counter of a loop whose own variable falls.
  int64_t &directionOf(unsigned Symbol) { return Table[Symbol].Direction; }
  int64_t directionOf(unsigned Symbol) const { return Table[Symbol].Direction; }
  /// The number of the parameter, or NoIndex.
  unsigned parameterOf(unsigned Symbol) const {
    return Table[Symbol].Parameter;
  }
  /// How many outer loops the value may change with.
  unsigned depthOf(const Monomial &Product) const;
  unsigned depthOf(const Polynomial &P) const;
  bool isInvariant(const Polynomial &P) const { return depthOf(P) == 0; }

  /// How much the quotients in \p P change it with each step of the counter
  /// \p Symbol, on average.
  double driftOf(const Polynomial &P, unsigned Symbol) const;

  /// \p P with a parameter for each product of parameters; nothing if it is
  /// still not of degree one.
  std::optional<Polynomial> linearize(const Polynomial &P);
  /// Undoes that.
  Polynomial withProducts(Polynomial P) const;
  /// \p P is of degree one.
  isl::PwAff toIsl(const Polynomial &P, unsigned Depth) const;
  /// \p P is invariant.
  Expr toExpr(const Polynomial &P) const;

private:
  struct Symbol {
    unsigned Parameter = NoIndex;
    unsigned Depth = 0;
    /// Null for parameters and counters.
    isl::PwAff Function;
    Interval Bounds;
    bool IsUnknown = false;
    int64_t Direction = 1;
  };
  Polynomial add(Symbol S);

  Extraction &X;
  std::vector<Symbol> Table;
  llvm::DenseMap<llvm::Value *, Polynomial> Integers;
  llvm::DenseMap<llvm::Value *, unsigned> Addresses;
  /// By the symbol that stands for each.
  std::map<unsigned, Polynomial> Products;
  /// Equal subscripts are one object, which later stages look at once.
  mutable std::map<std::pair<Polynomial, unsigned>, isl::PwAff> Functions;
};

} // namespace polly

#endif
