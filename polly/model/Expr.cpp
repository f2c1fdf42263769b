#include "polly/model/Expr.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>

using namespace llvm;

namespace polly {

Expr Expr::variable(unsigned Variable) {
  Expr E(Variable);
  E.K = Expr::Kind::Variable;
  return E;
}

Expr Expr::make(Expr::Kind K, std::vector<Expr> Operands) {
  Expr E;
  E.K = K;
  E.Operands = std::make_shared<const std::vector<Expr>>(std::move(Operands));
  return E;
}

const std::vector<Expr> &Expr::operands() const {
  static const std::vector<Expr> None;
  return Operands ? *Operands : None;
}

bool Expr::operator==(const Expr &Other) const {
  return K == Other.K && Value == Other.Value &&
         (Operands == Other.Operands || operands() == Other.operands());
}

namespace {

/// A sum of scaled terms and a constant: the normal form of Add and Mul.
class Sum {
public:
  /// Returns false on overflow.
  bool add(const Expr &E, int64_t Scale) {
    int64_t Scaled = 0;
    if (E.isConstant())
      return !MulOverflow(E.value(), Scale, Scaled) &&
             !AddOverflow(Constant, Scaled, Constant);
    if (E.kind() == Expr::Kind::Add)
      return add(E.operand(0), Scale) && add(E.operand(1), Scale);
    if (E.kind() == Expr::Kind::Mul && E.operand(1).isConstant())
      return !MulOverflow(E.operand(1).value(), Scale, Scaled) &&
             add(E.operand(0), Scaled);
    for (auto &[Term, Factor] : Terms)
      if (Term == E)
        return !AddOverflow(Factor, Scale, Factor);
    // Outer loops have lower numbers, so partial sums are loop-invariant.
    unsigned Last = lastVariable(E);
    auto Later = find_if(
        Terms, [&](const auto &T) { return lastVariable(T.first) > Last; });
    Terms.emplace(Later, E, Scale);
    return true;
  }

  Expr build() const {
    std::optional<Expr> Total;
    auto Append = [&](const Expr &E) {
      Total = Total ? Expr::make(Expr::Kind::Add, {*Total, E}) : E;
    };
    for (const auto &[Term, Factor] : Terms)
      if (Factor != 0)
        Append(Factor == 1 ? Term
                           : Expr::make(Expr::Kind::Mul, {Term, Factor}));
    if (Constant != 0)
      Append(Constant);
    return Total.value_or(0);
  }

private:
  static unsigned lastVariable(const Expr &E) {
    unsigned Last = 0;
    E.forEachVariable([&](unsigned V) { Last = std::max(Last, V); });
    return Last;
  }

  std::vector<std::pair<Expr, int64_t>> Terms;
  int64_t Constant = 0;
};

/// Splits \p E into a term and a constant factor.
std::pair<Expr, int64_t> splitFactor(const Expr &E) {
  if (E.kind() == Expr::Kind::Mul && E.operand(1).isConstant())
    return {E.operand(0), E.operand(1).value()};
  return {E, 1};
}

Expr rebuild(Expr::Kind K, const std::vector<Expr> &Ops) {
  switch (K) {
  case Expr::Kind::Add:
    return Ops[0] + Ops[1];
  case Expr::Kind::Mul:
    return Ops[0] * Ops[1];
  case Expr::Kind::FloorDiv:
    return floorDiv(Ops[0], Ops[1]);
  case Expr::Kind::Min:
    return minimum(Ops[0], Ops[1]);
  case Expr::Kind::Max:
    return maximum(Ops[0], Ops[1]);
  case Expr::Kind::Select:
    return select(Ops[0], Ops[1], Ops[2]);
  case Expr::Kind::AtLeast:
    return atLeast(Ops[0], Ops[1]);
  case Expr::Kind::Equal:
    return equal(Ops[0], Ops[1]);
  case Expr::Kind::And:
    return Ops[0] && Ops[1];
  default:
    return Ops[0] || Ops[1];
  }
}

} // namespace

Expr operator+(const Expr &A, const Expr &B) {
  Sum S;
  return S.add(A, 1) && S.add(B, 1) ? S.build()
                                    : Expr::make(Expr::Kind::Add, {A, B});
}

Expr operator-(const Expr &A, const Expr &B) { return A + B * -1; }

Expr operator*(const Expr &A, const Expr &B) {
  if (A.isConstant() && !B.isConstant())
    return B * A;
  if (B.isConstant()) {
    Sum S;
    return S.add(A, B.value()) ? S.build()
                               : Expr::make(Expr::Kind::Mul, {A, B});
  }
  auto [Left, LeftFactor] = splitFactor(A);
  auto [Right, RightFactor] = splitFactor(B);
  return Expr::make(Expr::Kind::Mul, {Left, Right}) * LeftFactor * RightFactor;
}

Expr operator&&(const Expr &A, const Expr &B) {
  if (A.is(0) || B.is(1) || A == B)
    return A;
  return A.is(1) || B.is(0) ? B : Expr::make(Expr::Kind::And, {A, B});
}

Expr operator||(const Expr &A, const Expr &B) {
  if (A.is(1) || B.is(0) || A == B)
    return A;
  return A.is(0) || B.is(1) ? B : Expr::make(Expr::Kind::Or, {A, B});
}

Expr operator!(const Expr &A) { return equal(A, 0); }

Expr floorDiv(const Expr &A, const Expr &B) {
  if (B.is(1))
    return A;
  if (A.isConstant() && B.isConstant() && B.value() > 0)
    return divideFloorSigned(A.value(), B.value());
  return Expr::make(Expr::Kind::FloorDiv, {A, B});
}

Expr ceilDiv(const Expr &A, const Expr &B) { return floorDiv(A + B - 1, B); }

/// Whether \p A, or one of the operands that \p K chooses it from, is plainly
/// as far out as \p B.
static bool covers(Expr::Kind K, const Expr &A, const Expr &B) {
  if (Expr Gap = A - B; Gap.isConstant())
    return K == Expr::Kind::Max ? Gap.value() >= 0 : Gap.value() <= 0;
  return A.kind() == K &&
         (covers(K, A.operand(0), B) || covers(K, A.operand(1), B));
}

Expr minimum(const Expr &A, const Expr &B) {
  if (covers(Expr::Kind::Min, B, A))
    return B;
  return covers(Expr::Kind::Min, A, B) ? A
                                       : Expr::make(Expr::Kind::Min, {A, B});
}

Expr maximum(const Expr &A, const Expr &B) {
  if (covers(Expr::Kind::Max, B, A))
    return B;
  return covers(Expr::Kind::Max, A, B) ? A
                                       : Expr::make(Expr::Kind::Max, {A, B});
}

Expr select(const Expr &Condition, const Expr &Then, const Expr &Else) {
  if (Condition.isConstant() || Then == Else)
    return Condition.is(0) ? Else : Then;
  return Expr::make(Expr::Kind::Select, {Condition, Then, Else});
}

Expr atLeast(const Expr &A, const Expr &B) {
  if (Expr Gap = A - B; Gap.isConstant())
    return Gap.value() >= 0;
  return Expr::make(Expr::Kind::AtLeast, {A, B});
}

Expr equal(const Expr &A, const Expr &B) {
  if (Expr Gap = A - B; Gap.isConstant())
    return Gap.value() == 0;
  return Expr::make(Expr::Kind::Equal, {A, B});
}

bool Expr::uses(unsigned Variable) const {
  if (K == Expr::Kind::Variable)
    return Value == Variable;
  return any_of(operands(), [&](const Expr &E) { return E.uses(Variable); });
}

void Expr::forEachVariable(function_ref<void(unsigned)> Visit) const {
  if (K == Expr::Kind::Variable)
    Visit(Value);
  for (const Expr &E : operands())
    E.forEachVariable(Visit);
}

Expr Expr::substitute(unsigned Variable, const Expr &Replacement) const {
  if (!uses(Variable))
    return *this;
  if (K == Expr::Kind::Variable)
    return Replacement;
  std::vector<Expr> Replaced;
  for (const Expr &E : operands())
    Replaced.push_back(E.substitute(Variable, Replacement));
  return rebuild(K, Replaced);
}

std::optional<Expr> Expr::slope(unsigned Variable) const {
  if (!uses(Variable))
    return Expr(0);
  if (K == Expr::Kind::Variable)
    return Expr(1);
  if (K != Expr::Kind::Add && K != Expr::Kind::Mul)
    return std::nullopt;
  std::optional<Expr> Left = operand(0).slope(Variable);
  std::optional<Expr> Right = operand(1).slope(Variable);
  if (!Left || !Right)
    return std::nullopt;
  if (K == Expr::Kind::Add)
    return *Left + *Right;
  if (!operand(0).uses(Variable))
    return operand(0) * *Right;
  if (!operand(1).uses(Variable))
    return *Left * operand(1);
  return std::nullopt;
}

double Expr::magnitude(function_ref<double(unsigned)> OfVariable) const {
  auto Of = [&](unsigned I) { return operand(I).magnitude(OfVariable); };
  switch (K) {
  case Expr::Kind::Constant:
    return std::fabs(static_cast<double>(Value));
  case Expr::Kind::Variable:
    return OfVariable(Value);
  case Expr::Kind::Add:
    return Of(0) + Of(1);
  case Expr::Kind::Mul:
    return std::max(Of(0), 1.0) * std::max(Of(1), 1.0);
  case Expr::Kind::Select:
    return std::max({Of(0), Of(1), Of(2)});
  default:
    return std::max({Of(0), Of(1), 1.0});
  }
}

double Expr::evaluate(function_ref<double(unsigned)> OfVariable) const {
  if (K == Expr::Kind::Constant)
    return static_cast<double>(Value);
  if (K == Expr::Kind::Variable)
    return OfVariable(Value);
  double A = operand(0).evaluate(OfVariable);
  double B = operand(1).evaluate(OfVariable);
  switch (K) {
  case Expr::Kind::Add:
    return A + B;
  case Expr::Kind::Mul:
    return A * B;
  case Expr::Kind::FloorDiv:
    return std::floor(A / B);
  case Expr::Kind::Min:
  case Expr::Kind::And:
    return std::min(A, B);
  case Expr::Kind::Max:
  case Expr::Kind::Or:
    return std::max(A, B);
  case Expr::Kind::Select:
    return A != 0 ? B : operand(2).evaluate(OfVariable);
  case Expr::Kind::AtLeast:
    return A >= B;
  default:
    return A == B;
  }
}

std::string Expr::str(function_ref<std::string(unsigned)> NameOf) const {
  if (K == Expr::Kind::Constant)
    return std::to_string(Value);
  if (K == Expr::Kind::Variable)
    return NameOf(Value);
  std::string A = operand(0).str(NameOf), B = operand(1).str(NameOf);
  // A condition that stands for a number needs parentheses.
  for (auto [I, Text] : {std::pair(0, &A), std::pair(1, &B)})
    if (is_contained({Expr::Kind::Add, Expr::Kind::Mul, Expr::Kind::AtLeast,
                      Expr::Kind::Equal},
                     K) &&
        is_contained({Expr::Kind::AtLeast, Expr::Kind::Equal, Expr::Kind::And},
                     operand(I).kind()))
      *Text = "(" + *Text + ")";
  auto Group = [&](unsigned I, const std::string &Text) {
    return operand(I).kind() == Expr::Kind::Add ? "(" + Text + ")" : Text;
  };
  switch (K) {
  case Expr::Kind::Add:
    return B[0] == '-' ? A + " - " + B.substr(1) : A + " + " + B;
  case Expr::Kind::Mul:
    if (operand(1).isConstant())
      return (operand(1).is(-1) ? "-" : B + "*") + Group(0, A);
    return Group(0, A) + "*" + Group(1, B);
  case Expr::Kind::FloorDiv:
    return "floor(" + Group(0, A) + " / " +
           (operand(1).kind() == Expr::Kind::Mul ? "(" + B + ")"
                                                 : Group(1, B)) +
           ")";
  case Expr::Kind::Min:
    return "min(" + A + ", " + B + ")";
  case Expr::Kind::Max:
    return "max(" + A + ", " + B + ")";
  case Expr::Kind::Select:
    return "(" + A + " ? " + B + " : " + operand(2).str(NameOf) + ")";
  case Expr::Kind::AtLeast:
    // `n - 1 >= 0` reads better as `n >= 1`.
    if (operand(1).is(0) && operand(0).kind() == Expr::Kind::Add &&
        operand(0).operand(1).isConstant() &&
        operand(0).operand(1).value() > INT64_MIN)
      return operand(0).operand(0).str(NameOf) +
             " >= " + std::to_string(-operand(0).operand(1).value());
    return A + " >= " + B;
  case Expr::Kind::Equal:
    return A + " == " + B;
  case Expr::Kind::And:
    return A + " && " + B;
  default:
    return "(" + A + " || " + B + ")";
  }
}

bool isProduct(const Expr &Product, const Expr &Factor, unsigned Variable) {
  auto ValueOf = [](unsigned Own) { return 101.0 + 6 * Own; };
  return Product.uses(Variable) &&
         Product.evaluate(ValueOf) ==
             Factor.evaluate(ValueOf) * ValueOf(Variable);
}

} // namespace polly
