#include "polly/extract/values/Symbols.h"

#include "polly/extract/LLVMVersions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// What the type, metadata, assumptions and earlier branches say of \p V.
static ConstantRange knownRange(Value *V, const Extraction &X) {
  using namespace PatternMatch;
  // Flags inside the region may not hold where the guard computes the value.
  if (X.R.defines(V))
    return ConstantRange::getFull(V->getType()->getIntegerBitWidth());
  ConstantRange Range = signedRangeOf(
      V, SimplifyQuery(X.DL, &X.DT, &X.AC, X.R.Before->getTerminator()));
  constexpr unsigned MaxSteps = 32;
  const DomTreeNode *Node = X.DT.getNode(X.R.Before)->getIDom();
  for (unsigned Step = 0; Node && Step < MaxSteps;
       ++Step, Node = Node->getIDom()) {
    CmpPredicate Predicate;
    const APInt *Bound = nullptr;
    BasicBlock *Then = nullptr, *Else = nullptr;
    if (!match(
            Node->getBlock()->getTerminator(),
            m_Br(m_ICmp(Predicate, m_Specific(V), m_APInt(Bound)), Then, Else)))
      continue;
    ConstantRange Taken = ConstantRange::makeExactICmpRegion(Predicate, *Bound);
    if (X.DT.dominates(BasicBlockEdge(Node->getBlock(), Then), X.R.Before))
      Range = Range.intersectWith(Taken, ConstantRange::Signed);
    else if (X.DT.dominates(BasicBlockEdge(Node->getBlock(), Else), X.R.Before))
      Range = Range.intersectWith(Taken.inverse(), ConstantRange::Signed);
  }
  return Range;
}

Polynomial Symbols::add(Symbol S) {
  Table.push_back(std::move(S));
  return Polynomial::term({static_cast<unsigned>(Table.size() - 1)});
}

Polynomial Symbols::parameter(Parameter P) {
  unsigned Number = X.Model.Parameters.size();
  if (P.Name.empty())
    P.Name = "p" + std::to_string(Number);
  // isl is told only small bounds: large ones would slow it and prove little.
  constexpr int64_t Small = 1 << 16;
  Set Everything = X.universe(0);
  PwAff Value = variableOn(Everything, Number);
  if (std::abs(P.Min) < Small)
    X.Model.Context =
        X.Model.Context &
        parametersOf(atLeast(Value, constantOn(Everything, P.Min)));
  if (std::abs(P.Max) < Small)
    X.Model.Context =
        X.Model.Context &
        parametersOf(atLeast(constantOn(Everything, P.Max), Value));
  Interval Bounds{static_cast<double>(P.Min), static_cast<double>(P.Max)};
  X.Model.Parameters.push_back(std::move(P));
  return add({Number, 0, {}, Bounds});
}

Polynomial Symbols::integer(Value *V) {
  if (auto Found = Integers.find(V); Found != Integers.end())
    return Found->second;
  Parameter P;
  P.Name = X.nameOf(V, "");
  P.Input = X.inputOf(V);
  if (V->getType()->isIntegerTy(1)) {
    P.Min = 0;
    P.Max = 1;
  } else if (ConstantRange Range = knownRange(V, X); !Range.isEmptySet()) {
    auto Limited = [](const APInt &Bound) {
      return std::clamp(Bound.getSExtValue(), -ParameterLimit, ParameterLimit);
    };
    P.Min = Limited(Range.getSignedMin());
    P.Max = Limited(Range.getSignedMax());
  }
  return Integers[V] = parameter(std::move(P));
}

Expr Symbols::address(Value *V) {
  auto [Entry, IsNew] = Addresses.try_emplace(V, X.Model.Parameters.size());
  if (IsNew) {
    Parameter &P = X.Model.Parameters.emplace_back();
    P.K = Parameter::Kind::Address;
    P.Name = X.nameOf(V, "p" + std::to_string(Entry->second));
    P.Input = X.inputOf(V);
    P.Min = INT64_MIN;
    P.Max = INT64_MAX;
  }
  return Expr::variable(Entry->second);
}

Expr Symbols::errnoAddress() {
  auto [Entry, IsNew] =
      Addresses.try_emplace(nullptr, X.Model.Parameters.size());
  if (IsNew) {
    Parameter &P = X.Model.Parameters.emplace_back();
    P.K = Parameter::Kind::ErrnoAddress;
    P.Name = "&errno";
    P.Min = INT64_MIN;
    P.Max = INT64_MAX;
  }
  return Expr::variable(Entry->second);
}

Polynomial Symbols::derived(const Expr &Definition, unsigned Stage) {
  if (Definition.isConstant())
    return Definition.value();
  for (const auto &[Number, S] : enumerate(Table))
    if (S.Parameter != NoIndex &&
        X.Model.Parameters[S.Parameter].K == Parameter::Kind::Derived &&
        X.Model.Parameters[S.Parameter].Definition == Definition)
      return Polynomial::term({static_cast<unsigned>(Number)});
  Parameter P;
  P.K = Parameter::Kind::Derived;
  P.Definition = Definition;
  P.Stage = Stage;
  P.Name = "(" + Definition.str([&](unsigned Variable) {
    return X.Model.Parameters[Variable].Name;
  }) + ")";
  return parameter(std::move(P));
}

unsigned Symbols::counter(unsigned Depth, Interval Bounds) {
  Table.push_back({NoIndex, Depth, {}, Bounds});
  return Table.size() - 1;
}

Polynomial Symbols::function(PwAff Value, unsigned Depth, Interval Bounds) {
  Value = take(isl_pw_aff_coalesce, std::move(Value));
  for (const auto &[Number, S] : enumerate(Table))
    if (S.Function && S.Depth == Depth && plainlyEqual(S.Function, Value) &&
        S.Bounds.Min == Bounds.Min && S.Bounds.Max == Bounds.Max)
      return Polynomial::term({static_cast<unsigned>(Number)});
  return add({NoIndex, Depth, std::move(Value), Bounds});
}

Polynomial Symbols::unknown(unsigned Depth, Interval Bounds) {
  return add({NoIndex, Depth, {}, Bounds, true});
}

bool Symbols::hasUnknown(const Polynomial &P) const {
  return any_of(P.terms(), [&](const auto &Term) {
    return any_of(Term.first,
                  [&](unsigned Factor) { return Table[Factor].IsUnknown; });
  });
}

Interval Symbols::boundsOf(const Polynomial &P) const {
  Interval Total{0, 0};
  for (const auto &[Product, Coefficient] : P.terms()) {
    Interval Term{static_cast<double>(Coefficient),
                  static_cast<double>(Coefficient)};
    for (unsigned Factor : Product) {
      Interval F = Table[Factor].Bounds;
      std::tie(Term.Min, Term.Max) =
          std::minmax({Term.Min * F.Min, Term.Min * F.Max, Term.Max * F.Min,
                       Term.Max * F.Max});
    }
    Total = {Total.Min + Term.Min, Total.Max + Term.Max};
  }
  return Total;
}

unsigned Symbols::depthOf(const Monomial &Product) const {
  unsigned Depth = 0;
  for (unsigned Factor : Product)
    Depth = std::max(Depth, Table[Factor].Depth);
  return Depth;
}

unsigned Symbols::depthOf(const Polynomial &P) const {
  unsigned Depth = 0;
  for (const auto &[Product, Coefficient] : P.terms())
    Depth = std::max(Depth, depthOf(Product));
  return Depth;
}

double Symbols::driftOf(const Polynomial &P, unsigned Symbol) const {
  const struct Symbol &Counter = Table[Symbol];
  auto SlopeOf = [&](const Aff &F, isl_dim_type Kind, int Position) {
    return keep(isl_val_get_d,
                keep(isl_aff_get_coefficient_val, F, Kind, Position));
  };
  double Drift = 0;
  for (const auto &[Product, Coefficient] : P.terms()) {
    if (Counter.Function || Product.size() != 1 ||
        !Table[Product[0]].Function || Table[Product[0]].Depth < Counter.Depth)
      continue;
    std::vector<std::pair<Set, Aff>> Pieces =
        piecesOf(Table[Product[0]].Function);
    if (Pieces.size() != 1)
      continue;
    const Aff &F = Pieces[0].second;
    int Along = static_cast<int>(Counter.Depth) - 1;
    double Slope = SlopeOf(F, isl_dim_in, Along);
    for (int Div = 0; Div < keep(isl_aff_dim, F, isl_dim_div); ++Div)
      Slope += SlopeOf(F, isl_dim_div, Div) *
               SlopeOf(keep(isl_aff_get_div, F, Div), isl_dim_in, Along);
    Drift += static_cast<double>(Coefficient) * Slope;
  }
  return Drift;
}

std::optional<Polynomial> Symbols::linearize(const Polynomial &P) {
  Polynomial Linear;
  for (const auto &[Product, Coefficient] : P.terms()) {
    Polynomial Term = Polynomial::term(Product);
    if (Product.size() > 1 && depthOf(Product) > 0)
      return std::nullopt;
    if (Product.size() > 1) {
      Term = derived(toExpr(Term));
      if (Term.degree() == 1)
        Products[Term.terms().begin()->first[0]] = Polynomial::term(Product);
    }
    Linear = Linear + Term * Coefficient;
  }
  if (!P.isValid() || !Linear.isValid())
    return std::nullopt;
  return Linear;
}

Polynomial Symbols::withProducts(Polynomial P) const {
  for (const auto &[Symbol, Product] : Products)
    P = P.substitute(Symbol, Product);
  return P;
}

PwAff Symbols::toIsl(const Polynomial &P, unsigned Depth) const {
  PwAff &Total = Functions[{P, Depth}];
  if (Total)
    return Total;
  Set Space = X.universe(Depth);
  Total = constantOn(Space, P.constant());
  for (const auto &[Product, Coefficient] : P.terms()) {
    if (Product.empty())
      continue;
    const Symbol &S = Table[Product.front()];
    PwAff Term;
    if (S.Function)
      Term = take(isl_pw_aff_add_dims, S.Function, isl_dim_in, Depth - S.Depth);
    else if (S.Parameter != NoIndex)
      Term = variableOn(Space, S.Parameter);
    else
      Term = dimensionOn(Space, S.Depth - 1);
    Total = std::move(Total) + std::move(Term) * Coefficient;
  }
  return Total;
}

Expr Symbols::toExpr(const Polynomial &P) const {
  Expr Total;
  for (const auto &[Product, Coefficient] : P.terms()) {
    Expr Term = Coefficient;
    for (unsigned Factor : Product)
      Term = Term * Expr::variable(Table[Factor].Parameter);
    Total = Total + Term;
  }
  return Total;
}

} // namespace polly
