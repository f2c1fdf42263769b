// Quotients and remainders, by constants and by sizes.

#include "polly/extract/values/Evaluator.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace polly::isl;

namespace polly {

std::optional<Symbolic> Evaluator::division(BinaryOperator &I) {
  const auto *Right = dyn_cast<ConstantInt>(I.getOperand(1));
  if (!Right && I.isIntDivRem())
    return divisionBySize(I);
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
    return Math.asSigned(*S, bitsOf(&I) - Divisor, &I);
  }
  if (I.isShift())
    Divisor = int64_t(1) << Divisor;
  std::optional<Symbolic> A = integerOperand(I, 0);
  if (!A || Divisor == 0)
    return std::nullopt;
  unsigned Opcode = I.getOpcode();
  bool Truncates = Opcode == Instruction::SDiv || Opcode == Instruction::SRem;
  A = Truncates || Opcode == Instruction::AShr
          ? Math.asSigned(*A, bitsOf(&I), &I)
          : Math.asUnsigned(*A, bitsOf(&I), &I);
  std::optional<Symbolic> Quotient = Math.floorOf(*A, Divisor, Truncates);
  if (Opcode == Instruction::SRem || Opcode == Instruction::URem) {
    if (Quotient)
      Quotient->Value = A->Value - Quotient->Value * Divisor;
    return Quotient;
  }
  // A stride in bytes, turned into one in elements.
  return Quotient ? Quotient : Math.divideExactly(*A, Divisor, &I);
}

std::optional<Symbolic> Evaluator::mask(BinaryOperator &I) {
  const auto *Right = dyn_cast<ConstantInt>(I.getOperand(1));
  if (!Right)
    return divisionBySize(I);
  std::optional<Symbolic> A = integerOperand(I, 0);
  if (!A)
    return std::nullopt;
  const APInt &Bits = Right->getValue();
  A->IsSigned = A->IsUnsigned = false;
  // A zero extension inside a register.
  if (Bits.isMask() && is_contained({16U, 32U}, Bits.countr_one()))
    return Math.asUnsigned(*A, Bits.countr_one(), &I);
  bool KeepsLow = Bits.isMask();
  APInt Low = KeepsLow ? Bits : ~Bits;
  if (!Low.isMask() || Low.uge(1U << 31))
    return std::nullopt;
  int64_t Period = Low.getSExtValue() + 1;
  std::optional<Symbolic> High = Math.floorOf(*A, Period, false);
  if (!High)
    return std::nullopt;
  High->Value = High->Value * Period;
  if (KeepsLow) {
    High->Value = A->Value - High->Value;
    High->IsSigned = High->IsUnsigned = true;
  }
  return High;
}

/// \p I inverts \p LowBits, as InstCombine has it do for `1 - t % 2`.
std::optional<Symbolic> Evaluator::flipped(BinaryOperator &I, int64_t LowBits) {
  std::optional<Symbolic> A = integerOperand(I, 0);
  if (!A)
    return std::nullopt;
  int64_t Period = LowBits + 1;
  Symbolic Rest = *A;
  Rest.Value = A->Value.filter(
      [&](const Monomial &, int64_t Factor) { return Factor % Period != 0; });
  std::optional<Symbolic> High = Math.floorOf(Rest, Period, false);
  if (!High)
    return std::nullopt;
  A->Value = A->Value + LowBits - (Rest.Value - High->Value * Period) * 2;
  merge(A->Needs, High->Needs);
  return A;
}

/// The remainder in `(i + n - 1) % n`, where `n` bounds a loop around it. Then
/// the quotient is one of three numbers.
std::optional<Symbolic> Evaluator::wrapAround(BinaryOperator &I, Symbolic S,
                                              const Polynomial &Size) {
  std::optional<Polynomial> Dividend = Names.linearize(S.Value);
  if (!Dividend || Size.degree() != 1)
    return std::nullopt;
  unsigned Depth = Names.depthOf(*Dividend);
  unsigned Symbol = Size.terms().begin()->first[0];
  const Loop *Scope = X.scopeOf(&I);
  while (X.depthOf(Scope) > Depth)
    Scope = X.parentOf(Scope);
  bool IsBound = false;
  for (const Loop *L = Scope; L; L = X.parentOf(L))
    if (std::optional<LoopBound> Bound = Loops.boundOf(L))
      IsBound |= any_of(Bound->Limits, [&](const Polynomial &Limit) {
        return (Limit - Loops.counterOf(L).First).coefficientOf(Symbol) ==
                   Size.coefficientOf(Symbol) &&
               std::abs(Dividend->coefficientOf(Loops.counterOf(L).Symbol)
                            .constant()) <= 1;
      });
  int64_t Usual = Dividend->divide(Size, 0).first.constant();
  if (!IsBound || Usual < 0 || Usual > 2)
    return std::nullopt;

  // Only a mask rounds a negative number down.
  int64_t Least =
      Usual == 0 && I.getOpcode() != Instruction::And ? 0 : Usual - 1;
  bool KeepsSign = Usual == 0 && I.getOpcode() == Instruction::SRem;
  for (const Polynomial &Room :
       {KeepsSign ? *Dividend + Size - 1 : *Dividend - Size * Least,
        Size * (Usual + 2) - 1 - *Dividend})
    S.Needs.insert(Owed.needRange(Room, 0, std::nullopt, &I));
  std::optional<Symbolic> Result =
      exactly(*Dividend - Size * Least, !KeepsSign);
  for (int64_t Quotient = Least + 1; Result && Quotient <= Usual + 1;
       ++Quotient) {
    Polynomial Rest = *Dividend - Size * Quotient;
    Result = Math.choice(
        {take(isl_pw_aff_nonneg_set, Names.toIsl(Rest, Depth)), S.Needs},
        exactly(Rest, true), *Result, Scope);
  }
  return Result;
}

/// \p I is a division, a remainder or a mask whose second operand is no
/// constant.
std::optional<Symbolic> Evaluator::divisionBySize(BinaryOperator &I) {
  bool IsMask = I.getOpcode() == Instruction::And;
  unsigned Side = IsMask && Fixed.representative(I.getOperand(0)) ? 0 : 1;
  std::optional<Symbolic> By = Fixed.representative(I.getOperand(Side))
                                   ? integerOperand(I, Side)
                                   : std::nullopt;
  std::optional<Symbolic> S = By ? expandOperand(I, 1 - Side) : std::nullopt;
  if (!By || !S || S->Base || Names.isInvariant(S->Value) ||
      By->Value.isConstant())
    return std::nullopt;
  By = Math.asSigned(*By, bitsOf(&I), &I);
  Polynomial Size = By->Value + (IsMask ? 1 : 0);
  merge(S->Needs, By->Needs);
  S->Needs.insert(Owed.needRange(Size, 1, std::nullopt, &I));
  bool IsQuotient =
      I.getOpcode() == Instruction::SDiv || I.getOpcode() == Instruction::UDiv;
  bool IsKnown = !Names.hasUnknown(S->Value);
  if (IsMask) {
    // A power of two divides a larger one.
    Expr Period = maximum(Names.toExpr(Size), 1);
    S->Needs.insert(Owed.add(
        {Obligation::Kind::Fact,
         &I,
         0,
         {},
         {},
         equal(floorDiv(ParameterLimit, Period) * Period, ParameterLimit),
         NoIndex}));
    return IsKnown ? wrapAround(I, *S, Size) : std::nullopt;
  }
  if (IsKnown && !IsQuotient)
    if (std::optional<Symbolic> Wrapped =
            wrapAround(I,
                       I.getOpcode() == Instruction::SRem
                           ? Math.asSigned(*S, bitsOf(&I), &I)
                           : Math.asUnsigned(*S, bitsOf(&I), &I),
                       Size))
      return Wrapped;

  // A collapsed loop splits its counter, and a subscript joins the parts again.
  if (bitsOf(&I) < 32 || (!IsKnown && !Narrow.count(S->Value)))
    return std::nullopt;
  if (IsKnown)
    S->Needs.insert(Owed.needRange(S->Value, 0, INT32_MAX, &I));
  auto [Entry, IsNew] = Quotients.try_emplace({S->Value, Size});
  if (IsNew)
    Entry->second = Names.unknown(Names.depthOf(S->Value), {0, INT32_MAX});
  Polynomial Remainder = S->Value - Entry->second * Size;
  Narrow.insert({Entry->second, Remainder});
  S->Value = IsQuotient ? Entry->second : Remainder;
  S->IsSigned = S->IsUnsigned = true;
  return S;
}

} // namespace polly
