#include "polly/extract/control/SideExits.h"

#include "polly/extract/Markers.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace polly::isl;

namespace polly {

/// Rules out an exit on `index >= length[row]` by the shortest of the rows.
/// Nothing if the test is of another form.
std::optional<bool> SideExits::ruleOutByTable(BranchInst &Branch, Value *Test,
                                              bool Stays) {
  auto *Compare = dyn_cast<ICmpInst>(Test);
  if (!Compare || Compare->isEquality())
    return std::nullopt;
  CmpInst::Predicate Predicate =
      Stays ? Compare->getPredicate() : Compare->getInversePredicate();
  bool IsLess = ICmpInst::isLT(Predicate) || ICmpInst::isLE(Predicate);
  auto *Length = dyn_cast<LoadInst>(Compare->getOperand(IsLess ? 1 : 0));
  const Loop *Scope = X.scopeOf(&Branch);
  const BlockFacts &Facts = Domains.Blocks[Branch.getParent()];
  std::optional<Symbolic> Index =
      Values.evaluate(Compare->getOperand(IsLess ? 0 : 1), Scope);
  if (!Length || !Tables.isTable(*Length) || !Index || Index->Base)
    return std::nullopt;

  unsigned Bits = Length->getType()->getIntegerBitWidth();
  Index = Values.Math.asUnsigned(Values.Math.asSigned(*Index, Bits, &Branch),
                                 Bits, &Branch);
  std::optional<Polynomial> Shortest =
      Checks.meet(Index->Needs)
          ? Tables.extremeOf(*Length, Parameter::Kind::TableMinimum)
          : std::nullopt;
  std::optional<Symbolic> Entry = Tables.unchangedEntry(*Length);
  if (!Shortest || !Entry)
    return false;
  Polynomial Needed =
      Index->Value + (CmpInst::isStrictPredicate(Predicate) ? 1 : 0);
  std::optional<Extent> Longest = Guard.extentOf(Needed, Facts.Domain, &Branch);
  if (!Longest)
    return X.refuse(&Branch, ReasonKind::DataDependentExit,
                    "it may leave early, on a product of counters");
  Checks.ExitTests.push_back(
      {Length, Domains.factsOf(Length->getParent())->Domain, Entry->Base,
       Entry->Value, Length->getType(),
       !Longest->Exists ||
           atLeast(Expr::variable(EntryVariable), Longest->Max)});
  // The same, in terms of parameters, for those who read the model.
  Tables.defer(
      [this, &Branch, Room = *Shortest - Needed, Domain = Facts.Domain] {
        return Guard.assumeWithin(Room, 0, std::nullopt, Domain,
                                  Check::Kind::SideExit, &Branch);
      });
  return true;
}

/// Rules out a rare exit on an element's value, such as the check before a
/// division. Nothing if the test is of another form.
std::optional<bool> SideExits::ruleOutByScan(BranchInst &Branch, Value *Test,
                                             bool Stays) {
  auto *Compare = dyn_cast<FCmpInst>(Test);
  auto *Load = Compare ? dyn_cast<LoadInst>(Compare->getOperand(0)) : nullptr;
  if (!X.AllowsScans || !Load || !X.R.defines(Load) ||
      !isa<Constant>(Compare->getOperand(1)) ||
      !Branch.getFunction()->hasFnAttribute(RareExitsAttribute) ||
      !hasBranchWeightMD(Branch))
    return std::nullopt;
  std::optional<Symbolic> Entry = Tables.unchangedEntry(*Load);
  if (!Entry)
    return std::nullopt;
  const Set &Domain = Domains.factsOf(Load->getParent())->Domain;
  std::optional<Extent> Bytes = Guard.extentOf(Entry->Value, Domain, Load);
  if (!Bytes)
    return std::nullopt;
  if (!Checks.meet(Entry->Needs) ||
      !Guard.require(Bytes->Exists, Check::Kind::Size, Load))
    return false;
  Expr Base = Names.address(Entry->Base);
  auto Width = static_cast<int64_t>(X.DL.getTypeStoreSize(Load->getType()));
  Arrays.addGuardRead(Load, {Base + Bytes->Min, Base + Bytes->Max + Width - 1});
  Checks.ExitTests.push_back(
      {Load, Domain, Entry->Base, Entry->Value, Load->getType(), 1,
       static_cast<unsigned>(X.IR.Computations.size()), Stays,
       "no element of '" + X.nameOf(Entry->Base, "array") +
           "' makes it leave early"});
  X.IR.Computations.push_back(Compare);
  return true;
}

bool SideExits::ruleOutExit(BranchInst &Branch, Value *Test, bool Stays) {
  Value *A = nullptr, *B = nullptr;
  if (Stays ? match(Test, m_LogicalAnd(m_Value(A), m_Value(B)))
            : match(Test, m_LogicalOr(m_Value(A), m_Value(B))))
    return ruleOutExit(Branch, A, Stays) && ruleOutExit(Branch, B, Stays);

  const Set &Domain = Domains.Blocks[Branch.getParent()].Domain;
  std::vector<Comparison> Comparisons;
  Obligations Needs;
  if (Values.Conditions.conjuncts(Test, Stays, &Branch, Comparisons, Needs) &&
      all_of(Comparisons, [](const Comparison &C) {
        return C.K == Comparison::Kind::NonNegative;
      }))
    return Checks.meet(Needs) && all_of(Comparisons, [&](const Comparison &C) {
             // A length bounds nothing in the model, so isl need not see it.
             std::optional<Extent> Room =
                 Guard.extentOf(C.Difference, Domain, &Branch);
             return Room ? Guard.require(!Room->Exists || atLeast(Room->Min, 0),
                                         Check::Kind::SideExit, &Branch)
                         : X.refuse(
                               &Branch, ReasonKind::DataDependentExit,
                               "it may leave early, on a product of counters");
           });
  if (std::optional<Condition> If =
          Values.Conditions.condition(Test, X.scopeOf(&Branch)))
    return Checks.meet(If->Needs) &&
           Guard.assumeEmpty(Stays ? Domain - If->Holds : Domain & If->Holds,
                             Check::Kind::SideExit, &Branch);
  if (std::optional<bool> Done = ruleOutByTable(Branch, Test, Stays))
    return *Done;
  if (std::optional<bool> Done = ruleOutByScan(Branch, Test, Stays))
    return *Done;
  return X.refuse(&Branch, ReasonKind::DataDependentExit,
                  "data decides whether it leaves a loop early");
}

} // namespace polly
