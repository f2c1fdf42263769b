// An address that data decides, as a chain of 64-bit offsets from the slowest
// to the fastest. LLVM would compute `a[first + k]` anew in 32 bits for each
// lane.

#include "polly/extract/Statements.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polly {

namespace {

/// A pointer, plus multiples of sign-extended integers, plus a constant.
class AddressSum {
public:
  AddressSum(const DataLayout &DL, function_ref<bool(const Value *)> MaySplit)
      : DL(DL), MaySplit(MaySplit) {}

  /// Returns the pointer.
  Value *addPointer(Value *Pointer) {
    auto *GEP = dyn_cast<GetElementPtrInst>(Pointer);
    SmallMapVector<Value *, APInt, 4> Indices;
    APInt Offset(64, 0);
    if (!GEP || !MaySplit(GEP) || !GEP->collectOffset(DL, 64, Indices, Offset))
      return Pointer;
    Constant += Offset.getZExtValue();
    for (const auto &[Index, Scale] : Indices)
      add(Index, Scale.getZExtValue());
    return addPointer(GEP->getPointerOperand());
  }

  /// All of this arithmetic wraps.
  SmallMapVector<Value *, uint64_t, 4> Terms;
  uint64_t Constant = 0;

private:
  void add(Value *V, uint64_t Scale) {
    Value *A = nullptr, *B = nullptr;
    const APInt *Number = nullptr;
    if (match(V, m_APInt(Number))) {
      Constant += Scale * Number->getSExtValue();
      return;
    }
    bool IsOpen = Allowance > 0 && MaySplit(V);
    Allowance -= IsOpen;
    bool IsExact = IsOpen && (V->getType()->isIntegerTy(64) ||
                              match(V, m_DisjointOr(m_Value(), m_Value())) ||
                              (isa<OverflowingBinaryOperator>(V) &&
                               cast<Instruction>(V)->hasNoSignedWrap()));
    if (IsOpen && match(V, m_SExtLike(m_Value(A)))) {
      add(A, Scale);
    } else if (IsExact && match(V, m_AddLike(m_Value(A), m_Value(B)))) {
      add(A, Scale);
      add(B, Scale);
    } else if (IsExact && match(V, m_Sub(m_Value(A), m_Value(B)))) {
      add(A, Scale);
      add(B, -Scale);
    } else if (IsExact && match(V, m_Mul(m_Value(A), m_APInt(Number)))) {
      add(A, Scale * Number->getSExtValue());
    } else if (IsExact && match(V, m_Shl(m_Value(A), m_APInt(Number))) &&
               Number->ult(64)) {
      add(A, Scale << Number->getZExtValue());
    } else {
      Terms[V] += Scale;
    }
  }

  const DataLayout &DL;
  function_ref<bool(const Value *)> MaySplit;
  unsigned Allowance = 24;
};

} // namespace

/// The depth of the innermost loop that seems to change \p V.
static unsigned depthOfChange(const Value *V, const LoopInfo &LI,
                              unsigned Steps = 6) {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || isa<PHINode>(I) || Steps == 0)
    return I ? LI.getLoopDepth(I->getParent()) : 0;
  unsigned Depth = 0;
  for (const Value *Operand : I->operands())
    Depth = std::max(Depth, depthOfChange(Operand, LI, Steps - 1));
  return Depth;
}

/// \p Pattern is in no function, and only says what to compute.
unsigned StatementBuilder::synthesize(Segment &S, Instruction *Pattern,
                                      Opcode Code,
                                      std::vector<unsigned> Operands) {
  X.IR.Patterns.emplace_back(Pattern, [](Instruction *I) { I->deleteValue(); });
  unsigned Number = add(S, Operation::Kind::Compute, Pattern->getType(),
                        std::move(Operands), X.IR.Computations.size());
  X.IR.Computations.push_back(Pattern);
  S.Graph.Operations[Number].Code = Code;
  return Number;
}

unsigned StatementBuilder::offset(Segment &S, unsigned Pointer, Value *Count,
                                  int64_t Bytes) {
  unsigned Index = valueOf(S, Count);
  std::tuple Key(Pointer, Index, Bytes);
  if (auto Found = S.Offsets.find(Key); Found != S.Offsets.end())
    return Found->second;
  Type *Wide = Type::getInt64Ty(Count->getContext());
  Value *Any = PoisonValue::get(Count->getType());
  if (!isUInt<31>(Bytes)) {
    if (Any->getType() != Wide)
      Index = synthesize(S, new SExtInst(Any, Wide), Opcode::SExt, {Index});
    Any = PoisonValue::get(Wide);
    Index =
        synthesize(S, BinaryOperator::CreateMul(Any, Any), Opcode::Mul,
                   {Index, valueOf(S, ConstantInt::getSigned(Wide, Bytes))});
    Bytes = 1;
  }
  Instruction *Pattern = GetElementPtrInst::Create(
      ArrayType::get(Type::getInt8Ty(Count->getContext()), Bytes),
      PoisonValue::get(X.IR.Types[S.Graph.Operations[Pointer].Type]), Any);
  return S.Offsets[Key] =
             synthesize(S, Pattern, Opcode::GetElementPtr, {Pointer, Index});
}

std::optional<unsigned> StatementBuilder::splitAddress(Segment &S,
                                                       Instruction &GEP) {
  auto MaySplit = [&](const Value *V) {
    const auto *I = dyn_cast<Instruction>(V);
    const Loop *Own = I ? X.ownLoopOf(I->getParent()) : nullptr;
    return I && SegmentOf.lookup(I) == SegmentOf.lookup(&GEP) &&
           (!Own || Own->contains(&GEP));
  };
  AddressSum Sum(X.DL, MaySplit);
  Value *Base = Sum.addPointer(&GEP);
  if (Base == &GEP || X.DL.getIndexTypeSizeInBits(GEP.getType()) != 64)
    return std::nullopt;
  unsigned Pointer = valueOf(S, Base);
  std::multimap<unsigned, std::pair<Value *, uint64_t>> ByDepth;
  for (const auto &Term : Sum.Terms)
    ByDepth.emplace(depthOfChange(Term.first, X.LI), Term);
  for (auto [Count, Bytes] : make_second_range(ByDepth))
    if (Bytes != 0)
      Pointer = offset(S, Pointer, Count, static_cast<int64_t>(Bytes));
  auto Constant = static_cast<int64_t>(Sum.Constant);
  if (Constant == 0)
    return Pointer;
  // Later stages can then tell the fields of one element.
  unsigned Field = add(S, Operation::Kind::Index, GEP.getType(), {Pointer});
  S.Graph.Operations[Field].Terms = {
      {Constant, Names.toIsl(1, S.Graph.Loops.size())}};
  return Field;
}

} // namespace polly
