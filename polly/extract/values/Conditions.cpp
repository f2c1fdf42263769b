#include "polly/extract/values/Conditions.h"

#include "polly/extract/Markers.h"
#include "polly/extract/prepare/Screen.h"
#include "polly/extract/values/Evaluator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace polly::isl;

namespace polly {

/// A condition with more cases than this is treated as data.
constexpr int MaxDisjuncts = 6;
constexpr unsigned MaxLogicDepth = 24;

bool ConditionEvaluator::compare(ICmpInst &Compare, bool Truth,
                                 const Loop *Scope,
                                 std::vector<Comparison> &Found,
                                 Obligations &Needs, bool MayWrap) {
  std::optional<Symbolic> A = Values.evaluate(Compare.getOperand(0), Scope);
  std::optional<Symbolic> B =
      A ? Values.evaluate(Compare.getOperand(1), Scope) : std::nullopt;
  // An obligation holds where the comparison is, not after its loop.
  if (!A || !B || !encloses(X.scopeOf(&Compare), Scope) ||
      isa<ConstantPointerNull>(Compare.getOperand(1)) ||
      std::max(Names.depthOf(A->Value), Names.depthOf(B->Value)) >
          X.depthOf(X.scopeOf(&Compare)))
    return false;
  CmpInst::Predicate Predicate =
      Truth ? Compare.getPredicate() : Compare.getInversePredicate();
  if (ICmpInst::isGT(Predicate) || ICmpInst::isGE(Predicate)) {
    std::swap(A, B);
    Predicate = ICmpInst::getSwappedPredicate(Predicate);
  }

  Type *T = Compare.getOperand(0)->getType();
  unsigned Bits = T->isPointerTy() ? 64 : T->getIntegerBitWidth();
  bool IsEquality = ICmpInst::isEquality(Predicate);
  bool BothUnsigned = A->IsUnsigned && B->IsUnsigned;
  if (A->Base || B->Base) {
    // Pointers that are compared point into one object, which cannot wrap.
    A = Values.difference(*A, *B);
    if (!A)
      return false;
    A = Values.Math.asSigned(*A, Bits, &Compare);
    B = Symbolic();
  } else if (CmpInst::isSigned(Predicate) ||
             ((IsEquality || Compare.hasSameSign()) && !BothUnsigned)) {
    A = Values.Math.asSigned(*A, Bits, &Compare);
    B = Values.Math.asSigned(*B, Bits, &Compare);
  } else if (!A->IsUnsigned && B->IsSigned && B->Value.isConstant() &&
             B->Value.constant() >= 0) {
    // One test for both ends of a range.
    A = Values.Math.asSigned(*A, Bits, &Compare);
    if (Names.boundsOf(A->Value).Min < 0)
      Found.push_back({Comparison::Kind::NonNegative, A->Value});
  } else if (MayWrap && !IsEquality && !A->IsUnsigned &&
             !Names.isInvariant(A->Value) && Names.isInvariant(B->Value) &&
             !B->Value.isConstant() && Names.boundsOf(A->Value).Min < 0) {
    // The same, up to a size.
    A = Values.Math.asSigned(*A, Bits, &Compare);
    B = Values.Math.asUnsigned(Values.Math.asSigned(*B, Bits, &Compare), Bits,
                               &Compare);
    Found.push_back({Comparison::Kind::NonNegative, A->Value});
  } else if (A->IsSigned && A->Value.isConstant() && A->Value.constant() < 0) {
    // The same, for a range that ends at -1.
    B = Values.Math.asSigned(*B, Bits, &Compare);
    Found.push_back({Comparison::Kind::NonNegative, Polynomial(-1) - B->Value});
  } else {
    A = Values.Math.asUnsigned(*A, Bits, &Compare);
    B = Values.Math.asUnsigned(*B, Bits, &Compare);
  }
  // A field of a structure in a register is compared along with its neighbour.
  if (Polynomial Gap = B->Value - A->Value;
      Values.Fixed.representative(&Compare) &&
      any_of(Gap.terms(), [](const auto &Term) {
        return Term.second >= UINT32_MAX || Term.second <= -int64_t(UINT32_MAX);
      }))
    return false;
  Comparison C;
  C.Difference = B->Value - A->Value - (ICmpInst::isLT(Predicate) ? 1 : 0);
  if (IsEquality)
    C.K = Predicate == CmpInst::ICMP_EQ ? Comparison::Kind::Zero
                                        : Comparison::Kind::NonZero;
  Found.push_back(C);
  merge(Needs, A->Needs);
  merge(Needs, B->Needs);
  return C.Difference.isValid();
}

bool ConditionEvaluator::areNotNegative(Value *Bits, Instruction *At,
                                        std::vector<Comparison> &Found,
                                        Obligations &Needs) {
  if (Value *A = nullptr, *B = nullptr;
      match(Bits, m_Or(m_Value(A), m_Value(B))))
    return Found.size() < MaxLogicDepth &&
           areNotNegative(A, At, Found, Needs) &&
           areNotNegative(B, At, Found, Needs);
  std::optional<Symbolic> Number = Values.evaluate(Bits, X.scopeOf(At));
  if (!Number || Number->Base)
    return false;
  Found.push_back({Comparison::Kind::NonNegative, Number->Value});
  merge(Needs,
        Values.Math.asSigned(*Number, Bits->getType()->getIntegerBitWidth(), At)
            .Needs);
  return true;
}

bool ConditionEvaluator::conjuncts(Value *V, bool Truth, Instruction *At,
                                   std::vector<Comparison> &Found,
                                   Obligations &Needs, bool MayWrap) {
  if (Values.Nesting >= MaxLogicDepth || Found.size() >= MaxLogicDepth)
    return false;
  SaveAndRestore Deeper(Values.Nesting, Values.Nesting + 1);
  Value *A = nullptr, *B = nullptr;
  if (match(V, m_Not(m_Value(A))))
    return conjuncts(A, !Truth, At, Found, Needs, MayWrap);
  if (Truth ? match(V, m_LogicalAnd(m_Value(A), m_Value(B)))
            : match(V, m_LogicalOr(m_Value(A), m_Value(B))))
    return conjuncts(A, Truth, At, Found, Needs, MayWrap) &&
           conjuncts(B, Truth, At, Found, Needs, MayWrap);
  // What InstCombine makes of `a >= 0 && b >= 0`.
  if (CmpPredicate Test;
      match(V, m_ICmp(Test, m_Value(A), m_Value(B))) &&
      match(A, m_Or(m_Value(), m_Value())) &&
      !match(A, m_DisjointOr(m_Value(), m_Value())) &&
      (Truth ? Test == CmpInst::ICMP_SGT && match(B, m_AllOnes())
             : Test == CmpInst::ICMP_SLT && match(B, m_Zero())))
    return areNotNegative(A, At, Found, Needs);
  // A flag that holds in the first iteration only.
  const Loop *Scope = X.scopeOf(At);
  if (auto *Flag = dyn_cast<PHINode>(V);
      Flag && Scope && Flag->getParent() == Scope->getHeader()) {
    const LoopCounter &Counter = Values.Loops.counterOf(Scope);
    Found.push_back({Comparison::Kind::NonNegative,
                     Counter.First - Polynomial::term({Counter.Symbol})});
    merge(Needs, Counter.Needs);
    return all_of(Flag->blocks(), [&](const BasicBlock *From) {
      return Flag->getIncomingValueForBlock(From) ==
             ConstantInt::getBool(V->getContext(),
                                  Scope->contains(From) != Truth);
    });
  }
  auto *Compare = dyn_cast<ICmpInst>(V);
  return Compare && compare(*Compare, Truth, Scope, Found, Needs, MayWrap);
}

std::optional<Condition> ConditionEvaluator::condition(Value *V,
                                                       const Loop *Scope) {
  if (auto Found = Known.find({V, Scope}); Found != Known.end())
    return Found->second;
  if (Values.Nesting >= 2 * MaxLogicDepth)
    return std::nullopt;
  SaveAndRestore Deeper(Values.Nesting, Values.Nesting + 1);
  std::optional<Condition> C = conditionOnce(V, Scope);
  if (C && keep(isl_set_n_basic_set, C->Holds) > MaxDisjuncts)
    C.reset();
  if (Value *Same = C ? nullptr : Values.Fixed.representative(V)) {
    unsigned Depth = X.depthOf(Scope);
    Polynomial Flag = Names.integer(Same);
    C = Condition{atLeast(Names.toIsl(Flag, Depth), Names.toIsl(1, Depth)),
                  Values.Owed.needsOfInput(V, Names.toExpr(Flag))};
  }
  return Known[{V, Scope}] = C;
}

std::optional<Condition> ConditionEvaluator::require(Instruction &Expectation,
                                                     const Loop *Scope) {
  Condition C{X.universe(X.depthOf(Scope)), {}};
  std::vector<Comparison> Comparisons;
  if (!encloses(X.scopeOf(&Expectation), Scope) ||
      !conjuncts(Expectation.getOperand(0), true, &Expectation, Comparisons,
                 C.Needs))
    return std::nullopt;
  for (const auto &[Kind, Difference] : Comparisons) {
    if (Kind == Comparison::Kind::NonZero)
      return std::nullopt;
    // Required even if no iteration gets here, it keeps the context convex.
    Instruction *At = Names.isInvariant(Difference) ? nullptr : &Expectation;
    C.Needs.insert(Values.Owed.needRange(Difference, 0, std::nullopt, At));
    if (Kind == Comparison::Kind::Zero)
      C.Needs.insert(
          Values.Owed.needRange(Difference * -1, 0, std::nullopt, At));
  }
  return C;
}

std::optional<Condition> ConditionEvaluator::conditionOnce(Value *V,
                                                           const Loop *Scope) {
  unsigned Depth = X.depthOf(Scope);
  Set Everything = X.universe(Depth);
  if (const auto *Constant = dyn_cast<ConstantInt>(V))
    return Condition{Constant->isOne() ? Everything : emptyOf(Everything), {}};

  Value *A = nullptr, *B = nullptr;
  if (match(V, m_Not(m_Value(A)))) {
    std::optional<Condition> C = condition(A, Scope);
    if (C)
      C->Holds = coalesce(Everything - C->Holds);
    return C;
  }
  if (match(V, m_Intrinsic<Intrinsic::expect>(m_Value(A), m_Value(B))))
    return match(B, m_One()) && X.R.Before->getParent()->hasFnAttribute(
                                    ExpectationsAttribute)
               ? require(*cast<Instruction>(V), Scope)
               : condition(A, Scope);
  // The fast version makes no such call, so none of them fails.
  if (CmpPredicate Test; match(V, m_ICmp(Test, m_Value(A), m_Zero())) &&
                         ICmpInst::isEquality(Test) && X.R.defines(A) &&
                         isa<CallInst>(A) &&
                         roleOf(*cast<CallInst>(A), X.TLI) == Role::Allocation)
    return Condition{
        Test == CmpInst::ICMP_NE ? Everything : emptyOf(Everything), {}};
  bool IsAnd = match(V, m_LogicalAnd(m_Value(A), m_Value(B)));
  if (IsAnd || match(V, m_LogicalOr(m_Value(A), m_Value(B)))) {
    auto Decides = [&](const std::optional<Condition> &Side) {
      return Side && outcomeOf(*Side) == !IsAnd;
    };
    std::optional<Condition> Left = condition(A, Scope);
    if (Decides(Left))
      return Left;
    std::optional<Condition> Right = condition(B, Scope);
    if (Decides(Right))
      return Right;
    if (!Left || !Right)
      return std::nullopt;
    Left->Holds = coalesce(IsAnd ? Left->Holds & Right->Holds
                                 : Left->Holds | Right->Holds);
    merge(Left->Needs, Right->Needs);
    return Left;
  }

  // What InstCombine makes of `i & 1`.
  if (match(V, m_Trunc(m_Value(A))) && !Values.Fixed.representative(V)) {
    std::optional<Symbolic> Number = Values.evaluate(A, Scope);
    std::optional<Symbolic> Half = Number && !Number->Base
                                       ? Values.Math.floorOf(*Number, 2, false)
                                       : std::nullopt;
    std::optional<Polynomial> Bit =
        Half ? Names.linearize(Number->Value - Half->Value * 2) : std::nullopt;
    if (!Bit)
      return std::nullopt;
    return Condition{atLeast(Names.toIsl(*Bit, Depth), Names.toIsl(1, Depth)),
                     Half->Needs};
  }

  auto *Compare = dyn_cast<ICmpInst>(V);
  if (!Compare)
    return std::nullopt;
  // An unsigned test against a constant is a range, or the complement of one.
  bool Truth =
      !Compare->isUnsigned() || (ICmpInst::isGT(Compare->getPredicate()) ||
                                 ICmpInst::isGE(Compare->getPredicate())) ==
                                    match(Compare->getOperand(1), m_Negative());
  Condition C{Everything, {}};
  std::vector<Comparison> Comparisons;
  if (!compare(*Compare, Truth, Scope, Comparisons, C.Needs, /*MayWrap=*/true))
    return std::nullopt;
  for (const auto &[Kind, Difference] : Comparisons) {
    std::optional<Polynomial> Linear = Names.linearize(Difference);
    if (!Linear)
      return std::nullopt;
    PwAff Value = Names.toIsl(*Linear, Depth);
    Interval Range = Names.boundsOf(*Linear);
    if (Kind == Comparison::Kind::Zero)
      C.Holds = C.Holds & take(isl_pw_aff_zero_set, Value);
    else if (Kind == Comparison::Kind::NonZero)
      C.Holds = C.Holds & take(isl_pw_aff_non_zero_set, Value);
    else if (Range.Max < 0)
      C.Holds = emptyOf(Everything);
    else if (Range.Min < 0)
      C.Holds = C.Holds & take(isl_pw_aff_nonneg_set, Value);
  }
  if (!Truth)
    C.Holds = Everything - C.Holds;
  return C;
}

} // namespace polly
