#include "polly/gpu/SetScanner.h"

#include "polly/lower/Bounds.h"
#include "polly/model/IslExpr.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::isl;
using namespace polly::loopir;

namespace polly::gpu {

SetScanner::SetScanner(BlockBuilder &B, const Scop &S) : B(B), S(S) {
  for (auto [Number, Size] : enumerate(S.Parameters))
    Magnitudes[Number] =
        std::max(-static_cast<double>(Size.Min), static_cast<double>(Size.Max));
}

double SetScanner::check(const Expr &E) {
  double Magnitude =
      E.magnitude([&](unsigned Variable) { return Magnitudes[Variable]; });
  IsSimple &= Magnitude < SafeMagnitude / 4;
  return Magnitude;
}

Expr SetScanner::conditionFor(const Set &Points, const Set &Known) {
  Expr Condition = toExpr(coalesce(take(isl_set_gist, Points, Known)));
  check(Condition);
  return Condition;
}

Expr SetScanner::hasElement(const Set &Elements) {
  return conditionFor(parametersOf(take(isl_set_remove_divs, Elements)),
                      S.Context);
}

ExprRange SetScanner::rangeOf(const Set &Elements, unsigned D) {
  ExprRange Range = polly::rangeOf(
      dimensionOn(Elements, D), take(isl_set_remove_divs, Elements), S.Context);
  check(Range.count());
  check(Range.Min);
  return Range;
}

void SetScanner::scan(const Set &Elements, bool InRuns, Visitor Visit) {
  constexpr size_t MostParts = 64;
  std::vector<BasicSet> Parts = disjunctsOf(
      take(isl_set_make_disjoint,
           coalesce(take(isl_set_gist_params, Elements, S.Context))));
  IsSimple &= Parts.size() <= MostParts;
  for (const BasicSet &Part : Parts) {
    if (!IsSimple)
      return;
    Set Points = take(isl_set_from_basic_set, Part);
    std::vector<VarId> Counters;
    for (unsigned D = 0, End = dimensionCount(Points); D < End; ++D) {
      Counters.push_back(B.P.addVariable("e" + std::to_string(D)));
      Points = Points & equal(dimensionOn(Points, D),
                              variableOn(Points, numberOf(Counters.back())));
    }
    scan(parametersOf(Points), Counters, {}, S.Context, InRuns, Visit);
  }
}

void SetScanner::scan(const Set &Points, ArrayRef<VarId> Counters,
                      std::vector<Expr> Outer, const Set &Known, bool InRuns,
                      Visitor Visit) {
  if (Counters.empty())
    return B.when(conditionFor(Points, Known), [&] { Visit(Outer, 1); });
  VarId Counter = Counters.consume_front();
  Set Values = Points;
  for (VarId Inner : Counters)
    Values = eliminateVariable(Values, numberOf(Inner));
  VariableBounds Bounds = boundsOf(Values, numberOf(Counter), Known);
  if (!Bounds.Min || !Bounds.Max) {
    IsSimple = false;
    return;
  }
  ExprRange Range{*Bounds.Min, *Bounds.Max};
  Magnitudes[numberOf(Counter)] = std::max(check(Range.Min), check(Range.Max));
  Set Inside = Known & Bounds.Guard & Bounds.Enforced;
  B.when(conditionFor(Bounds.Guard & Bounds.AnyPart, Known), [&] {
    bool IsRun = Counters.empty() && InRuns && provenSubset(Inside, Points);
    Outer.push_back(IsRun ? Range.Min : exprOf(Counter));
    if (IsRun)
      return B.when(atLeast(Range.count(), 1),
                    [&] { Visit(Outer, Range.count()); });
    B.add(For{Counter, Range, 1, B.collect([&] {
                scan(Points, Counters, Outer, Inside, InRuns, Visit);
              })});
  });
}

} // namespace polly::gpu
