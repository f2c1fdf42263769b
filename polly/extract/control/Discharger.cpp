#include "polly/extract/control/Discharger.h"

#include "polly/extract/control/Anticipation.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// Rules out the exits on data that precede the first run of \p I.
void Discharger::scanExitsBefore(const Instruction &I) {
  std::vector<TableRead> Earlier;
  for (TableRead Test : ExitTests) {
    if (!X.R.precedes(*Test.At, I))
      continue;
    const Loop *Common = X.scopeOf(&I);
    while (!encloses(Common, X.scopeOf(Test.At)))
      Common = X.parentOf(Common);
    Test.Domain = Domains.inFirstIterations(Test.Domain, Common);
    Earlier.push_back(std::move(Test));
  }
  std::pair Covered(Earlier.size(), X.scopeOf(&I));
  if (std::exchange(ScannedExits, Covered) != Covered)
    addTableScan(X, Names, std::move(Earlier));
}

bool Discharger::canMeet(const Obligations &Needs) {
  Invariants &Fixed = Values.Fixed;
  return all_of(Needs, [&](unsigned Number) {
    const Obligation &O = Values.Owed[Number];
    auto RunsAtOnce = [&] { return bool(firstRuns(*O.At)); };
    if (O.K == Obligation::Kind::EvenRows)
      return Met.count(Number) ||
             (!HasScanned && canMeet(O.Rows.Needs) && RunsAtOnce());
    return O.K != Obligation::Kind::Hoist || Fixed.isHarmless(*O.At) ||
           Hoisted.contains(Fixed.representative(O.At)) || RunsAtOnce();
  });
}

/// The values of the parameters for which the first iterations compute what
/// \p I does. If all arms of a branch do, its condition does not matter. Null
/// if only small sizes have that, or none.
Set Discharger::firstRuns(Instruction &I) {
  Set Runs = Domains.firstIterations(I.getParent());
  if (provenEmpty(Runs & X.Model.Context))
    return {};
  bool CapsSize = Guard.capsSize(Runs);
  Value *Same = Values.Fixed.representative(&I);
  if (!Same || !isa<LoadInst>(I))
    return CapsSize ? Set() : Runs;
  Anticipation Paths(*this, Same, Hoisted);
  for (DomTreeNode *Node = X.DT.getNode(I.getParent())->getIDom();
       Node && X.R.contains(Node->getBlock()); Node = Node->getIDom()) {
    BasicBlock *Fork = Node->getBlock();
    if (Domains.regularSuccessors(Fork).size() < 2 ||
        (X.scopeOf(Fork) && X.scopeOf(Fork)->isLoopExiting(Fork)) ||
        !Domains.runsOnAnyData(Fork))
      continue;
    Set Loads = Paths.after(Fork);
    if (!Loads)
      continue;
    Loads = Domains.firstIterations(Fork) & Loads;
    for (const Set &Wider : {Loads, coalesce(Runs | Loads)}) {
      if (!isPolyhedron(Wider) || provenEmpty(Wider & Runs))
        continue;
      // Several modes look like a small size, and are better than one.
      bool Caps = Guard.capsSize(Wider);
      if (!Caps || provenSubset(Runs, Wider)) {
        Runs = Wider;
        CapsSize &= Caps;
      }
    }
  }
  return CapsSize ? Set() : Runs;
}

/// Shows that the original runs \p I in its first iterations, as the guard
/// will.
bool Discharger::runsAtOnce(Instruction &I) {
  Set Runs = firstRuns(I);
  if (!Runs)
    return X.refuse(&I, ReasonKind::NonAffineBound,
                    "a bound or a pointer is computed only in some iterations, "
                    "and may fault if computed earlier");
  // What it is computed from must not be stale by the time that it runs.
  if (!Guard.assume(Runs, Check::Kind::Size, &I) || !Arrays.protectGuardReads())
    return false;
  scanExitsBefore(I);
  return true;
}

bool Discharger::meetEvenRows(const Obligation &O) {
  if (HasScanned)
    return X.refuse(O.At, ReasonKind::NonAffineBound,
                    "the rows of a table may differ in length");
  if (!meet(O.Rows.Needs) || !runsAtOnce(*O.At))
    return false;
  Instruction *At = O.At;
  if (const Loop *L = X.scopeOf(At); L && L->getHeader() == At->getParent())
    At = L->getLoopPreheader()->getTerminator();
  const Set &Domain = Domains.factsOf(At->getParent())->Domain;
  const Parameter Length = X.Model.Parameters[O.Unlocks];
  Extent Offsets = Guard.extentOfLinear(O.Rows.Offset, Domain);
  for (auto [Turn, Table] : enumerate(O.Rows.Tables)) {
    TableRead Read{
        At, Domain, {{Table, O.Rows.Offset, X.IR.Types[Length.Type]}}, 1};
    if (O.Rows.SwapLoop)
      Read.Domain =
          Domain & Values.Loops.turnIterations(O.Rows.SwapLoop, X.scopeOf(At),
                                               Turn, O.Rows.Tables.size());
    Expr Found = Expr::variable(entryVariable(0));
    if (Length.Start) {
      Read.Entries.push_back(
          {Table, O.Rows.Offset + *Length.Start, X.IR.Types[Length.Type]});
      Found = Found - Expr::variable(entryVariable(1));
    }
    Read.Holds = equal(Found, Expr::variable(O.Unlocks));
    Read.Subject = "all rows are equally long";
    ExitTests.push_back(std::move(Read));
    Expr Base = Names.address(Table);
    Arrays.addGuardRead(
        O.At, {Base + Offsets.Min + Length.Start.value_or(0),
               Base + Offsets.Max + (X.Model.Types[Length.Type].Bytes - 1)});
  }
  return true;
}

bool Discharger::meetHoist(Instruction &I) {
  Invariants &Fixed = Values.Fixed;
  if (!Hoisted.insert(Fixed.representative(&I)).second)
    return true;
  if (!Fixed.isHarmless(I) && !runsAtOnce(I))
    return false;
  if (auto *Load = dyn_cast<LoadInst>(&I)) {
    Expr Address =
        Names.address(Fixed.representative(Load->getPointerOperand()));
    auto Bytes = static_cast<int64_t>(X.DL.getTypeStoreSize(Load->getType()));
    Arrays.addGuardRead(Load, {Address, Address + (Bytes - 1)});
  }
  return true;
}

bool Discharger::meet(const Obligations &Needs) {
  // The iterations of a range may depend on the parameters, so those go first.
  for (unsigned Number : Needs) {
    const Obligation &O = Values.Owed[Number];
    if (O.K == Obligation::Kind::Range || !Met.insert(Number).second)
      continue;
    if ((O.K == Obligation::Kind::Hoist && !meetHoist(*O.At)) ||
        (O.K == Obligation::Kind::EvenRows && !meetEvenRows(O)) ||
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
    const Obligation &O = Values.Owed[Number];
    if (!Met.insert(Number).second)
      continue;
    Set Domain = Domains.domainAround(O.At, Names.depthOf(O.Value));
    if (!Domain)
      return X.refuse(O.At, ReasonKind::NonAffineBound,
                      "an inner loop moves a counter by a varying amount");
    if (!Guard.assumeWithin(O.Value, O.Min, O.Max, Domain,
                            Check::Kind::Overflow, O.At))
      return false;
  }
  return true;
}

} // namespace polly
