#include "polly/model/Variation.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

using Kind = Operation::Kind;

static DimensionSet dimensionsIn(const Set &S) {
  DimensionSet Found = 0;
  for (unsigned D = 0, E = dimensionCount(S); D < E; ++D)
    if (keep(isl_set_involves_dims, S, isl_dim_set, D, 1) != isl_bool_false)
      Found |= only(D);
  return Found;
}

std::vector<DimensionSet> findVariations(const Statement &Stmt,
                                         const AccessTable &Elements,
                                         bool WhereUsed) {
  std::vector<DimensionSet> Varies;
  for (const Operation &Op : Stmt.Operations) {
    DimensionSet &Own = Varies.emplace_back(
        Op.K == Kind::Test ? dimensionsIn(Op.Condition) : 0);
    for (const Operation::Term &Term : Op.Terms)
      Own |= dimensionsOf(Term.Value);
    if (Op.isAccess())
      Own |= Elements.dimensionsOf(Op.Source);
  }
  // In a loop, a value is taken only in the iterations that run.
  auto VariationOf = [&](unsigned Number) {
    return Number == NoIndex || Stmt.Operations[Number].isLoopPredicate()
               ? 0
               : Varies[Number];
  };
  for (std::vector<DimensionSet> Before; Before != Varies;) {
    Before = Varies;
    for (auto [Op, Own] : zip(Stmt.Operations, Varies)) {
      ArrayRef<unsigned> Operands = Op.Operands;
      if (Op.K == Kind::While && WhereUsed)
        Operands.consume_front();
      else if (Op.K == Kind::While || Op.K == Kind::Again)
        Own |= Varies[Operands.consume_front()];
      if (Op.K == Kind::Again)
        for (; !Operands.empty(); Operands = Operands.drop_front(2))
          Varies[Operands[0]] |= VariationOf(Operands[1]);
      if (!WhereUsed || Op.K != Kind::Load)
        Own |= VariationOf(Op.Predicate);
      for (unsigned Operand : Operands)
        Own |= VariationOf(Operand);
    }
  }
  return Varies;
}

std::optional<Expr> strideOf(const Statement &Stmt,
                             ArrayRef<DimensionSet> Varies,
                             const Operation &Access, unsigned Dimension) {
  auto Moves = [&](unsigned Number) {
    return Varies[Number] & only(Dimension);
  };
  Expr Bytes;
  for (unsigned Pointer = Access.Operands.back(); Moves(Pointer);) {
    const Operation &Op = Stmt.Operations[Pointer];
    if ((Op.K != Kind::Index && Op.Code != Opcode::GetElementPtr) ||
        any_of(drop_begin(Op.Operands), Moves))
      return std::nullopt;
    for (const Operation::Term &Term : Op.Terms) {
      std::optional<int64_t> Slope = dimensionsOf(Term.Value) & only(Dimension)
                                         ? slopeOf(Term.Value, Dimension)
                                         : 0;
      if (!Slope)
        return std::nullopt;
      Bytes = Bytes + Term.Scale * *Slope;
    }
    Pointer = Op.Operands[0];
  }
  return Bytes;
}

bool isLinearInOwnLoop(const Statement &Stmt, unsigned Access) {
  ArrayRef<Operation> All = Stmt.Operations;
  unsigned End = Access;
  for (int Depth = 1; Depth > 0;) {
    if (++End == All.size())
      return false;
    Depth += (All[End].K == Kind::Repeat) - (All[End].K == Kind::Again);
  }
  unsigned Start = All[All[End].Operands[0]].Operands[0];
  // Those that change in the loop, and those that do so other than by a step.
  BitVector Moves(All.size()), IsIrregular(All.size());
  auto IsIn = [](const BitVector &Set) {
    return [&Set](unsigned Number) { return Set[Number]; };
  };
  for (unsigned Number = Start + 1; Number < End; ++Number)
    Moves[Number] = All[Number].K >= Kind::Repeat ||
                    any_of(All[Number].Operands, IsIn(Moves));
  for (ArrayRef<unsigned> Pairs = ArrayRef(All[End].Operands).drop_front();
       !Pairs.empty(); Pairs = Pairs.drop_front(2)) {
    const Operation *Next = &All[Pairs[1]];
    // An index must not wrap before it is extended.
    IsIrregular[Pairs[0]] =
        !(Next->K == Kind::Index || Next->Code == Opcode::GetElementPtr ||
          (Next->Code == Opcode::Add && Next->IsExact)) ||
        Next->Operands.empty() || Next->Operands[0] != Pairs[0] ||
        any_of(drop_begin(Next->Operands), IsIn(Moves));
  }
  for (unsigned Number : Moves.set_bits()) {
    const Operation &Op = All[Number];
    bool IsSum = Op.K == Kind::Index || Op.Code == Opcode::GetElementPtr ||
                 Op.Code == Opcode::SExt ||
                 (Op.Code == Opcode::Add && Op.IsExact) ||
                 (Op.Code == Opcode::Mul && Op.IsExact &&
                  !all_of(Op.Operands, IsIn(Moves)));
    if (Op.K != Kind::Carried || Op.Operands[0] != Start)
      IsIrregular[Number] = !IsSum || any_of(Op.Operands, IsIn(IsIrregular));
  }
  return !IsIrregular[All[Access].Operands.back()];
}

} // namespace polly
