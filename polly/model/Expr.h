//===- Expr.h - Integer expressions for run time ----------------*- C++ -*-===//

#ifndef POLLY_MODEL_EXPR_H
#define POLLY_MODEL_EXPR_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace polly {

/// An immutable expression over numbered 64-bit variables: a bound, an address
/// or a condition. A condition is 0 or 1. Constructors fold what they can.
class Expr {
public:
  enum class Kind : uint8_t {
    Constant,
    Variable,
    Add,
    Mul,
    /// The divisor is positive.
    FloorDiv,
    Min,
    Max,
    Select,
    AtLeast,
    Equal,
    And,
    Or,
  };

  Expr(int64_t Constant = 0) : Value(Constant) {}
  static Expr variable(unsigned Variable);
  static Expr make(Kind K, std::vector<Expr> Operands);

  Kind kind() const { return K; }
  /// The constant, or the number of the variable.
  int64_t value() const { return Value; }
  const std::vector<Expr> &operands() const;
  const Expr &operand(unsigned Index) const { return operands()[Index]; }

  bool isConstant() const { return K == Kind::Constant; }
  bool is(int64_t Constant) const { return isConstant() && Value == Constant; }
  bool operator==(const Expr &Other) const;
  bool operator!=(const Expr &Other) const { return !(*this == Other); }

  bool uses(unsigned Variable) const;
  void forEachVariable(llvm::function_ref<void(unsigned)> Visit) const;
  Expr substitute(unsigned Variable, const Expr &Replacement) const;
  /// The change for each step of \p Variable, if that is the same everywhere.
  std::optional<Expr> slope(unsigned Variable) const;
  /// A bound on the absolute value of this and of every part of it.
  double magnitude(llvm::function_ref<double(unsigned)> OfVariable) const;
  double evaluate(llvm::function_ref<double(unsigned)> OfVariable) const;
  std::string str(llvm::function_ref<std::string(unsigned)> NameOf) const;

private:
  Kind K = Kind::Constant;
  int64_t Value = 0;
  std::shared_ptr<const std::vector<Expr>> Operands;
};

/// Magnitudes below this are safe in 64 bits.
constexpr double SafeMagnitude = 0x1p62;

Expr operator+(const Expr &A, const Expr &B);
Expr operator-(const Expr &A, const Expr &B);
Expr operator*(const Expr &A, const Expr &B);
Expr operator&&(const Expr &A, const Expr &B);
Expr operator||(const Expr &A, const Expr &B);
Expr operator!(const Expr &A);
Expr floorDiv(const Expr &A, const Expr &B);
/// For a positive \p B.
Expr ceilDiv(const Expr &A, const Expr &B);
Expr minimum(const Expr &A, const Expr &B);
Expr maximum(const Expr &A, const Expr &B);
Expr select(const Expr &Condition, const Expr &Then, const Expr &Else);
Expr atLeast(const Expr &A, const Expr &B);
Expr equal(const Expr &A, const Expr &B);

/// Whether \p Product is \p Factor times \p Variable, as far as their values at
/// one unremarkable point show.
bool isProduct(const Expr &Product, const Expr &Factor, unsigned Variable);

/// An inclusive range.
struct ExprRange {
  Expr Min, Max;
  Expr count() const { return Max - Min + 1; }
};

} // namespace polly

#endif
