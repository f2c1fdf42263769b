#include "polly/extract/memory/DataSum.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polly {

bool isExact(const Value *V) {
  const auto *Arithmetic = dyn_cast<OverflowingBinaryOperator>(V);
  return V->getType()->isIntegerTy(64) ||
         match(V, m_DisjointOr(m_Value(), m_Value())) ||
         (Arithmetic && Arithmetic->hasNoSignedWrap());
}

bool isSeparable(const Polynomial &Offset, const Symbols &Names) {
  return all_of(Offset.terms(), [&](const auto &Term) {
    return count_if(Term.first, [&](unsigned Factor) {
             return Names.depthOf(Monomial{Factor}) > 0;
           }) <= 1;
  });
}

std::optional<Symbolic> DataSum::evaluate(Value *V) {
  std::optional<Symbolic> Own =
      Shared.Values.evaluate(V, Shared.X.scopeOf(&At));
  if (!Own || Own->Base || !isSeparable(Own->Value, Shared.Names))
    return std::nullopt;
  if (bitsOf(V) < 64)
    Own = Shared.Values.Math.asSigned(*Own, bitsOf(V), &At);
  return Checks.canMeet(Own->Needs) ? Own : std::nullopt;
}

bool DataSum::addProduct(Value *V, Value *Factor, const Polynomial &Scale) {
  std::optional<Symbolic> Own = evaluate(Factor);
  if (!Own || !Shared.Names.isInvariant(Own->Value))
    return false;
  merge(Needs, Own->Needs);
  add(V, Scale * Own->Value);
  return true;
}

void DataSum::add(Value *V, const Polynomial &Scale) {
  if (std::optional<Symbolic> Own = evaluate(V)) {
    merge(Needs, Own->Needs);
    Known = Known + Scale * Own->Value;
    return;
  }
  bool IsOpen =
      Allowance > 0 && (MaySplit ? MaySplit(V) : Shared.X.R.defines(V));
  Allowance -= IsOpen;
  bool IsExact = IsOpen && isExact(V);
  Value *A = nullptr, *B = nullptr;
  const APInt *Shift = nullptr;
  if (IsOpen && match(V, m_SExtLike(m_Value(A)))) {
    add(A, Scale);
  } else if (IsExact && match(V, m_AddLike(m_Value(A), m_Value(B)))) {
    add(A, Scale);
    add(B, Scale);
  } else if (IsExact && match(V, m_Sub(m_Value(A), m_Value(B)))) {
    add(A, Scale);
    add(B, Scale * -1);
  } else if (IsExact && match(V, m_Shl(m_Value(A), m_APInt(Shift))) &&
             Shift->ult(63)) {
    add(A, Scale * (int64_t(1) << Shift->getZExtValue()));
  } else if (!IsExact || !match(V, m_Mul(m_Value(A), m_Value(B))) ||
             !(addProduct(A, B, Scale) || addProduct(B, A, Scale))) {
    Terms[V] = Terms[V] + Scale;
  }
}

Value *DataSum::addOffsets(Value *Pointer) {
  auto *GEP = dyn_cast<GetElementPtrInst>(Pointer);
  SmallMapVector<Value *, APInt, 4> Indices;
  APInt Constant(64, 0);
  if (!GEP || !(MaySplit ? MaySplit(GEP) : Shared.X.R.defines(GEP)) ||
      Shared.X.DL.getIndexTypeSizeInBits(GEP->getType()) != 64 ||
      !GEP->collectOffset(Shared.X.DL, 64, Indices, Constant))
    return Pointer;
  Known = Known + Constant.getSExtValue();
  for (const auto &[Index, Scale] : Indices)
    add(Index, Scale.getSExtValue());
  return addOffsets(GEP->getPointerOperand());
}

bool DataSum::finish() {
  bool IsValid = Known.isValid() && all_of(Terms, [](const auto &Term) {
                   return Term.second.isValid() && bitsOf(Term.first) <= 64;
                 });
  Terms.remove_if([](const auto &Term) { return Term.second.isZero(); });
  return IsValid && Checks.meet(Needs);
}

} // namespace polly
