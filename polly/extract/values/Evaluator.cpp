#include "polly/extract/values/Evaluator.h"

#include "polly/extract/prepare/Screen.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace polly::isl;

namespace polly {

/// Keeps the stack small, whatever the length of an expression.
constexpr unsigned MaxNesting = 48;

unsigned bitsOf(const Value *V) {
  return V->getType()->isPointerTy() ? 64 : V->getType()->getIntegerBitWidth();
}

std::optional<Symbolic> Evaluator::evaluate(Value *V, const Loop *Scope) {
  std::optional<Symbolic> S = expand(V, Scope);
  return S && Names.hasUnknown(S->Value) ? std::nullopt : S;
}

std::optional<Symbolic> Evaluator::expandOperand(Instruction &I,
                                                 unsigned Number) {
  return expand(I.getOperand(Number), X.scopeOf(&I));
}

std::optional<Symbolic> Evaluator::expand(Value *V, const Loop *Scope) {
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
    if (auto *Load = dyn_cast<LoadInst>(Same);
        Load && X.For == Reader::Optimizer)
      return asEarlierLoad(*Load, S);
  }
  return S;
}

std::optional<Symbolic> Evaluator::evaluateOnce(Value *V) {
  if (const auto *Constant = dyn_cast<ConstantInt>(V))
    return exactly(Constant->getSExtValue(), !Constant->isNegative());
  if (auto *GEP = dyn_cast<GEPOperator>(V))
    // Two views into one buffer are best told apart by their ranges.
    return X.R.defines(V) || GEP->hasAllConstantIndices() || X.JoinsViews
               ? address(*GEP)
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
  if (X.For == Reader::Optimizer && Fixed.representative(&I))
    if (std::optional<Symbolic> S = ofLargeSize(I))
      return S;
  if (auto *Binary = dyn_cast<BinaryOperator>(&I))
    return arithmetic(*Binary);
  if (isa<CastInst>(I))
    return conversion(I);
  if (auto *MinMax = dyn_cast<MinMaxIntrinsic>(&I))
    return extreme(*MinMax);
  if (!X.R.defines(&I))
    return std::nullopt;
  if (auto *Phi = dyn_cast<PHINode>(&I)) {
    if (Scope && Scope->getHeader() == I.getParent())
      // What is assumed of this iteration says nothing of the earlier ones.
      return Assumed.first ? std::nullopt : Loops.recurrence(*Phi, Scope);
    return Phi->getNumIncomingValues() == 1 ? operand(I, 0) : alternative(I);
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
  if (auto *Load = dyn_cast<LoadInst>(&I)) {
    if (std::optional<Swaps::Turns> All = Swapped.turnsOf(*Load))
      return inTurns(*Load, *All);
    if (!is_contained(X.RowLengths, Load) || Load->getType()->isPointerTy())
      return rowPointer(*Load);
    std::optional<Symbolic> Entry = operand(I, 0);
    return Entry ? rowLength(*Load, *Entry, std::nullopt) : std::nullopt;
  }
  return isa<SelectInst>(I) ? alternative(I) : clamped(I);
}

std::optional<Symbolic> Evaluator::extreme(MinMaxIntrinsic &I) {
  if (std::optional<Symbolic> Size = wholeChunk(I))
    return Size;
  std::optional<Symbolic> A = integerOperand(I, 0), B = integerOperand(I, 1);
  if (!A || !B)
    return std::nullopt;
  auto Interpret =
      I.isSigned() ? &SymbolicMath::asSigned : &SymbolicMath::asUnsigned;
  A = (Math.*Interpret)(*A, bitsOf(&I), &I);
  B = (Math.*Interpret)(*B, bitsOf(&I), &I);
  // What is both is not negative.
  if (!I.isMax() && A->IsSigned && A->IsUnsigned && B->Value.isZero()) {
    merge(B->Needs, A->Needs);
    return B;
  }
  std::optional<Symbolic> S = Math.extreme(*A, *B, I.isMax(), &I);
  if (S || Fixed.representative(&I) || !Names.isInvariant(A->Value) ||
      !Names.isInvariant(B->Value))
    return S;
  // Only an assumption makes it invariant, so the guard cannot copy it.
  Expr First = Names.toExpr(A->Value), Second = Names.toExpr(B->Value);
  A->Value = Names.derived(I.isMax() ? maximum(First, Second)
                                     : minimum(First, Second));
  A->IsSigned &= B->IsSigned;
  A->IsUnsigned &= B->IsUnsigned;
  merge(A->Needs, B->Needs);
  return A;
}

/// A difference that stops at 0, or a magnitude.
std::optional<Symbolic> Evaluator::clamped(Instruction &I) {
  bool IsMagnitude = match(&I, m_Intrinsic<Intrinsic::abs>());
  if (!IsMagnitude && !match(&I, m_Intrinsic<Intrinsic::usub_sat>()))
    return std::nullopt;
  std::optional<Symbolic> A = integerOperand(I, 0);
  std::optional<Symbolic> B = IsMagnitude ? A : integerOperand(I, 1);
  if (!A || !B)
    return std::nullopt;
  if (IsMagnitude) {
    A = Math.asSigned(*A, bitsOf(&I), &I);
    B->Value = Polynomial(0) - A->Value;
  } else {
    A = Math.asUnsigned(*A, bitsOf(&I), &I);
    B = Math.asUnsigned(*B, bitsOf(&I), &I);
    A->Value = A->Value - std::exchange(B->Value, 0);
  }
  std::optional<Symbolic> S = Math.extreme(*A, *B, /*IsMax=*/true, &I);
  if (S) {
    S->IsSigned = false;
    S->IsUnsigned = true;
  }
  return S;
}

std::optional<Symbolic> Evaluator::address(GEPOperator &GEP) {
  const Loop *Scope = X.scopeOf(&GEP);
  std::optional<Symbolic> S = expand(GEP.getPointerOperand(), Scope);
  SmallMapVector<Value *, APInt, 4> Indices;
  APInt Constant(64, 0);
  if (!S || !GEP.collectOffset(X.DL, 64, Indices, Constant))
    return std::nullopt;
  S->Value = S->Value + Constant.getSExtValue();
  S->IsSigned = S->IsUnsigned = false;
  for (const auto &[Index, Scale] : Indices) {
    std::optional<Symbolic> Count = expand(Index, Scope);
    if (!Count || Count->Base ||
        (bitsOf(Index) < 64 && !Count->IsSigned &&
         Names.hasUnknown(Count->Value)))
      return std::nullopt;
    if (bitsOf(Index) < 64)
      Count = Math.asSigned(*Count, bitsOf(Index), cast<Instruction>(&GEP));
    S->Value = S->Value + Count->Value * Scale.getSExtValue();
    merge(S->Needs, Count->Needs);
  }
  return S;
}

Symbolic Evaluator::inBuffer(Symbolic S) {
  constexpr unsigned MostViews = 4;
  for (unsigned Step = 0; Step < MostViews && isa<GetElementPtrInst>(S.Base);
       ++Step) {
    std::optional<Symbolic> View = address(*cast<GEPOperator>(S.Base));
    if (!View)
      break;
    S.Base = View->Base;
    S.Value = S.Value + View->Value;
  }
  return S;
}

std::optional<Symbolic> Evaluator::rowPointer(LoadInst &Load) {
  // The guard's walk over the rows proves that the table is unchanged.
  if (!Load.getType()->isPointerTy() || !Fixed.looksUnchanged(Load).guess())
    return std::nullopt;
  std::optional<Symbolic> S = operand(Load, 0);
  if (!S || S->RowLoad || !Fixed.representative(S->Base))
    return std::nullopt;
  std::optional<Polynomial> Row = Names.linearize(S->Value);
  if (!Row)
    return std::nullopt;
  S->RowLoad = &Load;
  S->Row = *Row;
  S->Value = 0;
  return S;
}

/// Buffers that take turns have one size.
std::optional<Symbolic> Evaluator::inTurns(LoadInst &Load,
                                           const Swaps::Turns &All) {
  std::optional<Symbolic> S = evaluate(All.Values.front(), nullptr);
  for (Value *Later : drop_begin(All.Values)) {
    std::optional<Symbolic> Own = evaluate(Later, nullptr);
    if (!S || !Own || (!S->Base && !All.HasCompany))
      return std::nullopt;
    if (!S->Base) {
      S = asEqual(Load, *Own, *S);
      continue;
    }
    S->LaterBases.push_back(Own->Base);
    S->SwapLoop = All.L;
    merge(S->Needs, Own->Needs);
    merge(S->Needs, Loops.counterOf(All.L).Needs);
  }
  return S;
}

std::optional<Symbolic> Evaluator::difference(const Symbolic &A,
                                              const Symbolic &B) {
  Polynomial Gap = B.Row - A.Row;
  if (!A.RowLoad || !B.RowLoad || A.RowLoad == B.RowLoad)
    return Math.difference(A, B);
  if (A.Base != B.Base || A.LaterBases != B.LaterBases || !Gap.isConstant() ||
      X.RowLengths.empty() || std::abs(Gap.constant()) != 8)
    return std::nullopt;
  // The end of a row comes after its start.
  bool IsReversed = Gap.constant() > 0;
  Symbolic Entry = IsReversed ? B : A;
  Entry.Value = Entry.Row;
  Entry.RowLoad = nullptr;
  merge(Entry.Needs, (IsReversed ? A : B).Needs);
  std::optional<Symbolic> Bytes =
      rowLength(X.R.precedes(*A.RowLoad, *B.RowLoad) ? *B.RowLoad : *A.RowLoad,
                Entry, -8);
  if (Bytes) {
    Bytes->Value = Bytes->Value * (IsReversed ? -1 : 1) + A.Value - B.Value;
    Bytes->IsSigned = Bytes->IsUnsigned = false;
  }
  return Bytes;
}

/// A place that runs whenever \p I is used, other than to compute an address.
/// An index may wrap where a branch skips that.
static Instruction *firstNeeded(Instruction &I, const Extraction &X) {
  constexpr unsigned MostUsers = 32;
  SmallSetVector<User *, 8> Users(from_range, I.users());
  BasicBlock *Common = nullptr;
  for (unsigned Next = 0; Next < Users.size(); ++Next) {
    auto *Own = cast<Instruction>(Users[Next]);
    if (Next == MostUsers || isa<PHINode>(Own) ||
        !encloses(X.scopeOf(&I), X.scopeOf(Own)) || !X.R.defines(Own))
      return &I;
    if (isa<GetElementPtrInst>(Own) || Own->getOpcode() == Instruction::Add ||
        Own->getOpcode() == Instruction::Mul)
      Users.insert_range(Own->users());
    else
      Common = Common
                   ? X.DT.findNearestCommonDominator(Common, Own->getParent())
                   : Own->getParent();
  }
  return Common && Common != I.getParent() ? Common->getTerminator() : &I;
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
  std::optional<Symbolic> S = expandOperand(I, 0);
  if (!S || S->Base)
    return std::nullopt;
  unsigned Bits = From->getIntegerBitWidth();
  if (Narrow.count(S->Value) && std::min(Bits, bitsOf(&I)) >= 32) {
    S->IsSigned = S->IsUnsigned = true;
    return S;
  }
  if (const auto *Trunc = dyn_cast<TruncInst>(&I)) {
    S->IsSigned &= Trunc->hasNoSignedWrap();
    S->IsUnsigned &= Trunc->hasNoUnsignedWrap();
    // What is cut off may well be meant to go.
    return IsInvariant && !S->IsSigned ? std::nullopt : S;
  }
  bool IsExact =
      isa<SExtInst>(I) || I.hasNonNeg() ? S->IsSigned : S->IsUnsigned;
  if (!IsExact && Names.hasUnknown(S->Value))
    return std::nullopt;
  if (isa<SExtInst>(I)) {
    S->IsUnsigned &= S->IsSigned;
    return Math.asSigned(*S, Bits, &I);
  }
  // Where it runs, the number is not negative. The guard may not know where.
  if (I.hasNonNeg() && !S->IsUnsigned && !IsInvariant)
    S = Math.asSigned(*S, Bits, &I);
  if (I.hasNonNeg() && S->IsSigned)
    S->IsUnsigned = true;
  // The top bit of a narrow input is as likely set as not.
  if (IsInvariant && Bits < 32 && !S->IsUnsigned)
    return std::nullopt;
  S = Math.asUnsigned(*S, Bits, IsInvariant ? &I : firstNeeded(I, X));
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
  if (const APInt *Low = nullptr;
      match(&I, m_Xor(m_Value(), m_LowBitMask(Low))) && Low->ult(4) &&
      !Low->isAllOnes() && !Fixed.representative(&I))
    return flipped(I, Low->getSExtValue());
  std::optional<Symbolic> A = expandOperand(I, 0);
  std::optional<Symbolic> B = A ? expandOperand(I, 1) : std::nullopt;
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
  // InstCombine makes `2*(j + 0x7fffffff)` of `2*(j - 1)`.
  if (!A->IsSigned && !A->IsUnsigned && bitsOf(&I) < 64 && A->Value.isValid()) {
    Polynomial Wrapped;
    for (const auto &[Product, Factor] : A->Value.terms())
      Wrapped =
          Wrapped + Polynomial::term(Product, SignExtend64(Factor, bitsOf(&I)));
    A->Value = Wrapped;
  }
  merge(A->Needs, B->Needs);
  return A;
}

} // namespace polly
