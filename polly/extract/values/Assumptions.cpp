#include "polly/extract/values/Assumptions.h"

#include "polly/extract/memory/Shape.h"
#include "polly/model/IslExpr.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

static ExprRange widened(const ExprRange &A, const ExprRange &B) {
  return {minimum(A.Min, B.Min), maximum(A.Max, B.Max)};
}

static ExprRange ifExists(const Extent &Part, const ExprRange &Else) {
  return {select(Part.Exists, Part.Min, Else.Min),
          select(Part.Exists, Part.Max, Else.Max)};
}

Extent hullOf(ArrayRef<Extent> Parts) {
  std::vector<Extent> Cases;
  for (const Extent &Part : Parts) {
    auto Same = find_if(
        Cases, [&](const Extent &Case) { return Case.Exists == Part.Exists; });
    if (Same == Cases.end())
      Cases.push_back(Part);
    else
      *Same = {widened(*Same, Part), Part.Exists};
  }
  // A case that exists stands in for those that do not. Falling back on the
  // hull so far would double the expression with each case.
  Extent Any = Cases.back();
  for (const Extent &Case : drop_begin(reverse(Cases)))
    Any = {ifExists(Case, Any), Case.Exists || Any.Exists};
  auto Certain =
      find_if(Cases, [](const Extent &Case) { return Case.Exists.is(1); });
  if (Certain != Cases.end())
    Any = *Certain;
  Extent Hull = Any;
  for (const Extent &Case : drop_begin(Cases, Certain == Cases.end()))
    Hull = {widened(Hull, ifExists(Case, Any)), Any.Exists};
  return Hull;
}

bool Assumptions::impossible(Check::Kind Kind, Instruction *At) {
  const char *Message = "its loop bounds contradict one another";
  if (Kind == Check::Kind::Overflow)
    Message = "an index or a counter wraps around";
  else if (Kind == Check::Kind::Shape)
    Message = "a subscript runs past the end of its row";
  else if (Kind == Check::Kind::Stride)
    Message = "the distance between its rows is negative";
  else if (Kind == Check::Kind::SideExit)
    Message = "it always leaves a loop early";
  else if (Kind == Check::Kind::Overlap)
    Message = "it overwrites one of its own bounds or pointers";
  return X.refuse(At, ReasonKind::ImpossibleAssumption, Message);
}

bool Assumptions::require(const Expr &Holds, Check::Kind Kind, Instruction *At,
                          std::string Subject) {
  if (Holds.is(0))
    return impossible(Kind, At);
  if (!Holds.is(1) && none_of(X.Model.Guard, [&](const Check &C) {
        return C.Condition == Holds;
      }))
    X.Model.Guard.push_back({Kind, Holds, {}, std::move(Subject), {}});
  return true;
}

bool Assumptions::isEmpty(const Set &Iterations) const {
  return provenEmpty(restrictParameters(Iterations, X.Model.Context));
}

bool Assumptions::capsSize(const Set &Parameters) const {
  if (provenSubset(X.Model.Context, Parameters))
    return false;
  Set Before = restrictParameters(X.universe(0), X.Model.Context),
      After = restrictParameters(Before, Parameters);
  return any_of(seq<unsigned>(X.Model.Parameters.size()), [&](unsigned Number) {
    if (!involvesVariable(Parameters, Number))
      return false;
    PwAff Value = variableOn(Before, Number);
    std::optional<int64_t> Most = constantMaximum(After, Value);
    // One value may be a mode, and a sign is no size.
    return Most && *Most > 1 && *Most < 100 &&
           !constantMaximum(Before, Value) &&
           constantMinimum(After, Value) != Most;
  });
}

bool Assumptions::assume(const Set &Parameters, Check::Kind Kind,
                         Instruction *At) {
  Set &Context = X.Model.Context;
  if (provenSubset(Context, Parameters))
    return true;
  Set Narrowed = coalesce(Context & Parameters);
  if (provenEmpty(Narrowed))
    return impossible(Kind, At);
  Set Passing = take(isl_set_gist, Narrowed, Context);
  size_t Before = X.Model.Guard.size();
  if (!require(toExpr(Passing), Kind, At))
    return false;
  if (X.Model.Guard.size() > Before)
    X.Model.Guard.back().Passing = Passing;
  // The context stays convex, which keeps every later step cheap.
  if (isPolyhedron(Narrowed))
    Context = take(isl_set_remove_redundancies, Narrowed);
  return !X.failed();
}

bool Assumptions::assumeEmpty(const Set &Iterations, Check::Kind Kind,
                              Instruction *At) {
  Set Bad = restrictParameters(Iterations, X.Model.Context);
  return provenEmpty(Bad) ||
         assume(X.Model.Context - coalesce(parametersOf(Bad)), Kind, At);
}

bool Assumptions::assumeWithin(const Polynomial &Value,
                               std::optional<int64_t> Min,
                               std::optional<int64_t> Max, const Set &Domain,
                               Check::Kind Kind, Instruction *At) {
  Interval Known = Names.boundsOf(Value);
  if (Min && Known.Min >= static_cast<double>(*Min))
    Min.reset();
  if (Max && Known.Max <= static_cast<double>(*Max))
    Max.reset();
  // A small bound is worth knowing in the context; a large one is only checked.
  constexpr int64_t Small = 1 << 16;
  if (Min && std::abs(*Min) < Small && Value.degree() <= 1) {
    unsigned Depth = dimensionCount(Domain);
    Set Below =
        atLeast(Names.toIsl(*Min - 1, Depth), Names.toIsl(Value, Depth));
    if (!assumeEmpty(Domain & Below, Kind, At))
      return false;
    Min.reset();
  }
  if (!Min && !Max)
    return true;
  std::optional<Extent> Range = extentOf(Value, Domain, At);
  if (!Range)
    return X.refuse(At, ReasonKind::NonAffineBound,
                    "a product of loop counters may overflow");
  Expr Within = (Min ? atLeast(Range->Min, *Min) : 1) &&
                (Max ? atLeast(*Max, Range->Max) : 1);
  return require(!Range->Exists || Within, Kind, At);
}

Extent Assumptions::extentOfLinear(const Polynomial &Value, const Set &Domain) {
  auto [Entry, IsNew] = Domains.try_emplace(Domain.get());
  KnownDomain &Known = Entry->second;
  if (IsNew)
    Known.Domain = Domain;
  // The context may have grown since this was last asked.
  if (!Known.Exists.is(1))
    Known.Exists = toExpr(
        take(isl_set_gist, coalesce(parametersOf(Domain)), X.Model.Context));

  Polynomial Varying = Value.filter(
      [&](const Monomial &M, int64_t) { return Names.depthOf(M) > 0; });
  Expr Fixed = Names.toExpr(Value - Varying);
  if (Varying.isZero())
    return {{Fixed, Fixed}, Known.Exists};
  int64_t Scale = Varying.content();
  Varying = Varying.divide(Scale, 1).first;
  auto [Range, IsNewRange] = Known.Ranges.try_emplace(Varying);
  if (IsNewRange)
    Range->second = rangeOf(Names.toIsl(Varying, dimensionCount(Domain)),
                            Domain, X.Model.Context);
  return {
      {Range->second.Min * Scale + Fixed, Range->second.Max * Scale + Fixed},
      Known.Exists};
}

bool Assumptions::assumeStride(const Polynomial &Stride, Instruction *At) {
  return assumeWithin(Stride, 0, std::nullopt, X.universe(0),
                      Check::Kind::Stride, At);
}

std::optional<Extent> Assumptions::extentOf(const Polynomial &Value,
                                            const Set &Domain,
                                            Instruction *At) {
  Extent Total = extentOfLinear(0, Domain);
  if (Names.isInvariant(Value)) {
    Total.Min = Total.Max = Names.toExpr(Value);
    return Total;
  }
  std::optional<Shape> S = findShape(Value, 1, Names);
  if (!S)
    return std::nullopt;
  for (const auto &[Stride, Subscript] : zip(S->Strides, S->Subscripts[0])) {
    if (!assumeStride(Stride, At))
      return std::nullopt;
    Extent Part = extentOfLinear(Subscript, Domain);
    Total.Min = Total.Min + Part.Min * Names.toExpr(Stride);
    Total.Max = Total.Max + Part.Max * Names.toExpr(Stride);
  }
  return Total;
}

} // namespace polly
