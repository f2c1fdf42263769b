// An address that data decides, as a chain of 64-bit offsets from the slowest
// to the fastest. LLVM would compute `a[first + k]` anew in 32 bits for each
// lane.

#include "polly/extract/statements/Statements.h"

#include "polly/extract/memory/DataSum.h"
#include "polly/extract/memory/Shape.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace polly {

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
  S.Graph.Operations[Number].IsExact = isExact(Pattern);
  return Number;
}

unsigned StatementBuilder::offset(Segment &S, unsigned Pointer, Value *Count,
                                  const Polynomial &Scale) {
  unsigned Index = valueOf(S, Count);
  std::tuple Key(Pointer, Index, Scale);
  if (auto Found = S.Offsets.find(Key); Found != S.Offsets.end())
    return Found->second;
  Type *Wide = Type::getInt64Ty(Count->getContext());
  Value *Any = PoisonValue::get(Count->getType());
  int64_t Bytes = Scale.constant();
  if (!Scale.isConstant() || !isUInt<31>(Bytes)) {
    if (Any->getType() != Wide)
      Index = synthesize(S, new SExtInst(Any, Wide), Opcode::SExt, {Index});
    Any = PoisonValue::get(Wide);
    unsigned Factor = add(S, Operation::Kind::Index, Wide, {});
    S.Graph.Operations[Factor].Terms = {
        {Names.toExpr(Scale), Names.toIsl(1, S.Graph.Loops.size())}};
    Index = synthesize(S, BinaryOperator::CreateMul(Any, Any), Opcode::Mul,
                       {Index, Factor});
    Bytes = 1;
  }
  Instruction *Pattern = GetElementPtrInst::Create(
      ArrayType::get(Type::getInt8Ty(Count->getContext()), Bytes),
      PoisonValue::get(X.IR.Types[S.Graph.Operations[Pointer].Type]), Any);
  return S.Offsets[Key] =
             synthesize(S, Pattern, Opcode::GetElementPtr, {Pointer, Index});
}

/// \p Bytes has a shape.
unsigned StatementBuilder::offset(Segment &S, unsigned Pointer,
                                  const Polynomial &Bytes) {
  if (Bytes.isZero())
    return Pointer;
  auto [Entry, IsNew] = S.Offsets.try_emplace({Pointer, NoIndex, Bytes});
  if (!IsNew)
    return Entry->second;
  Entry->second = add(S, Operation::Kind::Index,
                      X.IR.Types[S.Graph.Operations[Pointer].Type], {Pointer});
  setTerms(S, Entry->second, findShape(Bytes, 1, Names).value_or(Shape()));
  return Entry->second;
}

std::optional<unsigned> StatementBuilder::splitAddress(Segment &S,
                                                       Instruction &GEP) {
  auto MaySplit = [&](const Value *V) {
    const auto *I = dyn_cast<Instruction>(V);
    const Loop *Own = I ? X.ownLoopOf(I->getParent()) : nullptr;
    return I && SegmentOf.lookup(I) == SegmentOf.lookup(&GEP) &&
           (!Own || Own->contains(&GEP));
  };
  DataSum Sum(Flow, Flow.Checks, GEP, MaySplit);
  Value *Base = Sum.addOffsets(&GEP);
  Polynomial Moving = Sum.Known - Sum.Known.constant();
  if (Base == &GEP || !encloses(X.scopeOf(&GEP), S.Scope) ||
      !findShape(Moving, 1, Names) || !Sum.finish())
    return std::nullopt;
  // The polynomial has no value.
  std::multimap<unsigned, Value *> ByDepth{
      {Names.depthOf(Moving) + (X.R.Parent ? X.R.Parent->getLoopDepth() : 0),
       nullptr}};
  for (Value *Count : make_first_range(Sum.Terms))
    ByDepth.emplace(depthOfChange(Count, X.LI), Count);
  // The guard may have loaded it, and then it is the same in all lanes.
  auto *Load = X.R.defines(Base) ? dyn_cast<LoadInst>(Base) : nullptr;
  if (Load && !S.Inputs.contains(Load))
    S.Inputs[Load] = index(S, *Load).value_or(NoIndex);
  unsigned Pointer = S.Inputs.lookup_or(Load, NoIndex);
  if (Pointer == NoIndex)
    Pointer = valueOf(S, Base);
  for (Value *Count : make_second_range(ByDepth))
    Pointer = Count ? offset(S, Pointer, Count, Sum.Terms[Count])
                    : offset(S, Pointer, Moving);
  // Later stages can then tell the fields of one element.
  return offset(S, Pointer, Sum.Known.constant());
}

} // namespace polly
