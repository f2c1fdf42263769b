// Turning obligations and side exits into checks.

#include "polly/extract/Walk.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace polly::isl;

namespace polly {

/// The parameters for which \p Block runs in the first iteration of each loop
/// around it. Only then has every check of what comes before it been made.
Set Walk::firstIterations(const BasicBlock *Block) {
  const Loop *Scope = X.scopeOf(Block);
  if (Scope && Scope->getHeader() == Block)
    return firstIterations(Scope->getLoopPreheader());
  if (!runsOnAnyData(Block))
    return parametersOf(emptyOf(X.universe(0)));
  return parametersOf(inFirstIterations(factsOf(Block)->Domain, Scope));
}

/// The part of \p Domain in the first iteration of \p Innermost and of the
/// loops around that.
Set Walk::inFirstIterations(Set Domain, const Loop *Innermost) {
  unsigned Depth = dimensionCount(Domain);
  for (const Loop *L = Innermost; L; L = X.parentOf(L)) {
    const LoopCounter &Counter = Values.counterOf(L);
    Domain =
        Domain &
        take(isl_pw_aff_zero_set,
             Names.toIsl(Polynomial::term({Counter.Symbol}) - Counter.First,
                         Depth));
  }
  return Domain;
}

/// Rules out the exits on a row's length that precede the first run of \p I.
void Walk::scanLengthsBefore(const Instruction &I) {
  std::vector<TableRead> Earlier;
  for (TableRead Length : Lengths) {
    if (!X.R.precedes(*Length.At, I))
      continue;
    const Loop *Common = X.scopeOf(&I);
    while (!encloses(Common, X.scopeOf(Length.At)))
      Common = X.parentOf(Common);
    Length.Domain = inFirstIterations(Length.Domain, Common);
    Earlier.push_back(std::move(Length));
  }
  std::pair Covered(Earlier.size(), X.scopeOf(&I));
  if (std::exchange(ScannedLengths, Covered) != Covered)
    addTableScan(X, Names, std::move(Earlier));
}

bool Walk::canMeet(const Obligations &Needs) {
  Invariants &Fixed = Values.invariants();
  return all_of(Needs, [&](unsigned Number) {
    const Obligation &O = Values.obligation(Number);
    return O.K != Obligation::Kind::Hoist || Fixed.isHarmless(*O.At) ||
           Hoisted.contains(Fixed.representative(O.At)) ||
           !provenEmpty(firstIterations(O.At->getParent()) & X.Model.Context);
  });
}

bool Walk::meetHoist(Instruction &I) {
  Invariants &Fixed = Values.invariants();
  if (!Hoisted.insert(Fixed.representative(&I)).second)
    return true;
  if (!Fixed.isHarmless(I)) {
    Set Runs = firstIterations(I.getParent());
    if (provenEmpty(Runs & X.Model.Context))
      return X.refuse(
          &I, ReasonKind::NonAffineBound,
          "a bound or a pointer is computed only in some iterations, "
          "and may fault if computed earlier");
    // What it is computed from must not be stale by the time that it runs.
    if (!Guard.assume(Runs, Check::Kind::Size, &I) ||
        !Arrays.protectGuardReads())
      return false;
    scanLengthsBefore(I);
  }
  if (auto *Load = dyn_cast<LoadInst>(&I)) {
    Expr Address =
        Names.address(Fixed.representative(Load->getPointerOperand()));
    auto Bytes = static_cast<int64_t>(X.DL.getTypeStoreSize(Load->getType()));
    Arrays.addGuardRead(Load, {Address, Address + (Bytes - 1)});
  }
  return true;
}

/// Iterations that include all in which \p At runs, or null.
Set Walk::domainAround(const Instruction *At, unsigned Depth) const {
  const BasicBlock *Block = At ? At->getParent() : nullptr;
  while (X.R.contains(Block) &&
         (!factsOf(Block) || !encloses(X.scopeOf(Block), X.scopeOf(At))))
    Block = X.DT.getNode(Block)->getIDom()->getBlock();
  Set Domain = X.R.contains(Block) ? factsOf(Block)->Domain : X.universe(0);
  return dimensionCount(Domain) >= Depth ? Domain : Set();
}

bool Walk::meet(const Obligations &Needs) {
  // The iterations of a range may depend on the parameters, so those go first.
  for (unsigned Number : Needs) {
    const Obligation &O = Values.obligation(Number);
    if (O.K == Obligation::Kind::Range || !Met.insert(Number).second)
      continue;
    if ((O.K == Obligation::Kind::Hoist && !meetHoist(*O.At)) ||
        (O.K == Obligation::Kind::Fact &&
         !Guard.require(O.Holds, Check::Kind::Size, O.At)))
      return false;
    if (O.Unlocks != NoIndex) {
      unsigned &Stage = X.Model.Parameters[O.Unlocks].Stage;
      Stage = std::min<unsigned>(
          Stage, O.K == Obligation::Kind::EarlyUse ? 0 : X.Model.Guard.size());
    }
  }
  for (unsigned Number : Needs) {
    const Obligation &O = Values.obligation(Number);
    if (!Met.insert(Number).second)
      continue;
    Set Domain = domainAround(O.At, Names.depthOf(O.Value));
    if (!Domain)
      return X.refuse(O.At, ReasonKind::NonAffineBound,
                      "an inner loop moves a counter by a varying amount");
    if (!Guard.assumeWithin(O.Value, O.Min, O.Max, Domain,
                            Check::Kind::Overflow, O.At))
      return false;
  }
  return true;
}

/// Rules out an exit on `index >= length[row]` by the shortest of the rows.
/// Nothing if the test is of another form.
std::optional<bool> Walk::ruleOutByTable(BranchInst &Branch, Value *Test,
                                         bool Stays) {
  auto *Compare = dyn_cast<ICmpInst>(Test);
  if (!Compare || Compare->isEquality())
    return std::nullopt;
  CmpInst::Predicate Predicate =
      Stays ? Compare->getPredicate() : Compare->getInversePredicate();
  bool IsLess = ICmpInst::isLT(Predicate) || ICmpInst::isLE(Predicate);
  auto *Length = dyn_cast<LoadInst>(Compare->getOperand(IsLess ? 1 : 0));
  const Loop *Scope = X.scopeOf(&Branch);
  const BlockFacts &Facts = Blocks[Branch.getParent()];
  std::optional<Symbolic> Index =
      Values.evaluate(Compare->getOperand(IsLess ? 0 : 1), Scope);
  if (!Length || !isTable(*Length) || !Index || Index->Base)
    return std::nullopt;

  unsigned Bits = Length->getType()->getIntegerBitWidth();
  Index =
      Values.asUnsigned(Values.asSigned(*Index, Bits, &Branch), Bits, &Branch);
  std::optional<Polynomial> Shortest =
      meet(Index->Needs) ? extremeOf(*Length, Parameter::Kind::TableMinimum)
                         : std::nullopt;
  std::optional<Symbolic> Entry = unchangedEntry(*Length);
  if (!Shortest || !Entry)
    return false;
  Polynomial Needed =
      Index->Value + (CmpInst::isStrictPredicate(Predicate) ? 1 : 0);
  std::optional<Extent> Longest = Guard.extentOf(Needed, Facts.Domain, &Branch);
  if (!Longest)
    return X.refuse(&Branch, ReasonKind::DataDependentExit,
                    "it may leave early, on a product of counters");
  Lengths.push_back({Length, factsOf(Length->getParent())->Domain, Entry->Base,
                     Entry->Value, Length->getType(),
                     !Longest->Exists ||
                         atLeast(Expr::variable(EntryVariable), Longest->Max)});
  // The same, in terms of parameters, for those who read the model.
  LateChecks.emplace_back(
      [this, &Branch, Room = *Shortest - Needed, Domain = Facts.Domain] {
        return Guard.assumeWithin(Room, 0, std::nullopt, Domain,
                                  Check::Kind::SideExit, &Branch);
      });
  return true;
}

bool Walk::ruleOutExit(BranchInst &Branch, Value *Test, bool Stays) {
  Value *A = nullptr, *B = nullptr;
  if (Stays ? match(Test, m_LogicalAnd(m_Value(A), m_Value(B)))
            : match(Test, m_LogicalOr(m_Value(A), m_Value(B))))
    return ruleOutExit(Branch, A, Stays) && ruleOutExit(Branch, B, Stays);

  const Set &Domain = Blocks[Branch.getParent()].Domain;
  std::vector<Comparison> Comparisons;
  Obligations Needs;
  if (Values.conjuncts(Test, Stays, &Branch, Comparisons, Needs) &&
      all_of(Comparisons, [](const Comparison &C) {
        return C.K == Comparison::Kind::NonNegative;
      }))
    return meet(Needs) && all_of(Comparisons, [&](const Comparison &C) {
             // A length bounds nothing in the model, so isl need not see it.
             std::optional<Extent> Room =
                 Guard.extentOf(C.Difference, Domain, &Branch);
             return Room ? Guard.require(!Room->Exists || atLeast(Room->Min, 0),
                                         Check::Kind::SideExit, &Branch)
                         : X.refuse(
                               &Branch, ReasonKind::DataDependentExit,
                               "it may leave early, on a product of counters");
           });
  if (std::optional<Condition> If = Values.condition(Test, X.scopeOf(&Branch)))
    return meet(If->Needs) &&
           Guard.assumeEmpty(Stays ? Domain - If->Holds : Domain & If->Holds,
                             Check::Kind::SideExit, &Branch);
  if (std::optional<bool> Done = ruleOutByTable(Branch, Test, Stays))
    return *Done;
  return X.refuse(&Branch, ReasonKind::DataDependentExit,
                  "data decides whether it leaves a loop early");
}

} // namespace polly
