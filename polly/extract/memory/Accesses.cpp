#include "polly/extract/memory/Accesses.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/IntrinsicInst.h"
#include <numeric>

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// The pointer from which the region computes \p Pointer.
static Value *baseOf(Value *Pointer, const Region &R) {
  while (R.defines(Pointer) && isa<GetElementPtrInst>(Pointer))
    Pointer = cast<GetElementPtrInst>(Pointer)->getPointerOperand();
  return Pointer;
}

/// Makes `a[c ? i : j]` two accesses, of which data picks one. Nothing if
/// \p Whole is of another form.
std::optional<bool> AccessCollector::addAlternatives(Reference Whole) {
  Value *Pointer = getLoadStorePointerOperand(Whole.At);
  const Loop *Scope = X.scopeOf(Whole.At);
  Value *Test = Values.decidingTest(Pointer);
  if (!Test || !encloses(X.scopeOf(Test), Scope))
    return std::nullopt;
  SmallVector<Symbolic, 2> Addresses;
  for (bool Truth : {true, false}) {
    std::optional<Symbolic> Own =
        Values.evaluateIf(Pointer, Scope, Test, Truth);
    if (!Own || Own->RowLoad || Own->SwapLoop ||
        !isSeparable(Own->Value, Names) || !Checks.canMeet(Own->Needs))
      return std::nullopt;
    Addresses.push_back(*Own);
  }
  Whole.Modelled.IsUncertain = Whole.Modelled.IsAlternative = true;
  Whole.Test = Test;
  for (const Symbolic &Address : Addresses) {
    if (!Checks.meet(Address.Needs))
      return false;
    Whole.Address = Address;
    Whole.Truth = &Address == Addresses.begin();
    References[Whole.At].push_back(Arrays.add(Whole));
  }
  return true;
}

/// For an access whose pointers the guard may be unable to load, as in a
/// statement's own loop. One that has no other base may point anywhere.
bool AccessCollector::addUnguarded(Reference R) {
  Value *Pointer = getLoadStorePointerOperand(R.At);
  auto Evaluate = [&](Value *V) {
    std::optional<Symbolic> Own = Values.evaluate(V, X.scopeOf(R.At));
    return Own && !Own->RowLoad && !Own->SwapLoop &&
                   isSeparable(Own->Value, Names) && Checks.canMeet(Own->Needs)
               ? Own
               : std::nullopt;
  };
  std::optional<Symbolic> Address = Evaluate(Pointer);
  if (!Address) {
    R.Modelled.IsIndirect = R.Modelled.IsUncertain = true;
    Address = Evaluate(baseOf(Pointer, X.R));
    if (Address)
      Address->Value = 0;
  }
  if (Address && !Checks.meet(Address->Needs))
    return false;
  if (Address)
    R.Address = *Address;
  else
    R.Address.Base = Constant::getNullValue(Pointer->getType());
  if (Address && R.Modelled.IsIndirect)
    Tables.bound(R);
  if (R.Modelled.IsWrite && R.Modelled.IsIndirect && !R.Footprint)
    return X.refuse(R.At, ReasonKind::UnboundedAccess,
                    "a store in an inner loop has no known range");
  References[R.At].push_back(Arrays.add(R));
  return true;
}

bool AccessCollector::visitAccess(Instruction &I) {
  const Loop *Scope = X.scopeOf(&I);
  const BlockFacts &Facts = Domains.Blocks[I.getParent()];
  Reference R;
  R.At = &I;
  R.Type = getLoadStoreType(&I);
  R.Domain = Facts.Domain;
  R.Modelled.IsWrite = isa<StoreInst>(I);
  R.Modelled.IsUncertain = !Facts.IsCertain;
  R.Modelled.Alignment = getLoadStoreAlignment(&I).value();
  // LLVM shrinks a static flag to one bit.
  bool IsFlag = R.Type->isIntegerTy(1) && isa<LoadInst>(I) &&
                isa<Constant>(I.getOperand(0));
  if ((!IsFlag && !X.DL.typeSizeEqualsStoreSize(R.Type)) ||
      X.DL.getTypeStoreSize(R.Type) != X.DL.getTypeAllocSize(R.Type))
    return X.refuse(&I, ReasonKind::UnsupportedType,
                    "it accesses a type that does not fill its bytes");

  Value *Pointer = getLoadStorePointerOperand(&I);
  if (X.ownLoopOf(I.getParent()) || (X.FollowsPointers && isa<LoadInst>(I)))
    return addUnguarded(std::move(R));
  std::optional<Symbolic> Address = Values.evaluate(Pointer, Scope);
  if (std::optional<bool> Done = Address ? std::nullopt : addAlternatives(R))
    return *Done;
  if (!Address || !isSeparable(Address->Value, Names)) {
    Address = Values.evaluate(baseOf(Pointer, X.R), Scope);
    if (!Address || Address->SwapLoop)
      return X.refuse(&I, ReasonKind::UnknownBase,
                      "it follows a pointer that changes inside the nest");
    Address->Value = 0;
    R.Modelled.IsIndirect = R.Modelled.IsUncertain = true;
  }
  if (!Checks.meet(Address->Needs))
    return false;
  R.Address = *Address;
  if (!speculate(R))
    return false;
  if (R.Modelled.IsIndirect && !Address->RowLoad)
    Tables.bound(R);
  for (auto [Turn, Base] : enumerate(Address->LaterBases)) {
    Reference Other = R;
    Other.Address.Base = Base;
    Other.Modelled.Where = Values.Loops.turnIterations(
        Address->SwapLoop, Scope, Turn + 1, Address->LaterBases.size() + 1);
    References[&I].push_back(Arrays.add(std::move(Other)));
  }
  if (Address->SwapLoop)
    R.Modelled.Where = Values.Loops.turnIterations(
        Address->SwapLoop, Scope, 0, Address->LaterBases.size() + 1);
  References[&I].push_back(Arrays.add(std::move(R)));
  return true;
}

Type *AccessCollector::elementTypeOf(MemIntrinsic &Call, const Symbolic &Target,
                                     const Polynomial &Length) {
  auto *Set = dyn_cast<MemSetInst>(&Call);
  if (Set && !isa<ConstantInt>(Set->getValue()))
    return Set->getValue()->getType();
  for (BasicBlock *Block : X.R.Blocks) {
    for (Instruction &I : *Block) {
      if (!isa<LoadInst, StoreInst>(I) || getLoadStoreType(&I)->isPointerTy())
        continue;
      std::optional<Symbolic> Other =
          Values.evaluate(getLoadStorePointerOperand(&I), X.scopeOf(&I));
      Type *T = getLoadStoreType(&I);
      if (Other && Other->Base == Target.Base &&
          !Other->RowLoad == !Target.RowLoad &&
          (T->isIntegerTy() || T->isFloatingPointTy()) &&
          T->getPrimitiveSizeInBits() % 8 == 0 &&
          (!Length.isConstant() ||
           Length.constant() % static_cast<int64_t>(X.DL.getTypeStoreSize(T)) ==
               0))
        return T;
    }
  }
  int64_t Bytes =
      std::gcd(std::gcd(Length.content(), Target.Value.content()), 8);
  return Type::getIntNTy(Call.getContext(), 8 * Bytes);
}

bool AccessCollector::visitSweep(MemIntrinsic &Call) {
  const Loop *Scope = X.scopeOf(&Call);
  const BlockFacts &Facts = Domains.Blocks[Call.getParent()];
  auto *Copy = dyn_cast<MemTransferInst>(&Call);
  auto Unknown = [&] {
    return X.refuse(&Call, ReasonKind::UnboundedAccess,
                    "the bytes that a memset or a copy covers are not affine");
  };
  std::optional<Symbolic> Length = Values.evaluate(Call.getLength(), Scope);
  std::optional<Symbolic> To = Values.evaluate(Call.getRawDest(), Scope);
  std::optional<Symbolic> From =
      Copy ? Values.evaluate(Copy->getRawSource(), Scope) : To;
  if (!Facts.IsCertain || !Length || Length->Base || !To || !From ||
      To->SwapLoop || From->SwapLoop)
    return Unknown();
  Type *Element = elementTypeOf(Call, *To, Length->Value);
  auto Bytes = static_cast<int64_t>(X.DL.getTypeStoreSize(Element));
  Length = Values.Math.divideExactly(
      Values.Math.asUnsigned(
          *Length, Call.getLength()->getType()->getIntegerBitWidth(), &Call),
      Bytes, &Call);
  std::optional<Polynomial> Count =
      Length ? Names.linearize(Length->Value) : std::nullopt;
  constexpr double CounterLimit = 0x1p50;
  if (!Length || !Count || Names.boundsOf(*Count).Max > CounterLimit)
    return Unknown();

  // Within one array, a move must start at the end that it moves towards.
  bool Descends = false;
  if (Copy && isa<MemMoveInst>(Call) && To->Base == From->Base) {
    Polynomial Distance = To->Value - From->Value;
    if (!Distance.isConstant() || To->RowLoad)
      return Unknown();
    Descends = Distance.constant() > 0;
  }
  if (!Checks.meet(Length->Needs) || !Checks.meet(To->Needs) ||
      !Checks.meet(From->Needs))
    return false;

  unsigned Depth = X.depthOf(Scope) + 1;
  double Most = Names.boundsOf(*Count).Max;
  Polynomial Step = Polynomial::term({Names.counter(Depth, {0, Most})});
  Sweep S;
  S.Elements = {Step.terms().begin()->first[0], 0, *Count};
  S.Loop = X.Model.Loops.size();
  X.Model.Loops.push_back(
      {"i" + std::to_string(S.Loop), static_cast<int64_t>(Most), false});
  S.Domain = take(isl_set_add_dims, Facts.Domain, isl_dim_set, 1) &
             take(isl_pw_aff_nonneg_set, Names.toIsl(Step, Depth)) &
             take(isl_pw_aff_nonneg_set, Names.toIsl(*Count - Step - 1, Depth));
  auto Add = [&](Symbolic Start, bool IsWrite, MaybeAlign Alignment) {
    Start.Value = Start.Value + (Descends ? *Count - Step - 1 : Step) * Bytes;
    Reference R{&Call, std::move(Start), Element, S.Domain, {}, false, {}};
    R.Modelled.IsWrite = IsWrite;
    R.Modelled.Alignment =
        commonAlignment(Alignment.valueOrOne(), Bytes).value();
    return Arrays.add(std::move(R));
  };
  if (Copy) {
    S.Source = Add(*From, false, Copy->getSourceAlign());
  } else if (auto *Byte =
                 dyn_cast<ConstantInt>(cast<MemSetInst>(Call).getValue())) {
    S.Fill = ConstantExpr::getBitCast(
        ConstantInt::get(Call.getContext(),
                         APInt::getSplat(8 * Bytes, Byte->getValue())),
        Element);
  } else {
    S.Fill = cast<MemSetInst>(Call).getValue();
  }
  S.Destination = Add(*To, true, Call.getDestAlign());
  Sweeps[&Call] = std::move(S);
  return true;
}

} // namespace polly
