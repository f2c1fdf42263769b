// Loads that may run without their test, since the source makes them in other
// iterations anyway.
//
//   if (0 <= y + dy - pad && y + dy - pad < h) sum += in[y + dy - pad] * w[dy];
//
// The test keeps the load of `w[dy]` from being shared among the values of `y`.
// The guard shows that it holds in the middle of the loops that the address
// does not use.

#include "polly/extract/memory/Accesses.h"

#include "polly/extract/LLVMVersions.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// Whether \p Domain has the same range of \p D at all other counters.
static bool isRectangularIn(const Set &Domain, unsigned D) {
  if (!isPolyhedron(Domain))
    return false;
  for (const BasicSet &Part : disjunctsOf(Domain))
    for (const Constraint &C : constraintsOf(Part))
      if (DimensionSet Used = dimensionsOf(
              take(isl_pw_aff_from_aff, keep(isl_constraint_get_aff, C)));
          (Used & only(D)) && Used != only(D))
        return false;
  return true;
}

static int signOf(const Polynomial &P) {
  if (P.isZero())
    return 0;
  return P.terms().begin()->second > 0 ? 1 : -1;
}

/// Returns false if the region is refused.
bool AccessCollector::speculate(Reference &Load) {
  // Elsewhere it is enough to split the borders off, and that needs no check.
  constexpr unsigned ShallowestNest = 4;
  const Loop *Scope = X.scopeOf(Load.At);
  if (X.For != Reader::Optimizer || Load.Modelled.IsWrite ||
      Load.Modelled.IsIndirect || Load.Address.RowLoad ||
      Load.Address.SwapLoop || X.depthOf(Scope) < ShallowestNest)
    return true;
  std::vector<Comparison> Tests;
  Obligations Needs;
  BasicBlock *Top = Load.At->getParent();
  while (!X.DT.dominates(Top, Scope->getLoopLatch())) {
    BasicBlock *From = Top->getSinglePredecessor();
    auto *Branch = From ? dyn_cast<CondBrInst>(From->getTerminator()) : nullptr;
    if (!From || !isBranch(From->getTerminator()) || X.scopeOf(From) != Scope ||
        (Branch && !Values.Conditions.conjuncts(
                       Branch->getCondition(), Branch->getSuccessor(0) == Top,
                       Branch, Tests, Needs, /*MayWrap=*/true)))
      return true;
    Top = From;
  }
  const BlockFacts &Around = Domains.Blocks[Top];
  if (Tests.empty() || !Around.IsCertain || !Domains.runsOnAnyData(Top))
    return true;

  // LLVM turns `y + dy > 0` into `!= 0` if neither is negative.
  for (Comparison &Test : Tests)
    if (Test.K == Comparison::Kind::NonZero)
      Test = {Comparison::Kind::NonNegative,
              Test.Difference * signOf(Test.Difference) - 1};

  // The counters that the address uses, and the others.
  SmallVector<unsigned> Selecting, Others;
  for (const Loop *L = Scope; L; L = X.parentOf(L)) {
    unsigned Counter = Values.Loops.counterOf(L).Symbol;
    if (!Load.Address.Value.coefficientOf(Counter).isZero())
      Selecting.push_back(Counter);
    else if (isRectangularIn(Around.Domain, X.depthOf(L) - 1))
      Others.push_back(Counter);
    else
      return true;
  }
  auto IsLinear = [&](Polynomial Rest) {
    for (unsigned Counter : concat<unsigned>(Selecting, Others)) {
      if (!Names.isInvariant(Rest.coefficientOf(Counter)))
        return false;
      Rest = Rest.substitute(Counter, 0);
    }
    return Names.isInvariant(Rest);
  };
  auto BoundsWindow = [&](const Comparison &Test) {
    auto SignIn = [&](ArrayRef<unsigned> Counters) {
      int Sum = 0;
      for (unsigned Counter : Counters)
        Sum += signOf(Test.Difference.coefficientOf(Counter));
      return Sum;
    };
    return Test.K == Comparison::Kind::NonNegative &&
           IsLinear(Test.Difference) && SignIn(Selecting) * SignIn(Others) == 1;
  };
  // With the channels last, whole vectors pass the test or fail it, and
  // skipping them is quicker than a mask.
  auto IsInnerChannel = [&](unsigned Counter) {
    return Load.Address.Value.coefficientOf(Counter) ==
               static_cast<int64_t>(X.DL.getTypeStoreSize(Load.Type)) &&
           all_of(Tests, [&](const Comparison &Test) {
             return Test.Difference.coefficientOf(Counter).isZero();
           });
  };
  if (any_of(Selecting, IsInnerChannel) || !IsLinear(Load.Address.Value) ||
      !all_of(Tests, BoundsWindow) || !Checks.canMeet(Needs))
    return true;
  if (!Checks.meet(Needs))
    return false;

  for (const Comparison &Test : Tests) {
    Polynomial Rest = Test.Difference;
    Expr Middle;
    for (unsigned Counter : Others) {
      Extent Range =
          Guard.extentOfLinear(Polynomial::term({Counter}), Around.Domain);
      Middle = Middle + Names.toExpr(Rest.coefficientOf(Counter)) *
                            floorDiv(Range.Min + Range.Max, 2);
      Rest = Rest.substitute(Counter, 0);
    }
    std::optional<Extent> Slack = Guard.extentOf(Rest, Around.Domain, Load.At);
    if (!Slack)
      return !X.failed();
    if (!Guard.require(!Slack->Exists || atLeast(Slack->Min + Middle, 0),
                       Check::Kind::Size, Load.At, "the window fits the image"))
      return false;
  }
  Load.RunsWith = Top;
  Load.Domain = Around.Domain;
  Load.Modelled.IsUncertain = false;
  return true;
}

} // namespace polly
