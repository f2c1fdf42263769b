// The evaluation of straight-line values.

#include "polly/extract/Evaluator.h"

#include "polly/extract/Screen.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/SaveAndRestore.h"
#include <cmath>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace polly::isl;

namespace polly {

/// Keeps the stack small, whatever the length of an expression.
constexpr unsigned MaxNesting = 48;

void merge(Obligations &Into, const Obligations &More) {
  Into.insert(More.begin(), More.end());
}

static unsigned bitsOf(const Value *V) {
  return V->getType()->isPointerTy() ? 64 : V->getType()->getIntegerBitWidth();
}

static Symbolic exactly(Polynomial Value, bool IsUnsigned) {
  Symbolic S;
  S.Value = std::move(Value);
  S.IsSigned = true;
  S.IsUnsigned = IsUnsigned;
  return S;
}

unsigned Evaluator::addObligation(Obligation O) {
  All.push_back(std::move(O));
  return All.size() - 1;
}

unsigned Evaluator::needRange(const Polynomial &Value,
                              std::optional<int64_t> Min,
                              std::optional<int64_t> Max, Instruction *At) {
  return addObligation(
      {Obligation::Kind::Range, At, Value, Min, Max, 1, NoIndex});
}

void Evaluator::needHoists(Value *V, Obligations &Needs) {
  if (!X.R.defines(V))
    return;
  auto *I = cast<Instruction>(V);
  if (!Hoists.contains(I)) {
    Obligations Own;
    for (Value *Operand : I->operands())
      needHoists(Operand, Own);
    if (isa<LoadInst>(I) || (!isa<PHINode>(I) && !Fixed.isHarmless(*I)))
      Own.insert(
          addObligation({Obligation::Kind::Hoist, I, 0, {}, {}, 1, NoIndex}));
    Hoists[I] = std::move(Own);
  }
  merge(Needs, Hoists[I]);
}

Obligations Evaluator::needsOfInput(Value *V, const Expr &Parameter) {
  Obligations Needs;
  needHoists(V, Needs);
  Obligation Use;
  Use.K =
      all_of(Needs, [&](unsigned N) { return Fixed.isHarmless(*All[N].At); })
          ? Obligation::Kind::EarlyUse
          : Obligation::Kind::Use;
  Use.Unlocks = Parameter.value();
  Needs.insert(addObligation(std::move(Use)));
  return Needs;
}

Symbolic Evaluator::asSigned(Symbolic S, unsigned Bits, Instruction *At) {
  if (!S.IsSigned) {
    int64_t Limit = int64_t(1) << std::min(Bits - 1, 62U);
    S.Needs.insert(needRange(S.Value, -Limit, Limit - 1, At));
    S.IsSigned = true;
  }
  return S;
}

Symbolic Evaluator::asUnsigned(Symbolic S, unsigned Bits, Instruction *At) {
  if (S.IsUnsigned)
    return S;
  int64_t Limit = int64_t(1) << std::min(Bits, 62U);
  if (S.Value.isConstant() && Bits < 62) {
    S.Value = S.Value.constant() & (Limit - 1);
    S.IsSigned = S.Value.constant() < Limit / 2;
  } else {
    S.Needs.insert(needRange(
        S.Value, 0, S.IsSigned ? std::nullopt : std::optional(Limit - 1), At));
  }
  S.IsUnsigned = true;
  return S;
}

Symbolic Evaluator::quotient(Symbolic S, const Polynomial &Divisor,
                             Instruction *At) {
  Expr By = Names.toExpr(Divisor);
  S.Value = Names.derived(floorDiv(Names.toExpr(S.Value), By),
                          Divisor.isConstant() ? 0 : NoIndex);
  if (!Divisor.isConstant()) {
    unsigned Quotient = Names.parameterOf(S.Value.terms().begin()->first[0]);
    S.Needs.insert(addObligation(
        {Obligation::Kind::Fact, At, 0, {}, {}, atLeast(By, 1), Quotient}));
  }
  return S;
}

std::optional<Symbolic> Evaluator::divideExactly(Symbolic S,
                                                 const Polynomial &Divisor,
                                                 Instruction *At) {
  if (std::optional<Polynomial> Plain = S.Value.divideExactly(Divisor)) {
    S.Value = *Plain;
    if (!Divisor.isConstant())
      S.Needs.insert(needRange(Divisor, 1, std::nullopt, At));
    return S;
  }
  // Each symbol's own factor is divided apart, so that strides stay visible.
  Polynomial Rest = S.Value, Total;
  while (!Rest.isZero()) {
    Monomial Varying = Rest.terms().begin()->first;
    erase_if(Varying,
             [&](unsigned F) { return Names.depthOf(Monomial{F}) == 0; });
    Polynomial Factor = Rest;
    for (unsigned Symbol : Varying)
      Factor = Factor.coefficientOf(Symbol);
    Factor = Factor.filter(
        [&](const Monomial &M, int64_t) { return Names.depthOf(M) == 0; });
    std::optional<Polynomial> Part = Factor.divideExactly(Divisor);
    if (!Rest.isValid() || (!Part && Factor.isConstant()))
      return std::nullopt;
    if (!Part) {
      Symbolic Rounded = quotient(exactly(Factor, false), Divisor, At);
      merge(S.Needs, Rounded.Needs);
      // As two bounds, so that the context learns how the two sizes relate.
      Polynomial Excess = Factor - Rounded.Value * Divisor;
      for (int64_t Sign : {1, -1})
        S.Needs.insert(needRange(Excess * Sign, 0, std::nullopt, nullptr));
      Part = Rounded.Value;
    }
    Total = Total + *Part * Polynomial::term(Varying);
    Rest = Rest - Factor * Polynomial::term(Varying);
  }
  S.Value = Total;
  return S;
}

std::optional<Symbolic> Evaluator::evaluate(Value *V, const Loop *Scope) {
  if (!isScalarType(V->getType()) || V->getType()->isFloatingPointTy() ||
      V->getType()->isIntegerTy(1))
    return std::nullopt;
  if (!Values.contains(V)) {
    if (Nesting >= MaxNesting)
      return opaque(V);
    SaveAndRestore Deeper(Nesting, Nesting + 1);
    // A value that depends on itself finds this.
    Values[V] = std::nullopt;
    std::optional<Symbolic> Found = evaluateOnce(V);
    Values[V] = Found && Found->Value.isValid() ? Found : opaque(V);
  }
  std::optional<Symbolic> S = Values[V];
  for (const Loop *L = X.scopeOf(V); S && !encloses(L, Scope);
       L = X.parentOf(L)) {
    unsigned Depth = X.depthOf(L);
    if (S->SwapLoop == L || Names.depthOf(S->Row) >= Depth)
      return std::nullopt;
    if (Names.depthOf(S->Value) < Depth)
      continue;
    std::optional<Symbolic> Last = lastCounter(L);
    if (!Last)
      return std::nullopt;
    S->Value = S->Value.substitute(counterOf(L).Symbol, Last->Value);
    merge(S->Needs, Last->Needs);
    if (Names.depthOf(S->Value) >= Depth || !S->Value.isValid())
      return std::nullopt;
  }
  return S;
}

std::optional<Symbolic> Evaluator::opaque(Value *V) {
  Value *Same = Fixed.representative(V);
  // An address is too large to be a size.
  if (!Same || isa<PtrToIntOperator, ConstantInt>(Same))
    return std::nullopt;
  Symbolic S = exactly(0, true);
  if (V->getType()->isPointerTy()) {
    S.Base = Same;
    S.Needs = needsOfInput(V, Names.address(Same));
  } else {
    S.Value = Names.integer(Same);
    S.IsUnsigned = Names.boundsOf(S.Value).Min >= 0;
    S.Needs = needsOfInput(V, Names.toExpr(S.Value));
  }
  return S;
}

std::optional<Symbolic> Evaluator::evaluateOnce(Value *V) {
  if (const auto *Constant = dyn_cast<ConstantInt>(V))
    return exactly(Constant->getSExtValue(), !Constant->isNegative());
  if (auto *GEP = dyn_cast<GEPOperator>(V))
    // Two views into one buffer are best told apart by their ranges.
    return X.R.defines(V) || GEP->hasAllConstantIndices() ? address(*GEP)
                                                          : std::nullopt;
  auto *I = dyn_cast<Instruction>(V);
  return I ? instruction(*I) : std::nullopt;
}

std::optional<Symbolic> Evaluator::operand(Instruction &I, unsigned Number) {
  return evaluate(I.getOperand(Number), X.scopeOf(&I));
}

std::optional<Symbolic> Evaluator::integerOperand(Instruction &I,
                                                  unsigned Number) {
  std::optional<Symbolic> S = operand(I, Number);
  return S && !S->Base ? S : std::nullopt;
}

std::optional<Symbolic> Evaluator::instruction(Instruction &I) {
  const Loop *Scope = X.scopeOf(&I);
  if (auto *Binary = dyn_cast<BinaryOperator>(&I))
    return arithmetic(*Binary);
  if (isa<CastInst>(I))
    return conversion(I);
  if (auto *MinMax = dyn_cast<MinMaxIntrinsic>(&I)) {
    std::optional<Symbolic> A = integerOperand(I, 0), B = integerOperand(I, 1);
    if (!A || !B)
      return std::nullopt;
    auto Interpret =
        MinMax->isSigned() ? &Evaluator::asSigned : &Evaluator::asUnsigned;
    return extreme((this->*Interpret)(*A, bitsOf(&I), &I),
                   (this->*Interpret)(*B, bitsOf(&I), &I), MinMax->isMax(), &I);
  }
  if (!X.R.defines(&I))
    return std::nullopt;
  if (auto *Phi = dyn_cast<PHINode>(&I)) {
    if (Scope && Scope->getHeader() == I.getParent())
      return recurrence(*Phi, Scope);
    return Phi->getNumIncomingValues() == 1 ? operand(I, 0) : std::nullopt;
  }
  if (roleOf(I, X.TLI) == Role::Allocation) {
    Symbolic S = exactly(0, true);
    S.Base = &I;
    return S;
  }
  if (isa<FreezeInst>(I)) {
    std::optional<Symbolic> S = operand(I, 0);
    if (S)
      S->IsSigned = S->IsUnsigned = false;
    return S;
  }
  if (Fixed.representative(&I))
    return std::nullopt;
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return rowPointer(*Load);
  if (!isa<SelectInst>(I))
    return std::nullopt;
  std::optional<Condition> If = condition(I.getOperand(0), Scope);
  std::optional<Symbolic> Then = If ? operand(I, 1) : std::nullopt;
  std::optional<Symbolic> Else = Then ? operand(I, 2) : std::nullopt;
  return If && Then && Else ? choice(*If, *Then, *Else, Scope) : std::nullopt;
}

std::optional<Symbolic> Evaluator::address(GEPOperator &GEP) {
  const Loop *Scope = X.scopeOf(&GEP);
  std::optional<Symbolic> S = evaluate(GEP.getPointerOperand(), Scope);
  SmallMapVector<Value *, APInt, 4> Indices;
  APInt Constant(64, 0);
  if (!S || !GEP.collectOffset(X.DL, 64, Indices, Constant))
    return std::nullopt;
  S->Value = S->Value + Constant.getSExtValue();
  S->IsSigned = S->IsUnsigned = false;
  for (const auto &[Index, Scale] : Indices) {
    std::optional<Symbolic> Count = evaluate(Index, Scope);
    if (!Count || Count->Base)
      return std::nullopt;
    if (bitsOf(Index) < 64)
      Count = asSigned(*Count, bitsOf(Index), cast<Instruction>(&GEP));
    S->Value = S->Value + Count->Value * Scale.getSExtValue();
    merge(S->Needs, Count->Needs);
  }
  return S;
}

std::optional<Symbolic> Evaluator::rowPointer(LoadInst &Load) {
  if (!Load.getType()->isPointerTy() || !Fixed.looksUnchanged(Load))
    return std::nullopt;
  std::optional<Symbolic> S = operand(Load, 0);
  if (!S || S->RowLoad || S->OddBase || !Fixed.representative(S->Base))
    return std::nullopt;
  std::optional<Polynomial> Row = Names.linearize(S->Value);
  if (!Row)
    return std::nullopt;
  S->RowLoad = &Load;
  S->Row = *Row;
  S->Value = 0;
  return S;
}

std::optional<Symbolic> Evaluator::conversion(Instruction &I) {
  Type *From = I.getOperand(0)->getType();
  bool IsInvariant = Fixed.representative(&I);
  if (From->isIntegerTy(1) && !IsInvariant && isa<ZExtInst, SExtInst>(I)) {
    std::optional<Condition> If = condition(I.getOperand(0), X.scopeOf(&I));
    bool IsZExt = isa<ZExtInst>(I);
    return If ? choice(*If, exactly(IsZExt ? 1 : -1, IsZExt), exactly(0, true),
                       X.scopeOf(&I))
              : std::nullopt;
  }
  if (isa<PtrToIntInst>(I))
    return bitsOf(&I) == 64 ? operand(I, 0) : std::nullopt;
  if (!isa<ZExtInst, SExtInst, TruncInst>(I) || From->isIntegerTy(1) ||
      !isScalarType(From))
    return std::nullopt;
  std::optional<Symbolic> S = integerOperand(I, 0);
  if (!S)
    return std::nullopt;
  unsigned Bits = From->getIntegerBitWidth();
  if (const auto *Trunc = dyn_cast<TruncInst>(&I)) {
    S->IsSigned &= Trunc->hasNoSignedWrap();
    S->IsUnsigned &= Trunc->hasNoUnsignedWrap();
    // What is cut off may well be meant to go.
    return IsInvariant && !S->IsSigned ? std::nullopt : S;
  }
  if (isa<SExtInst>(I)) {
    S->IsUnsigned &= S->IsSigned;
    return asSigned(*S, Bits, &I);
  }
  if (I.hasNonNeg() && S->IsSigned)
    S->IsUnsigned = true;
  // The top bit of a narrow input is as likely set as not.
  if (IsInvariant && Bits < 32 && !S->IsUnsigned)
    return std::nullopt;
  S = asUnsigned(*S, Bits, &I);
  S->IsSigned = true;
  return S;
}

std::optional<Symbolic> Evaluator::difference(Symbolic A, const Symbolic &B) {
  if (!A.Base != !B.Base || A.RowLoad != B.RowLoad || A.OddBase != B.OddBase)
    return std::nullopt;
  if (A.Base != B.Base) {
    if (A.OddBase || !Fixed.representative(A.Base) ||
        !Fixed.representative(B.Base))
      return std::nullopt;
    A.Value =
        A.Value + Names.derived(Names.address(A.Base) - Names.address(B.Base));
  }
  Symbolic Gap;
  Gap.Value = A.Value - B.Value;
  Gap.Needs = std::move(A.Needs);
  merge(Gap.Needs, B.Needs);
  return Gap;
}

std::optional<Symbolic> Evaluator::arithmetic(BinaryOperator &I) {
  unsigned Opcode = I.getOpcode();
  if (I.isIntDivRem() || Opcode == Instruction::LShr ||
      Opcode == Instruction::AShr)
    return Fixed.representative(&I) ? std::nullopt : division(I);
  if (Opcode == Instruction::And)
    return Fixed.representative(&I) ? std::nullopt : mask(I);
  std::optional<Symbolic> A = operand(I, 0);
  std::optional<Symbolic> B = A ? operand(I, 1) : std::nullopt;
  if (!A || !B)
    return std::nullopt;
  if (A->Base || B->Base)
    return Opcode == Instruction::Sub ? difference(*A, *B) : std::nullopt;

  const APInt *Shift = nullptr;
  bool IsDisjoint = match(&I, m_DisjointOr(m_Value(), m_Value()));
  if (Opcode == Instruction::Add || IsDisjoint)
    A->Value = A->Value + B->Value;
  else if (Opcode == Instruction::Sub)
    A->Value = A->Value - B->Value;
  else if (Opcode == Instruction::Mul)
    A->Value = A->Value * B->Value;
  else if (match(&I, m_Shl(m_Value(), m_APInt(Shift))) &&
           Shift->ult(std::min(bitsOf(&I), 62U)))
    A->Value = A->Value * (int64_t(1) << Shift->getZExtValue());
  else if (match(&I, m_Xor(m_Value(), m_AllOnes())))
    A->Value = Polynomial(-1) - A->Value;
  else
    return std::nullopt;
  bool HasFlags = isa<OverflowingBinaryOperator>(I);
  A->IsSigned &= B->IsSigned && (!HasFlags || I.hasNoSignedWrap());
  A->IsUnsigned &=
      B->IsUnsigned && (HasFlags ? I.hasNoUnsignedWrap() : IsDisjoint);
  merge(A->Needs, B->Needs);
  return A;
}

std::optional<Symbolic> Evaluator::floorOf(Symbolic S, int64_t Divisor,
                                           bool Truncate) {
  if (std::optional<Polynomial> Plain = S.Value.divideExactly(Divisor)) {
    S.Value = *Plain;
    return S;
  }
  std::optional<Polynomial> Linear = Names.linearize(S.Value);
  if (!Linear)
    return std::nullopt;
  if (Names.isInvariant(*Linear))
    return Truncate ? std::nullopt
                    : std::optional(quotient(S, Divisor, nullptr));
  Interval Range = Names.boundsOf(*Linear);
  unsigned Depth = Names.depthOf(*Linear);
  PwAff Value = Names.toIsl(*Linear, Depth);
  PwAff By = constantOn(X.universe(Depth), Divisor);
  Value = Truncate && Range.Min < 0
              ? take(isl_pw_aff_tdiv_q, Value, By)
              : take(isl_pw_aff_floor, take(isl_pw_aff_div, Value, By));
  auto Scale = static_cast<double>(Divisor);
  S.Value = Names.function(
      Value, Depth,
      {std::floor(Range.Min / Scale), std::ceil(Range.Max / Scale)});
  return S;
}

std::optional<Symbolic> Evaluator::division(BinaryOperator &I) {
  const auto *Right = dyn_cast<ConstantInt>(I.getOperand(1));
  if (!Right || Right->isNegative() || (I.isShift() && Right->uge(62)))
    return std::nullopt;
  int64_t Divisor = Right->getSExtValue();
  Value *Narrow = nullptr;
  // A sign extension inside a register.
  if (match(&I, m_AShr(m_Shl(m_Value(Narrow), m_Specific(Right)), m_Value()))) {
    std::optional<Symbolic> S = evaluate(Narrow, X.scopeOf(&I));
    if (!S || S->Base || Divisor >= bitsOf(&I))
      return std::nullopt;
    S->IsSigned = S->IsUnsigned = false;
    return asSigned(*S, bitsOf(&I) - Divisor, &I);
  }
  if (I.isShift())
    Divisor = int64_t(1) << Divisor;
  std::optional<Symbolic> A = integerOperand(I, 0);
  if (!A || Divisor == 0)
    return std::nullopt;
  unsigned Opcode = I.getOpcode();
  bool Truncates = Opcode == Instruction::SDiv || Opcode == Instruction::SRem;
  A = Truncates || Opcode == Instruction::AShr ? asSigned(*A, bitsOf(&I), &I)
                                               : asUnsigned(*A, bitsOf(&I), &I);
  std::optional<Symbolic> Quotient = floorOf(*A, Divisor, Truncates);
  if (Opcode == Instruction::SRem || Opcode == Instruction::URem) {
    if (Quotient)
      Quotient->Value = A->Value - Quotient->Value * Divisor;
    return Quotient;
  }
  // A stride in bytes, turned into one in elements.
  return Quotient ? Quotient : divideExactly(*A, Divisor, &I);
}

std::optional<Symbolic> Evaluator::mask(BinaryOperator &I) {
  const auto *Right = dyn_cast<ConstantInt>(I.getOperand(1));
  std::optional<Symbolic> A = Right ? integerOperand(I, 0) : std::nullopt;
  if (!A)
    return std::nullopt;
  const APInt &Bits = Right->getValue();
  A->IsSigned = A->IsUnsigned = false;
  // A zero extension inside a register.
  if (Bits.isMask() && is_contained({16U, 32U}, Bits.countr_one()))
    return asUnsigned(*A, Bits.countr_one(), &I);
  bool KeepsLow = Bits.isMask();
  APInt Low = KeepsLow ? Bits : ~Bits;
  if (!Low.isMask() || Low.uge(1U << 31))
    return std::nullopt;
  int64_t Period = Low.getSExtValue() + 1;
  std::optional<Symbolic> High = floorOf(*A, Period, false);
  if (!High)
    return std::nullopt;
  High->Value = High->Value * Period;
  if (KeepsLow) {
    High->Value = A->Value - High->Value;
    High->IsSigned = High->IsUnsigned = true;
  }
  return High;
}

std::optional<Symbolic> Evaluator::extreme(Symbolic A, const Symbolic &B,
                                           bool IsMax, Instruction *At) {
  merge(A.Needs, B.Needs);
  A.IsSigned &= B.IsSigned;
  A.IsUnsigned &= B.IsUnsigned;
  if (Names.isInvariant(A.Value) && Names.isInvariant(B.Value)) {
    // A size that is kept from being negative: assume that it need not be.
    if (!IsMax || !B.Value.isConstant() || std::abs(B.Value.constant()) > 1)
      return std::nullopt;
    A.Needs.insert(needRange(A.Value, B.Value.constant(), std::nullopt, At));
    return A;
  }
  std::optional<Polynomial> Left = Names.linearize(A.Value);
  std::optional<Polynomial> Right = Names.linearize(B.Value);
  if (!Left || !Right)
    return std::nullopt;
  unsigned Depth = std::max(Names.depthOf(*Left), Names.depthOf(*Right));
  Interval L = Names.boundsOf(*Left), R = Names.boundsOf(*Right);
  A.Value = Names.function(
      take(IsMax ? isl_pw_aff_max : isl_pw_aff_min, Names.toIsl(*Left, Depth),
           Names.toIsl(*Right, Depth)),
      Depth,
      IsMax ? Interval{std::max(L.Min, R.Min), std::max(L.Max, R.Max)}
            : Interval{std::min(L.Min, R.Min), std::min(L.Max, R.Max)});
  return A;
}

std::optional<Symbolic> Evaluator::choice(const Condition &If, Symbolic Then,
                                          const Symbolic &Else,
                                          const Loop *Scope) {
  if (plainlyUniverse(If.Holds) || provenEmpty(If.Holds)) {
    Symbolic Taken = plainlyUniverse(If.Holds) ? Then : Else;
    merge(Taken.Needs, If.Needs);
    return Taken;
  }
  // Only the part that differs needs to be affine.
  std::optional<Polynomial> Gap = Names.linearize(Then.Value - Else.Value);
  if (!Gap || !Scope || Then.Base != Else.Base ||
      Then.RowLoad != Else.RowLoad || Then.OddBase != Else.OddBase)
    return std::nullopt;
  unsigned Depth = X.depthOf(Scope);
  Interval Range = Names.boundsOf(*Gap);
  PwAff Added =
      take(isl_pw_aff_cond, take(isl_set_indicator_function, If.Holds),
           Names.toIsl(*Gap, Depth), Names.toIsl(0, Depth));
  Polynomial Plain = Else.Value.filter(
      [&](const Monomial &Product, int64_t) { return Product.size() <= 1; });
  Interval Rest = Names.boundsOf(Plain);
  Then.Value = Else.Value - Plain +
               Names.function(Added + Names.toIsl(Plain, Depth), Depth,
                              {Rest.Min + std::min(Range.Min, 0.0),
                               Rest.Max + std::max(Range.Max, 0.0)});
  Then.IsSigned &= Else.IsSigned;
  Then.IsUnsigned &= Else.IsUnsigned;
  merge(Then.Needs, Else.Needs);
  merge(Then.Needs, If.Needs);
  return Then;
}

} // namespace polly
