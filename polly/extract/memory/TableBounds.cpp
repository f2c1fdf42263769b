#include "polly/extract/memory/TableBounds.h"

#include "polly/extract/LLVMVersions.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polly {

std::optional<Symbolic> TableBounds::unchangedEntry(LoadInst &Load) {
  const BasicBlock *Block = Load.getParent();
  if (const Loop *Own = X.ownLoopOf(Block); Own && Own->getHeader() == Block)
    Block = Own->getLoopPreheader();
  if (!Domains.runsOnAnyData(Block) ||
      !Values.Fixed.looksUnchanged(Load).guess())
    return std::nullopt;
  std::optional<Symbolic> Entry =
      Values.evaluate(Load.getPointerOperand(), X.scopeOf(&Load));
  return Entry && !Entry->RowLoad && !Entry->SwapLoop &&
                 !Names.isInvariant(Entry->Value) &&
                 Values.Fixed.representative(Entry->Base)
             ? Entry
             : std::nullopt;
}

/// Whether \p Load reads integers at a constant stride, as the guard can too.
bool TableBounds::isTable(LoadInst &Load) {
  std::optional<Symbolic> Entry =
      Load.getType()->isIntegerTy() ? unchangedEntry(Load) : std::nullopt;
  return Entry && Entry->Value
                          .filter([&](const Monomial &M, int64_t) {
                            return Names.depthOf(M) > 0;
                          })
                          .degree() == 1;
}

std::optional<Polynomial> TableBounds::extremeOf(LoadInst &Load,
                                                 Parameter::Kind Which) {
  std::optional<Symbolic> Entry =
      Values.evaluate(Load.getPointerOperand(), X.scopeOf(&Load));
  if (!Entry || !Checks.meet(Entry->Needs))
    return std::nullopt;
  const isl::Set &Domain = Domains.factsOf(Load.getParent())->Domain;
  Extent Entries = Guard.extentOfLinear(Entry->Value, Domain);
  if (!Guard.require(Entries.Exists, Check::Kind::Size, &Load))
    return std::nullopt;
  Parameter Extreme;
  Extreme.K = Which;
  Extreme.Name =
      (Which == Parameter::Kind::TableMinimum ? "least " : "greatest ") +
      X.nameOf(&Load, "entry");
  Extreme.Input = X.inputOf(Entry->Base);
  Extreme.Type = X.typeOf(Load.getType());
  Polynomial Moving = Entry->Value.filter(
      [&](const Monomial &M, int64_t) { return Names.depthOf(M) > 0; });
  Extreme.Stride = Moving.content();
  Polynomial Position = Moving.divide(Extreme.Stride, 1).first;
  Extreme.IsEntry =
      isAmong(entriesRead(X, Names.toIsl(Position, isl::dimensionCount(Domain)),
                          Domain))
          .substitute(EntryVariable,
                      Expr::variable(EntryVariable) +
                          Guard.extentOfLinear(Position, Domain).Min);
  Extreme.Definition = Entries.Min;
  Extreme.Count = floorDiv(Entries.Max - Entries.Min, Extreme.Stride) + 1;
  Expr Table = Names.address(Entry->Base);
  Arrays.addGuardRead(
      &Load, {Table + Entries.Min,
              Table + Entries.Max + (X.Model.Types[Extreme.Type].Bytes - 1)});
  auto ScanOf = [](const Parameter &P) {
    return std::tie(P.K, P.Input, P.Type, P.Stride, P.Definition, P.Count,
                    P.IsEntry);
  };
  for (const auto &[Number, Known] : Extremes)
    if (ScanOf(X.Model.Parameters[Number]) == ScanOf(Extreme))
      return Known;
  unsigned Number = X.Model.Parameters.size();
  LateChecks.emplace_back([this, Number] {
    X.Model.Parameters[Number].Stage = X.Model.Guard.size();
    return true;
  });
  return Extremes[Number] = Names.parameter(std::move(Extreme));
}

void TableBounds::requireLater(Expr Holds, Instruction *At) {
  LateChecks.emplace_back([this, Holds = std::move(Holds), At] {
    return Guard.require(Holds, Check::Kind::Overflow, At);
  });
}

/// Shows that the original reads its tables to their ends, and only then adds
/// the checks that scan them.
bool TableBounds::finish() {
  Checks.HasScanned = true;
  bool FollowsRows = any_of(seq(Arrays.size()), [&](unsigned Number) {
    return Arrays.reference(Number).Address.RowLoad;
  });
  if (LateChecks.empty() && Checks.ExitTests.empty() && !FollowsRows)
    return true;
  std::vector<TableRead> Reads = std::exchange(Checks.ExitTests, {});
  if (!Arrays.protectTables(Reads))
    return false;
  addTableScan(X, Names, std::move(Reads));
  return all_of(LateChecks,
                [](const std::function<bool()> &Add) { return Add(); });
}

static ExprRange product(const ExprRange &A, const ExprRange &B) {
  if (B.Min == B.Max && B.Min.isConstant() && B.Min.value() >= 0)
    return {A.Min * B.Min, A.Max * B.Min};
  Expr Corners[] = {A.Min * B.Min, A.Min * B.Max, A.Max * B.Min, A.Max * B.Max};
  return {
      minimum(minimum(Corners[0], Corners[1]), minimum(Corners[2], Corners[3])),
      maximum(maximum(Corners[0], Corners[1]),
              maximum(Corners[2], Corners[3]))};
}

/// For an index that phis and selects pick from affine or narrow ones, as an
/// arg-min is.
std::optional<ExprRange> TableBounds::rangeOfSelection(Instruction &Root) {
  constexpr size_t MostChoices = 8;
  SmallSetVector<Instruction *, MostChoices> Choices;
  Choices.insert(&Root);
  std::vector<Extent> Parts;
  for (size_t Place = 0; Place < Choices.size(); ++Place) {
    Instruction *Choice = Choices[Place];
    auto *Phi = dyn_cast<PHINode>(Choice);
    for (Use &Arm : drop_begin(Choice->operands(), Phi ? 0 : 1)) {
      Instruction *At =
          Phi ? Phi->getIncomingBlock(Arm)->getTerminator() : Choice;
      const BlockFacts *Facts = Domains.factsOf(At->getParent());
      if (!Facts || Choices.size() > MostChoices || isa<UndefValue>(Arm))
        return std::nullopt;
      std::optional<Symbolic> Known = Values.evaluate(Arm, X.scopeOf(At));
      if (!Known && X.R.defines(Arm) && isa<PHINode, SelectInst>(Arm)) {
        Choices.insert(cast<Instruction>(Arm));
        continue;
      }
      if (auto [Min, Max] = Known ? Limits() : limitsOf(Arm, *At); Min && Max) {
        Parts.push_back({{*Min, *Max}, 1});
        continue;
      }
      if (!Known || Known->Base)
        return std::nullopt;
      Known = Values.Math.asSigned(*Known, bitsOf(Arm), At);
      std::optional<Extent> Own =
          Checks.canMeet(Known->Needs) && Checks.meet(Known->Needs)
              ? Guard.extentOf(Known->Value, Facts->Domain, At)
              : std::nullopt;
      if (!Own)
        return std::nullopt;
      Parts.push_back(*Own);
    }
  }
  return Parts.empty() ? std::nullopt : std::optional<ExprRange>(hullOf(Parts));
}

void TableBounds::requireFit(const ExprRange &Range, Value *V,
                             Instruction &At) {
  int64_t Limit = int64_t(1) << std::min(bitsOf(V) - 1, 62U);
  requireLater(atLeast(Range.Min, -Limit) && atLeast(Limit - 1, Range.Max),
               &At);
}

std::optional<ExprRange> TableBounds::rangeOf(DataSum &Sum, Instruction &At,
                                              unsigned Distance) {
  std::optional<ExprRange> Total =
      Sum.finish()
          ? Guard.extentOf(Sum.Known, Domains.factsOf(At.getParent())->Domain,
                           &At)
          : std::nullopt;
  for (const auto &[V, Scale] : Sum.Terms) {
    std::optional<ExprRange> Own =
        Total ? rangeOfData(V, At, Distance) : std::nullopt;
    if (!Total || !Own)
      return std::nullopt;
    Own = product(*Own, {Names.toExpr(Scale), Names.toExpr(Scale)});
    Total = {Total->Min + Own->Min, Total->Max + Own->Max};
  }
  return Total;
}

/// The step of \p V, if it is a counter of \p L. Otherwise 0.
static int64_t stepOf(Value *V, const Loop &L) {
  auto *Phi = dyn_cast<PHINode>(V);
  const APInt *Step = nullptr;
  return Phi && Phi->getParent() == L.getHeader() &&
                 match(Phi->getIncomingValueForBlock(L.getLoopLatch()),
                       m_Add(m_Specific(Phi), m_APInt(Step))) &&
                 Step->isSignedIntN(32)
             ? Step->getSExtValue()
             : 0;
}

namespace {
/// A loop goes on only while `Counter Holds End`, where the counter moves by
/// one towards the end.
struct CountedExit {
  PHINode *Counter;
  int64_t Step;
  /// Whether it is the next value of the counter that is compared.
  bool IsAhead;
  CmpInst::Predicate Holds;
  Value *End;
  BasicBlockEdge Stays;
};
} // namespace

static std::optional<CountedExit> countedExitAt(BasicBlock *Block,
                                                const Loop &L) {
  CmpPredicate Test;
  Value *Moving = nullptr, *End = nullptr;
  BasicBlock *Then = nullptr, *Else = nullptr;
  if (!match(Block->getTerminator(),
             m_Br(m_ICmp(Test, m_Value(Moving), m_Value(End)), Then, Else)) ||
      L.contains(Then) == L.contains(Else))
    return std::nullopt;
  CmpInst::Predicate Holds = Test;
  if (!L.contains(Then))
    Holds = CmpInst::getInversePredicate(Holds);
  for (PHINode &Phi : L.getHeader()->phis()) {
    Value *Next = Phi.getIncomingValueForBlock(L.getLoopLatch());
    if (End == &Phi || End == Next) {
      std::swap(Moving, End);
      Holds = CmpInst::getSwappedPredicate(Holds);
    }
    int64_t Step = stepOf(&Phi, L);
    bool Rises = ICmpInst::isLT(Holds) || ICmpInst::isLE(Holds),
         Falls = ICmpInst::isGT(Holds) || ICmpInst::isGE(Holds),
         Meets = Holds == CmpInst::ICMP_NE && L.isLoopInvariant(End);
    if ((Moving == &Phi || Moving == Next) &&
        ((Step == 1 && (Rises || Meets)) || (Step == -1 && (Falls || Meets))))
      return CountedExit{&Phi,  Step, Moving == Next,
                         Holds, End,  {Block, L.contains(Then) ? Then : Else}};
  }
  return std::nullopt;
}

static std::optional<CountedExit> countedExitOf(const Loop &L,
                                                const Extraction &X) {
  std::optional<CountedExit> Exit;
  for (BasicBlock *Block : L.blocks())
    if (!Exit && X.LI.getLoopFor(Block) == &L &&
        X.DT.dominates(Block, L.getLoopLatch()))
      Exit = countedExitAt(Block, L);
  return Exit;
}

/// Adds \p Scale for each iteration that \p L can have ended when \p At runs.
bool TableBounds::addTrips(DataSum &Sum, int64_t Scale, const Loop &L,
                           Instruction &At, unsigned Distance) {
  std::optional<CountedExit> Exit = countedExitOf(L, X);
  if (!Exit)
    return false;
  Value *Start = Exit->Counter->getIncomingValueForBlock(L.getLoopPreheader());
  std::optional<ExprRange> First = rangeOfData(Start, At, Distance);
  std::optional<ExprRange> End =
      First ? rangeOfData(Exit->End, At, Distance) : std::nullopt;
  if (!First || !End)
    return false;
  int64_t Step = Exit->Step, Ahead = Exit->IsAhead ? Step : 0,
          Beyond = CmpInst::isNonStrictPredicate(Exit->Holds) ? Step : 0;
  ExprRange From{First->Min + Ahead, First->Max + Ahead},
      To{End->Min + Beyond, End->Max + Beyond};
  if (Ahead != 0)
    requireFit(From, Start, At);
  if (Beyond != 0)
    requireFit(To, Start, At);
  if (CmpInst::isUnsigned(Exit->Holds))
    requireLater(atLeast(minimum(minimum(From.Min, To.Min), End->Min), 0), &At);
  if (Exit->Holds == CmpInst::ICMP_NE)
    requireLater(
        Step > 0 ? atLeast(To.Min, From.Max) : atLeast(From.Min, To.Max), &At);
  Sum.add(Exit->End, Scale * Step);
  Sum.add(Start, -Scale * Step);
  Sum.Known = Sum.Known + Scale * ((Beyond - Ahead) * Step -
                                   X.DT.dominates(Exit->Stays, At.getParent()));
  return true;
}

std::optional<ExprRange> TableBounds::rangeOfOwnCounter(PHINode &Phi,
                                                        Instruction &At,
                                                        unsigned Distance) {
  const Loop &L = *X.ownLoopOf(Phi.getParent());
  int64_t Step = stepOf(&Phi, L);
  // Inside a single loop, the loads can check themselves, which is exact.
  if (Step == 0 || (X.depthOf(X.scopeOf(&Phi)) < 2 && !X.StoresInOwnLoops &&
                    !X.PrefersRanges))
    return std::nullopt;
  // It asks for four ranges, each of which may be that of a counter again.
  Distance += 3;
  Value *Start = Phi.getIncomingValueForBlock(L.getLoopPreheader());
  DataSum End(*this, Checks, At);
  End.add(Start, 1);
  std::optional<ExprRange> First = rangeOfData(Start, At, Distance);
  std::optional<ExprRange> Last = First && addTrips(End, Step, L, At, Distance)
                                      ? rangeOf(End, At, Distance)
                                      : std::nullopt;
  if (!First || !Last)
    return std::nullopt;
  ExprRange All = Step > 0
                      ? ExprRange{First->Min, maximum(First->Max, Last->Max)}
                      : ExprRange{minimum(First->Min, Last->Min), First->Max};
  requireFit(All, &Phi, At);
  // A start beyond the end never gets past the test.
  if (std::optional<CountedExit> Exit = countedExitOf(L, X);
      Exit && X.DT.dominates(Exit->Stays, At.getParent()))
    return Step > 0 ? ExprRange{First->Min, maximum(First->Min, Last->Max)}
                    : ExprRange{minimum(First->Max, Last->Min), First->Max};
  return All;
}

TableBounds::Limits TableBounds::limitsOf(Value *V, Instruction &At,
                                          unsigned Distance) {
  constexpr unsigned MaxDistance = 4, NarrowBits = 20;
  if (std::optional<Symbolic> Known = Values.evaluate(V, X.scopeOf(&At));
      Known && !Known->Base) {
    Known = Values.Math.asSigned(*Known, bitsOf(V), &At);
    if (std::optional<Extent> Own =
            Checks.canMeet(Known->Needs) && Checks.meet(Known->Needs)
                ? Guard.extentOf(Known->Value,
                                 Domains.factsOf(At.getParent())->Domain, &At)
                : std::nullopt)
      return {Own->Min, Own->Max};
  }
  ConstantRange Range =
      ConstantRange::fromKnownBits(computeKnownBits(V, X.DL), /*IsSigned=*/true)
          .intersectWith(signedRangeOf(V, X.DL));
  if (!Range.isEmptySet() && Range.getMinSignedBits() <= NarrowBits)
    return {Range.getSignedMin().getSExtValue(),
            Range.getSignedMax().getSExtValue()};
  if (!X.R.defines(V) || Distance >= MaxDistance)
    return {};
  if (Value *Narrow = nullptr; match(V, m_SExtLike(m_Value(Narrow))))
    return limitsOf(Narrow, At, Distance + 1);
  auto *Clamp = dyn_cast<MinMaxIntrinsic>(V);
  if (!Clamp || Clamp->getIntrinsicID() == Intrinsic::umax)
    return {};
  Limits A = limitsOf(Clamp->getLHS(), At, Distance + 1),
         B = limitsOf(Clamp->getRHS(), At, Distance + 1);
  if (!Clamp->isSigned()) {
    auto [Min, Max] = B.Min && B.Max ? B : A;
    // A negative number would be the larger one.
    if (!Min || !Max || atLeast(*Min, 0).is(0) ||
        !Guard.require(atLeast(*Min, 0), Check::Kind::Size, &At))
      return {};
    return {0, Max};
  }
  // Either operand limits it on one side, and it takes both on the other.
  auto Pick = [&](const std::optional<Expr> &First,
                  const std::optional<Expr> &Second,
                  bool TakesBoth) -> std::optional<Expr> {
    if (First && Second)
      return Clamp->isMax() ? maximum(*First, *Second)
                            : minimum(*First, *Second);
    return TakesBoth ? std::nullopt : First ? First : Second;
  };
  return {Pick(A.Min, B.Min, !Clamp->isMax()),
          Pick(A.Max, B.Max, Clamp->isMax())};
}

/// The values of the integer \p V, taken as signed, wherever \p At uses it.
std::optional<ExprRange> TableBounds::rangeOfData(Value *V, Instruction &At,
                                                  unsigned Distance) {
  constexpr unsigned MaxDistance = 8;
  if (auto [Min, Max] = limitsOf(V, At); Min && Max)
    return ExprRange{*Min, *Max};
  auto *I = dyn_cast<Instruction>(V);
  if (!X.R.defines(V) || Distance >= MaxDistance)
    return std::nullopt;
  if (auto *Load = dyn_cast<LoadInst>(I); Load && isTable(*Load)) {
    std::optional<Polynomial> Min =
        extremeOf(*Load, Parameter::Kind::TableMinimum);
    std::optional<Polynomial> Max =
        extremeOf(*Load, Parameter::Kind::TableMaximum);
    return Min && Max ? std::optional(
                            ExprRange{Names.toExpr(*Min), Names.toExpr(*Max)})
                      : std::nullopt;
  }
  if (auto *Phi = dyn_cast<PHINode>(I);
      Phi && X.ownLoopOf(I->getParent()) && X.LI.isLoopHeader(I->getParent()))
    return rangeOfOwnCounter(*Phi, At, Distance);
  if (isa<PHINode, SelectInst>(I))
    return rangeOfSelection(*I);
  const APInt *Shift = nullptr;
  bool IsAdd = match(I, m_AddLike(m_Value(), m_Value())),
       IsShift = match(I, m_Shl(m_Value(), m_APInt(Shift))) && Shift->ult(32);
  if (!isa<SExtInst, ZExtInst>(I) && !IsAdd && !IsShift &&
      I->getOpcode() != Instruction::Mul)
    return std::nullopt;
  std::optional<ExprRange> A = rangeOfData(I->getOperand(0), At, Distance + 1);
  if (!A || isa<SExtInst>(I))
    return A;
  if (isa<ZExtInst>(I)) {
    requireLater(atLeast(A->Min, 0), I);
    return A;
  }
  std::optional<ExprRange> B = rangeOfData(I->getOperand(1), At, Distance + 1);
  if (!B)
    return std::nullopt;
  if (IsShift)
    B->Min = B->Max = int64_t(1) << Shift->getZExtValue();
  ExprRange Result =
      IsAdd ? ExprRange{A->Min + B->Min, A->Max + B->Max} : product(*A, *B);
  requireFit(Result, I, *I);
  return Result;
}

void TableBounds::bound(Reference &R) {
  DataSum Sum(*this, Checks, *R.At);
  Value *Base = Sum.addOffsets(getLoadStorePointerOperand(R.At));
  std::optional<Symbolic> Start = Values.evaluate(Base, X.scopeOf(R.At));
  if (!Start || Start->Base != R.Address.Base || Start->RowLoad ||
      Start->SwapLoop || !Names.isInvariant(Start->Value) ||
      !Checks.canMeet(Start->Needs) || !Checks.meet(Start->Needs))
    return;
  Sum.Known = Sum.Known + Start->Value;
  R.Reach = rangeOf(Sum, *R.At, 0);
  if (!R.Reach || !X.StoresInOwnLoops)
    return;
  Polynomial Offset = Sum.Known;
  for (const auto &[V, Scale] : Sum.Terms)
    Offset =
        Offset +
        Scale * Arrays.standIn(rangeOfData(V, *R.At, 0).value_or(ExprRange()),
                               X.depthOf(X.scopeOf(R.At)) + 1);
  if (Offset.isValid())
    R.Footprint = Offset;
}

} // namespace polly
