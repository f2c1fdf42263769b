#include "polly/extract/Evaluator.h"

#include "polly/extract/Screen.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace polly::isl;

namespace polly {

/// Keeps the stack small, whatever the length of an expression.
constexpr unsigned MaxNesting = 48;

static unsigned bitsOf(const Value *V) {
  return V->getType()->isPointerTy() ? 64 : V->getType()->getIntegerBitWidth();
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
    std::optional<Symbolic> Last = Loops.lastCounter(L);
    if (!Last)
      return std::nullopt;
    S->Value = S->Value.substitute(Loops.counterOf(L).Symbol, Last->Value);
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
    S.Needs = Owed.needsOfInput(V, Names.address(Same));
  } else {
    S.Value = Names.integer(Same);
    S.IsUnsigned = Names.boundsOf(S.Value).Min >= 0;
    S.Needs = Owed.needsOfInput(V, Names.toExpr(S.Value));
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
    auto Interpret = MinMax->isSigned() ? &SymbolicMath::asSigned
                                        : &SymbolicMath::asUnsigned;
    return Math.extreme((Math.*Interpret)(*A, bitsOf(&I), &I),
                        (Math.*Interpret)(*B, bitsOf(&I), &I), MinMax->isMax(),
                        &I);
  }
  if (!X.R.defines(&I))
    return std::nullopt;
  if (auto *Phi = dyn_cast<PHINode>(&I)) {
    if (Scope && Scope->getHeader() == I.getParent())
      return Loops.recurrence(*Phi, Scope);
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
  std::optional<Condition> If = Conditions.condition(I.getOperand(0), Scope);
  std::optional<Symbolic> Then = If ? operand(I, 1) : std::nullopt;
  std::optional<Symbolic> Else = Then ? operand(I, 2) : std::nullopt;
  return If && Then && Else ? Math.choice(*If, *Then, *Else, Scope)
                            : std::nullopt;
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
      Count = Math.asSigned(*Count, bitsOf(Index), cast<Instruction>(&GEP));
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
    std::optional<Condition> If =
        Conditions.condition(I.getOperand(0), X.scopeOf(&I));
    bool IsZExt = isa<ZExtInst>(I);
    return If ? Math.choice(*If, exactly(IsZExt ? 1 : -1, IsZExt),
                            exactly(0, true), X.scopeOf(&I))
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
    return Math.asSigned(*S, Bits, &I);
  }
  if (I.hasNonNeg() && S->IsSigned)
    S->IsUnsigned = true;
  // The top bit of a narrow input is as likely set as not.
  if (IsInvariant && Bits < 32 && !S->IsUnsigned)
    return std::nullopt;
  S = Math.asUnsigned(*S, Bits, &I);
  S->IsSigned = true;
  return S;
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
    return Opcode == Instruction::Sub ? Math.difference(*A, *B) : std::nullopt;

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
  std::optional<Symbolic> A = Right ? integerOperand(I, 0) : std::nullopt;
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

} // namespace polly
