#include "polly/extract/ZeroSkips.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// Whether the points of \p Domain, seen along \p Dimensions only, fill a box.
static bool fillsBox(const Set &Domain, DimensionSet Dimensions) {
  auto Along = [&](DimensionSet Kept) {
    Set Seen = Domain;
    for (unsigned D = 0; D < dimensionCount(Domain); ++D)
      if (!(Kept & only(D)))
        Seen = take(isl_set_eliminate, Seen, isl_dim_set, D, 1);
    return coalesce(Seen);
  };
  Set Box = Along(0);
  for (unsigned D = 0; D < dimensionCount(Domain); ++D) {
    if (!(Dimensions & only(D)))
      continue;
    Set Side = Along(only(D));
    if (!isPolyhedron(Side))
      return false;
    Box = Box & Side;
  }
  return provenSubset(Box, Along(Dimensions));
}

/// The loops whose counters move \p Load, if it reads a whole box of an array
/// that the guard can read ahead of the region.
SmallVector<const Loop *, 2> ZeroSkips::loopsOfBox(LoadInst &Load) {
  std::optional<Symbolic> Entry = Tables.unchangedEntry(Load);
  if (!Entry)
    return {};
  SmallVector<const Loop *, 2> Moving;
  DimensionSet Dimensions = 0;
  Polynomial Rest = Entry->Value;
  for (const Loop *L = X.scopeOf(&Load); L; L = X.parentOf(L)) {
    unsigned Counter = Values.Loops.counterOf(L).Symbol;
    Polynomial Stride = Entry->Value.coefficientOf(Counter);
    if (!Names.isInvariant(Stride))
      return {};
    if (Stride.isZero())
      continue;
    Rest = Rest - Stride * Polynomial::term({Counter});
    Moving.push_back(L);
    Dimensions |= only(X.depthOf(L) - 1);
  }
  Set Domain = restrictParameters(Domains.factsOf(Load.getParent())->Domain,
                                  X.Model.Context);
  if (!Rest.isValid() || !Names.isInvariant(Rest) ||
      !fillsBox(Domain, Dimensions))
    return {};
  return Moving;
}

bool ZeroSkips::assumeNoSkip(BranchInst &Branch) {
  auto *Test = dyn_cast<CmpInst>(Branch.getCondition());
  if (!X.AllowsScans || !Test || !Test->isEquality() ||
      !isa<Constant>(Test->getOperand(1)))
    return false;
  bool Enters =
      is_contained({CmpInst::ICMP_NE, CmpInst::FCMP_UNE, CmpInst::FCMP_ONE},
                   Test->getPredicate());
  BasicBlock *Side = Branch.getSuccessor(Enters ? 0 : 1),
             *Join = Branch.getSuccessor(Enters ? 1 : 0);
  auto *Load = dyn_cast<LoadInst>(Test->getOperand(0));
  if (!Load || !X.R.defines(Load) || !Domains.alwaysReaches(Side, Join))
    return false;

  SetVector<const BasicBlock *> Between;
  Between.insert(Side);
  for (unsigned Number = 0; Number < Between.size(); ++Number)
    for (const BasicBlock *Next : Domains.regularSuccessors(Between[Number]))
      if (Next != Join)
        Between.insert(Next);
  // A skipped nest, or another in the region, is faster alone on any data.
  unsigned Depth = X.depthOf(X.scopeOf(&Branch)), Deepest = Depth;
  for (const BasicBlock *Block : Between)
    Deepest = std::max(Deepest, X.depthOf(X.scopeOf(Block)));
  auto StartsNest = [&](const BasicBlock *Block) {
    return X.LI.isLoopHeader(Block) && X.depthOf(X.scopeOf(Block)) == 1;
  };
  if (Deepest != Depth + 1 || count_if(X.R.Blocks, StartsNest) != 1)
    return false;
  SmallVector<const Loop *, 2> Moving = loopsOfBox(*Load);
  if (Moving.empty())
    return false;

  Skips.push_back({Test, Enters, std::move(Moving)});
  Domains.Skippable.insert_range(Between);
  Set Always = X.universe(Depth);
  Domains.Blocks[Branch.getParent()].Taken = Enters ? Always : emptyOf(Always);
  return true;
}

bool ZeroSkips::prepareScans() {
  for (const Skip &S : Skips) {
    auto *Load = cast<LoadInst>(S.Test->getOperand(0));
    const Set &Domain = Domains.factsOf(Load->getParent())->Domain;
    std::optional<Symbolic> Entry =
        Values.evaluate(Load->getPointerOperand(), X.scopeOf(Load));
    std::optional<Extent> Bytes =
        Entry ? Guard.extentOf(Entry->Value, Domain, Load) : std::nullopt;
    if (!Entry || !Bytes)
      return X.refuse(S.Test, ReasonKind::DataDependentLoop,
                      "data decides whether an inner loop runs");
    if (!Guard.require(Bytes->Exists, Check::Kind::Size, Load))
      return false;
    Scan Box{X.inputOf(Entry->Base),
             X.typeOf(Load->getType()),
             static_cast<unsigned>(X.IR.Computations.size()),
             S.Enters,
             0,
             {}};
    X.IR.Computations.push_back(S.Test);
    Polynomial Corner = Entry->Value;
    for (const Loop *L : S.Moving) {
      unsigned Counter = Values.Loops.counterOf(L).Symbol;
      Expr Stride = Names.toExpr(Entry->Value.coefficientOf(Counter));
      Extent Range = Guard.extentOfLinear(Polynomial::term({Counter}), Domain);
      Corner = Corner.substitute(Counter, 0);
      Box.First = Box.First + Range.Min * Stride;
      Box.Sides.push_back({Stride, Range.count()});
    }
    Box.First = Box.First + Names.toExpr(Corner);
    sort(Box.Sides, [&](const Scan::Side &A, const Scan::Side &B) {
      return std::abs(typicalValue(X.Model, A.Stride)) >
             std::abs(typicalValue(X.Model, B.Stride));
    });
    Expr Base = Names.address(Entry->Base);
    Arrays.addGuardRead(
        Load, {Base + Bytes->Min,
               Base + Bytes->Max + (X.Model.Types[Box.Type].Bytes - 1)});
    Check &Dense = Scans.emplace_back();
    Dense.K = Check::Kind::Data;
    Dense.Subject = "no element of '" + X.nameOf(Entry->Base, "array") +
                    "' makes it skip a loop";
    Dense.Elements = std::move(Box);
  }
  return true;
}

} // namespace polly
