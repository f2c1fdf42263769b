#include "polly/driver/GuardText.h"

#include "polly/extract/values/Polynomial.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

using namespace llvm;

namespace polly {

namespace {

/// Proves conditions from the lower bounds of their sizes.
class Prover {
public:
  explicit Prover(const Scop &S) : S(S) {
    for (const Parameter &P : S.Parameters)
      Least.push_back(P.Min);
  }

  void assume(const Expr &Condition) {
    if (Condition.kind() == Expr::Kind::And)
      for (const Expr &Part : Condition.operands())
        assume(Part);
    if (Condition.kind() != Expr::Kind::AtLeast)
      return;
    if (Condition.operand(0).kind() == Expr::Kind::Min)
      for (const Expr &Part : Condition.operand(0).operands())
        assume(atLeast(Part, Condition.operand(1)));
    auto Slack = valuesOf(Condition.operand(0) - Condition.operand(1));
    if (Slack.size() != 1 || Slack[0].degree() != 1 || Slack[0].constant() >= 0)
      return;
    unsigned Size = Slack[0].terms().begin()->first.front();
    if (Slack[0] == Polynomial::term({Size}) + Slack[0].constant())
      Least[Size] -= Slack[0].constant();
  }

  /// \p Condition without the parts that are proven.
  Expr rest(const Expr &Condition) const {
    switch (Condition.kind()) {
    case Expr::Kind::And:
      return rest(Condition.operand(0)) && rest(Condition.operand(1));
    case Expr::Kind::Or:
      return rest(Condition.operand(0)) || rest(Condition.operand(1));
    case Expr::Kind::AtLeast: {
      auto Cases = valuesOf(Condition.operand(0) - Condition.operand(1));
      return !Cases.empty() && all_of(Cases, hasNoNegativeTerm) ? 1 : Condition;
    }
    case Expr::Kind::Equal:
      // Two loads of one variable.
      return describe(S, Condition.operand(0)) ==
                     describe(S, Condition.operand(1))
                 ? 1
                 : Condition;
    default:
      return Condition;
    }
  }

private:
  static bool hasNoNegativeTerm(const Polynomial &P) {
    return P.isValid() &&
           all_of(P.terms(), [](const auto &Term) { return Term.second >= 0; });
  }

  /// \p E lies between these, in the excess of each size over its bound. None
  /// if that is not known.
  std::vector<Polynomial> valuesOf(const Expr &E) const {
    using Kind = Expr::Kind;
    constexpr size_t MostCases = 64;
    if (E.isConstant())
      return {E.value()};
    if (E.kind() == Kind::Variable) {
      const Parameter &P = S.Parameters[E.value()];
      if (P.K == Parameter::Kind::Derived)
        return valuesOf(P.Definition);
      return {Polynomial::term({static_cast<unsigned>(E.value())}) +
              Least[E.value()]};
    }
    // `4*floor(n / 4)` lies between `n - 3` and `n`.
    if (E.kind() == Kind::Mul && E.operand(0).kind() == Kind::FloorDiv &&
        E.operand(1).isConstant() && E.operand(0).operand(1).isConstant() &&
        E.operand(1).value() % E.operand(0).operand(1).value() == 0) {
      const Expr &Whole = E.operand(0).operand(0);
      int64_t Divisor = E.operand(0).operand(1).value();
      int64_t Factor = E.operand(1).value() / Divisor;
      std::vector<Polynomial> Ends = valuesOf(Whole * Factor);
      append_range(Ends, valuesOf((Whole - (Divisor - 1)) * Factor));
      return Ends;
    }
    bool IsChoice =
        is_contained({Kind::Min, Kind::Max, Kind::Select}, E.kind());
    if (!IsChoice && E.kind() != Kind::Add && E.kind() != Kind::Mul)
      return {};
    std::vector<Polynomial> Left = valuesOf(E.operands().end()[-2]),
                            Right = valuesOf(E.operands().back()), All;
    if (Left.empty() || Right.empty() || Left.size() * Right.size() > MostCases)
      return {};
    if (IsChoice) {
      append_range(Left, Right);
      return Left;
    }
    for (const Polynomial &A : Left)
      for (const Polynomial &B : Right)
        All.push_back(E.kind() == Kind::Add ? A + B : A * B);
    return All;
  }

  const Scop &S;
  std::vector<int64_t> Least;
};

} // namespace

std::vector<GuardCondition> conditionsThatCanFail(const Scop &S,
                                                  const Expr &Given) {
  std::vector<GuardCondition> Listed;
  Prover Known(S);
  Known.assume(Given);
  for (Check C : S.Guard) {
    // No array that the original can run through is too large for an address.
    if (C.K == Check::Kind::Overflow &&
        StringRef(C.Subject).ends_with("fits 64 bits"))
      continue;
    if (C.K != Check::Kind::Overlap && C.Tables.empty()) {
      C.Condition = Known.rest(C.Condition);
      Known.assume(C.Condition);
    }
    if (C.Condition.is(1) && C.Spans.empty() && C.Tables.empty() &&
        C.K != Check::Kind::Data)
      continue;
    std::string Meaning = describe(S, C);
    if (none_of(Listed, [&](const GuardCondition &Other) {
          return Other.Meaning == Meaning;
        }))
      Listed.push_back({nameOf(C.K), std::move(Meaning)});
  }
  return Listed;
}

} // namespace polly
