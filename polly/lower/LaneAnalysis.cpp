#include "polly/lower/LaneAnalysis.h"

#include "polly/loopir/Repeats.h"
#include "polly/loopir/Traversal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <map>

using namespace llvm;
using namespace polly::loopir;

namespace polly {

static bool hasOperandIn(const Instr &I, const BitVector &Set) {
  return any_of(I.Operands,
                [&](ValueId Value) { return Set[numberOf(Value)]; });
}

static bool hasPredicateIn(const Instr &I, const BitVector &Set) {
  return I.Predicate && Set[numberOf(*I.Predicate)];
}

static bool uses(const Instr &I, VarId Counter) {
  if (const auto *Value = std::get_if<Index>(&I.Op))
    return Value->Value.uses(numberOf(Counter));
  return accessOf(I) &&
         any_of(accessOf(I)->Place.Subscripts,
                [&](const Expr &E) { return E.uses(numberOf(Counter)); });
}

static BitVector findVarying(const Vector &Loop, ArrayRef<Instr> Code) {
  BitVector Varying(Code.size());
  unsigned Depth = 0;
  for (auto [Place, I] : enumerate(Code)) {
    Depth += I.is<Repeat>() - I.is<Again>();
    // Which lanes still run decides the rank of a call.
    Varying[Place] = uses(I, Loop.Counter) || (Depth > 0 && hasRank(I));
  }
  for (BitVector Before; Before != Varying;) {
    Before = Varying;
    for (auto [Place, I] : enumerate(Code)) {
      // In vectors, one load or loop serves all lanes that need it.
      if (hasOperandIn(I, Varying) ||
          (hasPredicateIn(I, Varying) &&
           (Loop.IsScalar || !(I.is<Load>() || I.is<Repeat>()))))
        Varying.set(Place);
      if (!I.is<Repeat>())
        continue;
      RepeatParts Parts = partsOf(Code, Place);
      for (auto [Number, Next] : enumerate(Code[Parts.Latch].Operands))
        if (Varying[numberOf(Next)])
          Varying.set(Place + 1 + Number);
      if (Varying[Parts.Test])
        Varying.set(Place);
      // A boolean must be false in a lane that did not enter.
      for (unsigned Result : seq(Parts.Latch + 1, Parts.End))
        if (Varying[Place] ||
            (hasPredicateIn(I, Varying) && Code[Result].T.Element == Boolean))
          Varying.set(Result);
    }
  }
  return Varying;
}

/// Whether one subscript tells the lanes apart.
static bool hasRowForEachLane(const Store &Write, TypeId Element, VarId Counter,
                              ArrayRef<Instr> Code) {
  return any_of(enumerate(Write.Place.Subscripts), [&](const auto &Row) {
    Expr Slope = Row.value().slope(numberOf(Counter)).value_or(0);
    return Slope.isConstant() && !Slope.is(0) &&
           all_of(Code, [&](const Instr &I) {
             const MemoryAccess *Other = accessOf(I);
             return !Other || Other->Place.Buffer != Write.Place.Buffer ||
                    (I.T.Element == Element &&
                     Other->Place.Subscripts[Row.index()] == Row.value());
           });
  });
}

/// Whether each lane has a part of the buffer to itself.
static bool keepsLanesApart(const Program &P, const Store &Write, VarId Counter,
                            ArrayRef<Instr> Code) {
  Expr Offset = P.offsetOf(Write.Place);
  Expr Slope = Offset.slope(numberOf(Counter)).value_or(0);
  int64_t Low = 0, High = 0;
  for (const Instr &I : Code) {
    const MemoryAccess *Other = accessOf(I);
    if (!Other || Other->Place.Buffer != Write.Place.Buffer)
      continue;
    Expr Gap = P.offsetOf(Other->Place) - Offset;
    if (Other->IsIndirect || !Gap.isConstant())
      return false;
    Low = std::min(Low, Gap.value());
    High = std::max(High, Gap.value() + P.bytesOf(I.T.Element));
  }
  return P[Write.Place.Buffer].K != Buffer::Kind::Rows && Slope.isConstant() &&
         High - Low <= std::abs(Slope.value());
}

static BitVector findTail(const Program &P, const Vector &Loop,
                          ArrayRef<Instr> Code) {
  // By written buffer: where its part of the tail starts, and whether that may
  // be after its first access.
  struct Order {
    size_t From;
    bool IsApart;
  };
  std::map<BufferId, Order> Written;
  bool HasChecks = any_of(Code, mayAlias);
  for (auto [Place, I] : enumerate(Code)) {
    const auto *Write = std::get_if<Store>(&I.Op);
    if (!Write)
      continue;
    auto [Entry, IsNew] = Written.try_emplace(Write->Place.Buffer);
    Order &Own = Entry->second;
    if (IsNew)
      Own = {Code.size(),
             keepsLanesApart(P, *Write, Loop.Counter, Code) ||
                 (Write->IsIndirect &&
                  hasRowForEachLane(*Write, I.T.Element, Loop.Counter, Code))};
    bool MayMeet =
        !Own.IsApart && (Loop.IsScalar || Write->IsOrdered ||
                         (!Write->IsIndirect && !uses(I, Loop.Counter)));
    if (HasChecks || MayMeet)
      Own.From = Own.IsApart ? std::min(Own.From, Place) : 0;
  }
  BitVector Tail(Code.size());
  for (BitVector Before; Before != Tail;) {
    Before = Tail;
    for (auto [Place, I] : enumerate(Code)) {
      auto Found =
          accessOf(I) ? Written.find(accessOf(I)->Place.Buffer) : Written.end();
      Order *Own = Found == Written.end() ? nullptr : &Found->second;
      if (I.is<Repeat>())
        if (unsigned End = partsOf(Code, Place).End;
            Tail.find_first_in(Place, End) >= 0)
          Tail.set(Place, End);
      if (hasOperandIn(I, Tail) || hasPredicateIn(I, Tail) ||
          (Own && Place >= Own->From))
        Tail.set(Place);
      if (Tail[Place] && Own)
        Own->From = Own->IsApart ? std::min(Own->From, Place) : 0;
    }
  }
  return Tail;
}

static BitVector findScalarized(ArrayRef<Instr> Code, const BitVector &Tail) {
  BitVector IsCostly(Code.size()), IsWanted(Code.size());
  for (auto [Place, I] : enumerate(Code)) {
    const auto *Op = std::get_if<Compute>(&I.Op);
    bool IsCheap = Op ? is_contained({Opcode::Add, Opcode::Sub, Opcode::Mul,
                                      Opcode::Shl, Opcode::Or, Opcode::SExt,
                                      Opcode::ZExt, Opcode::Trunc},
                                     Op->Code) &&
                            !hasOperandIn(I, IsCostly) && I.T.Element != Boolean
                      : (I.is<Load>() && !I.Predicate) || I.is<Input>() ||
                            (I.is<Index>() && I.T.Element != Boolean);
    IsCostly[Place] =
        Tail[Place] || !(IsCheap || I.is<PointerAdd>() ||
                         (Op && Op->Code == Opcode::GetElementPtr));
  }
  for (size_t Place = Code.size(); Place-- > 0;) {
    const Instr &I = Code[Place];
    const auto *Op = std::get_if<Compute>(&I.Op);
    IsWanted[Place] = IsWanted[Place] && !IsCostly[Place];
    if (Tail[Place] || IsWanted[Place] ||
        (Op && Op->vectorForm() == VectorForm::PerLane))
      for (ValueId Operand : I.Operands)
        IsWanted.set(numberOf(Operand));
    else if (accessOf(I) && accessOf(I)->IsIndirect)
      IsWanted.set(numberOf(I.Operands.back()));
  }
  return IsWanted;
}

LaneAnalysis::LaneAnalysis(const Program &P, const Vector &Loop,
                           const Instance &Own)
    : Varying(findVarying(Loop, Own.Code)), Tail(findTail(P, Loop, Own.Code)),
      Scalarized(findScalarized(Own.Code, Tail)) {}

} // namespace polly
