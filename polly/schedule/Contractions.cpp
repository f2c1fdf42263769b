#include "polly/schedule/Contractions.h"

#include "polly/machine/Calibration.h"
#include "polly/model/Rewrite.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>

using namespace llvm;
using namespace polly::isl;

namespace polly {

using Kind = Operation::Kind;

DimensionSet reductionDimensions(const BodyProfile &Body) {
  unsigned Accumulator = accumulatorOf(*Body.Source);
  if (Accumulator == NoIndex)
    return 0;
  return (only(Body.Source->Loops.size()) - 1) & ~Body.Varies[Accumulator];
}

static std::vector<unsigned> membersOf(DimensionSet Dimensions) {
  std::vector<unsigned> Members;
  for (unsigned D = 0; Dimensions >> D; ++D)
    if (Dimensions & only(D))
      Members.push_back(D);
  return Members;
}

/// Splits the output dimensions into columns, which the operands that change
/// with \p Vector use, and rows, which the others use.
static bool findSides(const PieceProfile &P, DimensionSet Output,
                      unsigned Vector, Contraction &C) {
  DimensionSet Columns = only(Vector);
  const Statement &Stmt = P.statement();
  for (DimensionSet Before = 0; Before != Columns;) {
    Before = Columns;
    for (const auto &[Number, Op] : enumerate(Stmt.Operations))
      if (!is_contained(C.Accumulators, Number) && Op.Operands.empty() &&
          (P.Whole->Varies[Number] & Columns))
        Columns |= P.Whole->Varies[Number] & Output;
  }
  C.Rows = membersOf(Output & ~Columns);
  C.Columns = membersOf(Columns & ~only(Vector));
  C.Columns.push_back(Vector);
  if (C.Rows.empty())
    return false;
  // A tile does not cross the last dimension, so that should not be short.
  auto Longest = max_element(C.Rows, [&](unsigned A, unsigned B) {
    return std::pair(std::min(P.Trips[A], 24.0), A) <
           std::pair(std::min(P.Trips[B], 24.0), B);
  });
  std::rotate(Longest, Longest + 1, C.Rows.end());
  return true;
}

/// Lists the operands to pack. Returns how many operations the tile itself
/// runs, or 0 if one of them cannot run on the padding.
static unsigned findOperands(const Scop &S, const BodyProfile &Body,
                             DimensionSet Free, Contraction &C) {
  DimensionSet Rows = 0, Columns = 0;
  for (unsigned D : C.Rows)
    Rows |= only(D);
  for (unsigned D : C.Columns)
    Columns |= only(D);
  auto IsInTile = [&](unsigned Number) {
    return (Body.Varies[Number] & Rows) && (Body.Varies[Number] & Columns);
  };
  unsigned Count = 0;
  for (const auto &[Number, Op] : enumerate(Body.Source->Operations)) {
    if (!IsInTile(Number) || is_contained(C.Accumulators, Number))
      continue;
    bool HasOwnPredicate =
        Op.Predicate != NoIndex &&
        (Op.K != Kind::Store || C.Stores.size() > 1 || !IsInTile(Op.Predicate));
    // It runs only for a NaN, and has no effect.
    bool IsRare = Op.Code == Opcode::ComplexProduct &&
                  Op.Predicate != NoIndex && IsInTile(Op.Predicate);
    if (Op.Operands.empty() || Op.K == Kind::Load || Op.K == Kind::Index ||
        (!IsRare && (Op.info().Cost == CostClass::Call ||
                     !Op.info().IsSpeculatable || HasOwnPredicate)))
      return 0;
    // A condition of the rows is a branch.
    bool IsBranch =
        Op.K == Kind::Select && !(Body.Varies[Op.Operands[0]] & Columns);
    Count += Op.K != Kind::Store && !IsBranch &&
             (Op.K != Kind::Compute || Op.info().Cost != CostClass::Free);
    for (unsigned Operand : Op.Operands) {
      if (IsInTile(Operand) || !(Body.Varies[Operand] & Free))
        continue;
      std::vector<unsigned> &Side =
          Body.Varies[Operand] & Columns ? C.ColumnOperands : C.RowOperands;
      if (unsigned Type = Body.Source->Operations[Operand].Type;
          !S.Types[Type].IsPlainNumber && Type != BooleanType)
        return 0;
      if (!is_contained(Side, Operand))
        Side.push_back(Operand);
    }
  }
  if (auto Gate = find_if(C.RowOperands,
                          [&](unsigned Number) {
                            return Body.Source->Operations[Number].Type ==
                                   BooleanType;
                          });
      Gate != C.RowOperands.end())
    std::swap(*Gate, C.RowOperands.back());
  return C.RowOperands.empty() || C.ColumnOperands.empty() ? 0 : Count;
}

/// A box, or a polyhedron with sides at 45 degrees in a plain product.
static bool hasKernelDomain(const Piece &P, const PieceProfile &Profile,
                            DimensionSet Free) {
  if (!isPolyhedron(P.Instances))
    return false;
  std::vector<unsigned> Dimensions = membersOf(Free);
  if (none_of(Dimensions,
              [&](unsigned D) { return Profile.Coupled[D] & Free; }))
    return true;
  if (Dimensions.size() != 3)
    return false;
  for (const BasicSet &Part : disjunctsOf(P.Instances)) {
    for (const Constraint &C : constraintsOf(Part)) {
      unsigned Used = 0;
      for (unsigned D : Dimensions) {
        std::optional<int64_t> Factor = toInteger(
            keep(isl_constraint_get_coefficient_val, C, isl_dim_set, D));
        if (!Factor || std::abs(*Factor) > 1)
          return false;
        Used += *Factor != 0;
      }
      if (Used > 2 ||
          (Used > 0 && keep(isl_constraint_is_equality, C) != isl_bool_false))
        return false;
    }
  }
  return true;
}

static bool chooseBlocks(const Scop &S, const PieceProfile &P,
                         unsigned TileOperations, const Target &Machine,
                         Contraction &C) {
  auto BytesOf = [&](ArrayRef<unsigned> Operations) {
    int64_t Bytes = 0;
    for (unsigned Number : Operations)
      Bytes += S.Types[P.statement().Operations[Number].Type].Bytes;
    return Bytes;
  };
  // The tile fills the registers that its operands and one product leave.
  int Registers = static_cast<int>(Machine.VectorRegisters),
      Sums = static_cast<int>(C.Stores.size());
  double Vectors = std::ceil(P.Trips[C.Columns.back()] / C.Lanes);
  C.TileVectors = static_cast<unsigned>(
      std::min(std::ceil((Registers >= 32 ? 3.0 : 2.0) / Sums), Vectors));
  Registers -= static_cast<int>(
      C.TileVectors * C.ColumnOperands.size() +
      count_if(C.RowOperands, [&](unsigned Number) {
        return P.statement().Operations[Number].Type != BooleanType;
      }));
  Registers -= TileOperations > 1 || !Machine.HasFusedMultiplyAdd ? Sums : 0;
  int Rows = std::min(
      {Registers / static_cast<int>(C.TileVectors) / Sums, 8,
       static_cast<int>(MostTileOperations / TileOperations / C.TileVectors)});
  if (Rows < 2)
    return false;
  if (Machine.SumsInFlight)
    Rows = std::clamp<int>(
        divideCeil(Machine.SumsInFlight, C.TileVectors * Sums), 2, Rows);
  double Extent = P.Trips[C.Rows.back()];
  C.TileRows =
      static_cast<unsigned>(std::ceil(Extent / std::ceil(Extent / Rows)));

  // A panel of rows stays in the first cache while panels of columns pass
  // through it from the second. All rows wait in the third.
  // Fresh memory costs more to touch than the columns cost to pack again.
  constexpr int64_t RowBlockBytes = 1 << 20;
  int64_t RowBytes =
      C.TileRows * BytesOf(C.RowOperands) +
      (P.statement().Operations[C.RowOperands.back()].Type == BooleanType);
  int64_t ColumnBytes = C.tileColumns() * BytesOf(C.ColumnOperands);
  if (isSmall(S.Allowed.Scratch)) {
    // Rows are the costlier side to pack, so they get the room.
    constexpr int64_t Room = SmallScratchBytes - int64_t(4) * 64,
                      UsualDepth = 32;
    C.BlockDepth = std::min(UsualDepth, Room / (RowBytes + ColumnBytes));
    C.BlockColumnTiles = 1;
    C.BlockRowTiles =
        (Room / std::max<int64_t>(C.BlockDepth, 1) - ColumnBytes) / RowBytes;
    return C.BlockDepth > 0;
  }
  // Some ways of each cache are left to the output and to what passes through.
  auto Room = [](int64_t Bytes, int64_t Ways, int64_t Left) {
    return std::max(Bytes / 4, Bytes * (Ways - Left) / Ways);
  };
  int64_t Grain = std::max(1U, Machine.CacheLineBytes / 16);
  C.BlockDepth =
      std::max(Grain, Room(Machine.Level1Bytes, Machine.Level1Ways, 1) /
                          (RowBytes + ColumnBytes) / Grain * Grain);
  C.BlockColumnTiles =
      std::max<int64_t>(1, Room(Machine.Level2Bytes, Machine.Level2Ways, 4) /
                               (C.BlockDepth * ColumnBytes));
  C.BlockRowTiles =
      std::max<int64_t>(1, std::min(RowBlockBytes, 8 * Machine.Level2Bytes) /
                               (C.BlockDepth * RowBytes));
  return true;
}

/// If \p C is `sum += a * b` in 32 bits, where both factors are loaded and fit
/// 16 signed bits: the bytes of the wider. Otherwise 0.
static unsigned narrowFactorBytes(const Scop &S, const Statement &Stmt,
                                  const Contraction &C) {
  unsigned Bytes = 0;
  const std::vector<Operation> &All = Stmt.Operations;
  const Operation &Sum = All[All[C.Stores[0]].Operands[0]];
  auto IsNarrow = [&](ArrayRef<unsigned> Operands) {
    const Operation &Widened = All[Operands.front()];
    if (Operands.size() != 1 ||
        (Widened.Code != Opcode::SExt && Widened.Code != Opcode::ZExt))
      return false;
    const Operation &Load = All[Widened.Operands[0]];
    Bytes = std::max(Bytes, S.Types[Load.Type].Bytes);
    return Load.K == Kind::Load && Load.Operands.empty() &&
           S.Types[Load.Type].Bytes <= (Widened.Code == Opcode::SExt ? 2 : 1);
  };
  auto IsProduct = [&](unsigned Number) {
    return All[Number].Code == Opcode::Mul &&
           is_contained(All[Number].Operands, C.RowOperands[0]) &&
           is_contained(All[Number].Operands, C.ColumnOperands[0]);
  };
  bool Matches =
      C.Stores.size() == 1 && Sum.Code == Opcode::Add && Sum.IsReorderable &&
      S.Types[Sum.Type].Bytes == 4 &&
      is_contained(Sum.Operands, C.Accumulators[0]) &&
      any_of(Sum.Operands, IsProduct) && IsNarrow(C.RowOperands) &&
      IsNarrow(C.ColumnOperands) &&
      all_of(All, [](const Operation &Op) { return Op.Predicate == NoIndex; });
  return Matches ? Bytes : 0;
}

std::optional<Contraction>
matchContraction(const Scop &S, const Piece &P, const PieceProfile &Profile,
                 DimensionSet Free, const Target &Machine, bool UsesVectors) {
  const Statement &Stmt = Profile.statement();
  constexpr size_t MostSums = 4;
  Contraction C;
  for (auto [Number, Op] : enumerate(Stmt.Operations))
    if (Op.K == Kind::Store)
      C.Stores.push_back(Number);
  if (C.Stores.size() > MostSums || Stmt.isCompound())
    return std::nullopt;
  C.Accumulators = accumulatorsOf(Stmt);
  if (C.Accumulators.empty())
    return std::nullopt;
  const BodyProfile &Body = *Profile.Whole;
  DimensionSet Output = Free & Body.Varies[C.Accumulators[0]],
               Reduction = Free & ~Output;
  if (Reduction == 0 || popcount(Output) < 2 ||
      C.Stores.back() + 1 != Stmt.Operations.size())
    return std::nullopt;
  for (auto [Place, Load] : enumerate(C.Accumulators)) {
    const Operation &Own = Stmt.Operations[Load];
    if (!S.Types[Own.Type].IsPlainNumber ||
        (Free & Body.Varies[Load]) != Output ||
        any_of(ArrayRef(C.Accumulators).take_front(Place), [&](unsigned Other) {
          return !Body.Elements->areApart(Own.Source,
                                          Stmt.Operations[Other].Source);
        }))
      return std::nullopt;
  }
  C.Reduction = membersOf(Reduction);
  const AccessProfile &Sum = Body.Accesses[Stmt.Operations[C.Stores[0]].Source];
  std::vector<unsigned> Candidates = membersOf(Output);
  unsigned Vector = *min_element(Candidates, [&](unsigned A, unsigned B) {
    return std::fabs(Sum.Strides[A]) < std::fabs(Sum.Strides[B]);
  });
  if (!findSides(Profile, Output, Vector, C))
    return std::nullopt;
  unsigned Bytes = Machine.widestBytes();
  if (UsesVectors)
    C.Lanes = std::max(1U, Bytes / Profile.Whole->WidestBytes);
  unsigned TileOperations = findOperands(S, *Profile.Whole, Free, C);
  if (TileOperations == 0 || !hasKernelDomain(P, Profile, Free) ||
      !chooseBlocks(S, Profile, TileOperations, Machine, C))
    return std::nullopt;
  double Steps =
      C.Reduction.size() == 1 ? HUGE_VAL : Profile.Trips[C.Reduction.back()];
  if (is_contained({4U, 8U, 16U}, C.Lanes) && C.Lanes <= Machine.PairedLanes &&
      Steps > 2 && none_of(membersOf(Free), [&](unsigned D) {
        return Profile.Coupled[D] & Free;
      }))
    if (unsigned Narrow = narrowFactorBytes(S, Stmt, C))
      C.JoinedSteps =
          Narrow == 1 && C.Lanes <= Machine.ByteProductLanes ? 4 : 2;
  return C;
}

} // namespace polly
