#include "polly/extract/control/SideExits.h"

#include "polly/extract/LLVMVersions.h"
#include "polly/extract/Markers.h"
#include "polly/extract/prepare/Bypasses.h"
#include "polly/extract/prepare/Screen.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace polly::isl;

namespace polly {

static std::string noEarlyExit(const Extraction &X, const TableEntry &Entry) {
  return "no element of '" + X.nameOf(Entry.Table, "array") +
         "' makes it leave early";
}

/// Rules out an exit on `index >= length[row]` by the shortest of the rows.
/// Nothing if the test is of another form.
std::optional<bool> SideExits::ruleOutByTable(CondBrInst &Branch, Value *Test,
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
      {Length,
       Domains.factsOf(Length->getParent())->Domain,
       {{Entry->Base, Entry->Value, Length->getType()}},
       !Longest->Exists ||
           atLeast(Expr::variable(EntryVariable), Longest->Max)});
  if (none_of(successors(&Branch), isDeadEnd))
    Checks.ExitTests.back().Subject =
        noEarlyExit(X, Checks.ExitTests.back().Entries[0]);
  // The same, in terms of parameters, for those who read the model.
  Tables.defer(
      [this, &Branch, Room = *Shortest - Needed, Domain = Facts.Domain] {
        return Guard.assumeWithin(Room, 0, std::nullopt, Domain,
                                  Check::Kind::SideExit, &Branch);
      });
  return true;
}

std::optional<TableEntry> SideExits::readInGuard(LoadInst &Load) {
  std::optional<Symbolic> Entry = Tables.unchangedEntry(Load);
  std::optional<Extent> Bytes =
      Entry ? Guard.extentOf(Entry->Value,
                             Domains.factsOf(Load.getParent())->Domain, &Load)
            : std::nullopt;
  if (!Entry || !Bytes || !Checks.meet(Entry->Needs) ||
      !Guard.require(Bytes->Exists, Check::Kind::Size, &Load))
    return std::nullopt;
  Expr Base = Names.address(Entry->Base);
  auto Width = static_cast<int64_t>(X.DL.getTypeStoreSize(Load.getType()));
  Arrays.addGuardRead(&Load,
                      {Base + Bytes->Min, Base + Bytes->Max + Width - 1});
  return TableEntry{Entry->Base, Entry->Value, Load.getType()};
}

/// \p V, taken as signed, in terms of parameters and of the entries of \p Read.
/// Adds to that the entries, and the conditions under which this is exact.
std::optional<Expr> SideExits::inEntries(Value *V, const Loop *Scope,
                                         TableRead &Read, unsigned Distance) {
  constexpr unsigned MaxDistance = 4;
  auto *I = dyn_cast<Instruction>(V);
  if (!V->getType()->isIntegerTy() || bitsOf(V) > 64 || Distance > MaxDistance)
    return std::nullopt;
  if (std::optional<Symbolic> Known = Values.evaluate(V, Scope)) {
    if (Known->Base)
      return std::nullopt;
    Known =
        Values.Math.asSigned(*Known, bitsOf(V), X.R.defines(V) ? I : nullptr);
    return Names.isInvariant(Known->Value) && Checks.canMeet(Known->Needs) &&
                   Checks.meet(Known->Needs)
               ? std::optional(Names.toExpr(Known->Value))
               : std::nullopt;
  }
  if (!X.R.defines(V))
    return std::nullopt;
  if (auto *Load = dyn_cast<LoadInst>(I)) {
    std::optional<TableEntry> Entry =
        encloses(X.scopeOf(Load), Scope) ? readInGuard(*Load) : std::nullopt;
    if (!Entry)
      return std::nullopt;
    if (!Read.At || X.R.precedes(*Read.At, *Load))
      Read.At = Load;
    Read.Entries.push_back(*Entry);
    return Expr::variable(entryVariable(Read.Entries.size() - 1));
  }
  unsigned Code = I->getOpcode();
  if (!is_contained({Instruction::SExt, Instruction::ZExt}, Code) &&
      !is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul},
                    Code))
    return std::nullopt;
  std::optional<Expr> A =
      inEntries(I->getOperand(0), Scope, Read, Distance + 1);
  if (!A || Code == Instruction::SExt)
    return A;
  if (Code == Instruction::ZExt)
    return bitsOf(I->getOperand(0)) > 32
               ? std::nullopt
               : std::optional(
                     select(atLeast(*A, 0), *A,
                            *A + (int64_t(1) << bitsOf(I->getOperand(0)))));
  std::optional<Expr> B =
      inEntries(I->getOperand(1), Scope, Read, Distance + 1);
  if (!B)
    return std::nullopt;
  Expr Result = Code == Instruction::Add   ? *A + *B
                : Code == Instruction::Sub ? *A - *B
                                           : *A * *B;
  int64_t Limit = int64_t(1) << std::min(bitsOf(V) - 1, 62U);
  Read.Holds =
      Read.Holds && atLeast(Result, -Limit) && atLeast(Limit - 1, Result);
  return Result;
}

/// Rules out a panic on integers from tables, such as the check of an index or
/// of a slice's ends. Nothing if the test is of another form.
std::optional<bool> SideExits::ruleOutByEntries(CondBrInst &Branch, Value *Test,
                                                bool Stays) {
  auto *Compare = dyn_cast<ICmpInst>(Test);
  if (!X.AllowsScans || !Compare || none_of(successors(&Branch), isDeadEnd))
    return std::nullopt;
  TableRead Read{nullptr, {}, {}, 1};
  std::optional<Expr> A =
      inEntries(Compare->getOperand(0), X.scopeOf(&Branch), Read, 0);
  std::optional<Expr> B =
      A ? inEntries(Compare->getOperand(1), X.scopeOf(&Branch), Read, 0)
        : std::nullopt;
  if (!A || !B || !Read.At)
    return std::nullopt;
  CmpInst::Predicate Holds =
      Stays ? Compare->getPredicate() : Compare->getInversePredicate();
  if (ICmpInst::isLT(Holds) || ICmpInst::isLE(Holds))
    std::swap(A, B);
  Expr Gap = CmpInst::isStrictPredicate(Holds) ? 1 : 0;
  Read.Holds =
      Read.Holds && (Holds == CmpInst::ICMP_EQ   ? equal(*A, *B)
                     : Holds == CmpInst::ICMP_NE ? !equal(*A, *B)
                                                 : atLeast(*A, *B + Gap));
  if (CmpInst::isUnsigned(Holds))
    Read.Holds = Read.Holds && atLeast(*B, 0);
  Read.Domain = Domains.factsOf(Read.At->getParent())->Domain;
  Read.Subject = noEarlyExit(X, Read.Entries.front());
  Checks.ExitTests.push_back(std::move(Read));
  return true;
}

/// Rules out a panic on an index that was clamped, or that has few bits.
/// Nothing if the test is of another form.
std::optional<bool> SideExits::ruleOutByLimits(CondBrInst &Branch, Value *Test,
                                               bool Stays) {
  auto *Compare = dyn_cast<ICmpInst>(Test);
  if (!Compare || Compare->isEquality() ||
      !isScalarType(Compare->getOperand(0)->getType()) ||
      Compare->getOperand(0)->getType()->isPointerTy() ||
      none_of(successors(&Branch), isDeadEnd))
    return std::nullopt;
  CmpInst::Predicate Holds =
      Stays ? Compare->getPredicate() : Compare->getInversePredicate();
  bool IsLess = ICmpInst::isLT(Holds) || ICmpInst::isLE(Holds);
  Value *Length = Compare->getOperand(IsLess);
  if (!Values.Fixed.representative(Length))
    return std::nullopt;
  auto [Min, Max] = Tables.limitsOf(Compare->getOperand(!IsLess), Branch);
  std::optional<Expr> End =
      Min && Max ? Tables.limitsOf(Length, Branch).Min : std::nullopt;
  if (!Min || !Max || !End)
    return std::nullopt;
  return Guard.require(
      atLeast(*Min, 0) &&
          atLeast(*End, *Max + CmpInst::isStrictPredicate(Holds)),
      Check::Kind::SideExit, &Branch);
}

/// Rules out a rare exit on an element's value, such as the check before a
/// division. Nothing if the test is of another form.
std::optional<bool> SideExits::ruleOutByScan(CondBrInst &Branch, Value *Test,
                                             bool Stays) {
  auto *Compare = dyn_cast<FCmpInst>(Test);
  auto *Load = Compare ? dyn_cast<LoadInst>(Compare->getOperand(0)) : nullptr;
  if (!X.AllowsScans || !Load || !X.R.defines(Load) ||
      !isa<Constant>(Compare->getOperand(1)) ||
      !Branch.getFunction()->hasFnAttribute(RareExitsAttribute) ||
      !hasBranchWeightMD(Branch))
    return std::nullopt;
  std::optional<TableEntry> Entry = readInGuard(*Load);
  if (!Entry)
    return std::nullopt;
  Checks.ExitTests.push_back({Load,
                              Domains.factsOf(Load->getParent())->Domain,
                              {*Entry},
                              1,
                              static_cast<unsigned>(X.IR.Computations.size()),
                              Stays,
                              noEarlyExit(X, *Entry)});
  X.IR.Computations.push_back(Compare);
  return true;
}

bool SideExits::ruleOutExit(CondBrInst &Branch, Value *Test, bool Stays) {
  Value *A = nullptr, *B = nullptr;
  if (Stays ? match(Test, m_LogicalAnd(m_Value(A), m_Value(B)))
            : match(Test, m_LogicalOr(m_Value(A), m_Value(B))))
    return ruleOutExit(Branch, A, Stays) && ruleOutExit(Branch, B, Stays);

  if (match(Test, m_LogicalOp(m_Value(A), m_Value(B))))
    for (auto [Mark, Rest] : {std::pair(A, B), std::pair(B, A)})
      if (std::optional<bool> Truth = valueInModel(Mark))
        return *Truth == Stays || ruleOutExit(Branch, Rest, Stays);

  const Set &Domain = Domains.Blocks[Branch.getParent()].Domain;
  // Unlike a panic, a `break` on the counters may be how the loop mostly ends.
  if (std::optional<Condition> If =
          X.For == Reader::Optimizer && none_of(successors(&Branch), isDeadEnd)
              ? Values.Conditions.condition(Test, X.scopeOf(&Branch))
              : std::nullopt;
      If && Guard.capsSize(
                X.Model.Context -
                parametersOf(Stays ? Domain - If->Holds : Domain & If->Holds)))
    return X.refuse(&Branch, ReasonKind::DataDependentExit,
                    "it leaves a loop early at all large sizes");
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
  if (std::optional<bool> Done = ruleOutByEntries(Branch, Test, Stays))
    return *Done;
  if (std::optional<bool> Done = ruleOutByLimits(Branch, Test, Stays))
    return *Done;
  return X.refuse(&Branch, ReasonKind::DataDependentExit,
                  "data decides whether it leaves a loop early");
}

} // namespace polly
