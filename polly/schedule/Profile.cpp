#include "polly/schedule/Profile.h"

#include "polly/analysis/Reductions.h"
#include "polly/model/Destination.h"
#include "polly/model/Rewrite.h"
#include "polly/model/Variation.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>
#include <set>

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// A larger bound on a loop comes from its type, not from the program.
constexpr int LargestKnown = 1 << 24;

/// Unlike a length, a stride may be the negative of a size.
static double typicalStride(const Scop &S, const Expr &Stride) {
  double Up = typicalValue(S, Stride), Down = typicalValue(S, Stride * -1);
  return Up >= Down ? Up : -Down;
}

static void addStrides(const Scop &S, const Array &A,
                       ArrayRef<PwAff> Subscripts, AccessProfile &Profile) {
  double Dense = Profile.Bytes;
  for (unsigned Position = Subscripts.size(); Position-- > 0; Dense *= 1000) {
    double Stride =
        A.Strides.empty() ? Dense : typicalValue(S, A.Strides[Position]);
    if (A.K == Array::Kind::Rows && Position == 0)
      Stride = Scattered;
    DimensionSet Used = dimensionsOf(Subscripts[Position]);
    for (unsigned D = 0; D < Profile.Strides.size(); ++D) {
      if (!(Used & only(D)))
        continue;
      // A subscript with cases is no whole vector, yet may stay close by.
      std::optional<int64_t> Slope = slopeOf(Subscripts[Position], D);
      Profile.Strides[D] +=
          Stride * (Slope ? static_cast<double>(*Slope) : 1.5);
    }
  }
}

static AccessProfile
profileAccess(const Scop &S, const Statement &Stmt, const Operation &Op,
              const std::map<unsigned, Destination> &Destinations) {
  const Access &A = Stmt.Accesses[Op.Source];
  AccessProfile Profile{A.Array, S.Types[Op.Type].Bytes, A.IsWrite, {}};
  Profile.Strides.resize(Stmt.Loops.size());
  Profile.IsIndirect = A.IsIndirect;
  Profile.IsReadOnly = isReadOnly(S, A.Array);
  if (auto Found = Destinations.find(A.Array); Found != Destinations.end())
    addStrides(S, S.Arrays[Found->second.Array], subscriptsIn(Found->second, A),
               Profile);
  else
    addStrides(S, S.Arrays[A.Array], A.Subscripts, Profile);
  return Profile;
}

/// In memory, the last subscript picks a field within a cache line. A temporary
/// is laid out along the loops, so each of its fields is a plane too.
static uint64_t planeOf(const Scop &S, const Statement &Stmt,
                        const AccessTable &Elements, unsigned Number) {
  const Access &A = Stmt.Accesses[Number];
  bool HasFields = S.Arrays[A.Array].K != Array::Kind::Temporary;
  uint64_t Plane = 0;
  for (unsigned D = 0; D + HasFields < A.Subscripts.size(); ++D)
    if (Elements.dimensionsOf(Number, D) == 0)
      Plane = 1021 * Plane + Elements.constantOf(Number, D);
  return Plane;
}

static std::vector<bool> findSkippable(const Statement &Stmt) {
  const std::vector<Operation> &All = Stmt.Operations;
  std::vector<bool> IsData(All.size()), IsNeeded(All.size()),
      IsSkippable(All.size());
  for (auto [Number, Op] : enumerate(All))
    IsData[Number] =
        Op.K == Operation::Kind::Load ||
        any_of(Op.Operands, [&](unsigned Own) { return IsData[Own]; });
  for (size_t Number = All.size(); Number-- > 0;) {
    const Operation &Op = All[Number];
    bool IsGuarded = Op.Predicate != NoIndex && IsData[Op.Predicate] &&
                     !All[Op.Predicate].isLoopPredicate() &&
                     Op.K != Operation::Kind::Repeat;
    bool Runs = IsNeeded[Number] || Op.K == Operation::Kind::Store;
    if (Runs && Op.Predicate != NoIndex)
      IsNeeded[Op.Predicate] = true;
    bool Chooses = Op.K == Operation::Kind::Select && IsData[Op.Operands[0]];
    if (Runs && !IsGuarded)
      for (unsigned Operand :
           ArrayRef(Op.Operands).take_front(Chooses ? 1 : Op.Operands.size()))
        IsNeeded[Operand] = true;
    IsSkippable[Number] =
        (!Runs || IsGuarded) && Op.info().Cost >= CostClass::FloatDivide;
  }
  return IsSkippable;
}

static bool startsRow(const Scop &S, const Statement &Stmt,
                      const AccessTable &Elements, unsigned Number) {
  const Access &A = Stmt.Accesses[Number];
  const Array &Whole = S.Arrays[A.Array];
  auto IsInRow = [&](unsigned Other) {
    return Stmt.Accesses[Other].Array == A.Array &&
           Stmt.Accesses[Other].Subscripts.size() == A.Subscripts.size() &&
           all_of(seq<unsigned>(A.Subscripts.size() - 1), [&](unsigned D) {
             return Elements.gap(Number, Other, D) == 0;
           });
  };
  return A.Subscripts.size() > 1 &&
         (Whole.K == Array::Kind::Rows ||
          !all_of(Whole.Strides,
                  [](const Expr &E) { return E.isConstant(); })) &&
         none_of(seq(Number), IsInRow);
}

static DimensionSet repeatedAlong(const Statement &Stmt,
                                  const AccessTable &Elements,
                                  unsigned Number) {
  constexpr size_t MostAccesses = 64;
  const Access &A = Stmt.Accesses[Number];
  DimensionSet Found = 0;
  if (A.IsWrite || A.IsIndirect || Stmt.Accesses.size() > MostAccesses)
    return Found;
  for (auto [Place, Other] : enumerate(Stmt.Accesses))
    for (unsigned D : seq<unsigned>(Stmt.Loops.size()))
      if (Other.Array == A.Array && !Other.IsWrite && Place != Number &&
          all_of(seq<unsigned>(A.Subscripts.size()),
                 [&, Own = Place](unsigned Subscript) {
                   std::optional<int64_t> Gap =
                       Elements.gap(Number, Own, Subscript);
                   return Gap && Gap == Elements.slopeOf(Number, Subscript, D);
                 }))
        Found |= only(D);
  return Found;
}

static unsigned countFields(const Scop &S, const Statement &Stmt,
                            const AccessTable &Elements, const Operation &Own) {
  const Access &A = Stmt.Accesses[Own.Source];
  unsigned Most =
      std::min(MostFields, MostFieldBytes / S.Types[Own.Type].Bytes);
  auto PointerOf = [&](const Operation &Op) {
    const Operation &Address = Stmt.Operations[Op.Operands.back()];
    return Address.K == Operation::Kind::Index && Address.Terms.size() == 1 &&
                   dimensionsOf(Address.Terms[0].Value) == 0 &&
                   !Address.Operands.empty()
               ? Address.Operands[0]
               : Op.Operands.back();
  };
  unsigned Count = count_if(Stmt.Operations, [&](const Operation &Op) {
    if (Op.K != Own.K || Stmt.Accesses[Op.Source].Array != A.Array ||
        Stmt.Accesses[Op.Source].IsIndirect != A.IsIndirect)
      return false;
    if (A.IsIndirect)
      return PointerOf(Op) == PointerOf(Own);
    return all_of(seq<unsigned>(A.Subscripts.size()), [&](unsigned D) {
      return std::abs(Elements.gap(Op.Source, Own.Source, D).value_or(Most)) <
             (D + 1 == A.Subscripts.size() ? Most : 1);
    });
  });
  return bit_floor(std::clamp(Count, 1U, Most));
}

/// The length of a step that the neighbours of \p Own fill without a gap, in
/// elements.
static unsigned countRecordFields(const Statement &Stmt,
                                  const AccessTable &Elements,
                                  const Operation &Own,
                                  const AccessProfile &Profile) {
  const Access &A = Stmt.Accesses[Own.Source];
  const double *Step = find_if(Profile.Strides, [&](double Stride) {
    return Stride > Profile.Bytes && Stride <= MostRecordFields * Profile.Bytes;
  });
  if (Step == Profile.Strides.end() || A.IsIndirect || Own.Predicate != NoIndex)
    return 1;
  auto Fields = static_cast<int64_t>(*Step) / Profile.Bytes;
  unsigned Last = A.Subscripts.size() - 1;
  std::set<int64_t> Gaps;
  for (const Operation &Op : Stmt.Operations)
    if (Op.K == Own.K && Op.Predicate == NoIndex &&
        Stmt.Accesses[Op.Source].Array == A.Array &&
        all_of(seq(Last), [&](unsigned D) {
          return Elements.gap(Op.Source, Own.Source, D) == 0;
        }))
      if (int64_t Gap = Elements.gap(Op.Source, Own.Source, Last).value_or(0);
          std::abs(Gap) < Fields)
        Gaps.insert(Gap);
  return static_cast<int64_t>(Gaps.size()) >= Fields ? Fields : 1;
}

static unsigned bytesInSum(const Scop &S, const BodyProfile &Body) {
  const std::vector<Operation> &All = Body.Source->Operations;
  auto IsWidened = [&](unsigned Operand) {
    return is_contained({Opcode::SExt, Opcode::ZExt}, All[Operand].Code);
  };
  unsigned Loaded = 0, Least = Body.WidestBytes;
  unsigned Sum = accumulatorOf(*Body.Source);
  for (const auto &[Number, Op] : enumerate(All)) {
    if (Op.K == Operation::Kind::Load && Number != Sum)
      Loaded = std::max(Loaded, S.Types[Op.Type].Bytes);
    if (Op.Code == Opcode::Mul && all_of(Op.Operands, IsWidened))
      Least = std::min(Least, 2U);
    else if (Op.Code == Opcode::abs)
      Least = 1;
  }
  return std::min(Body.WidestBytes, std::max(Loaded, Least));
}

static bool isIntegerSum(const Statement &Stmt) {
  const std::vector<Operation> &All = Stmt.Operations;
  return reorderableArray(Stmt) != NoIndex &&
         All[All.back().Operands[0]].Code == Opcode::Add &&
         all_of(All,
                [](const Operation &Op) { return Op.Predicate == NoIndex; });
}

/// The operations whose values are needed for more than addresses, which each
/// lane computes for itself.
static BitVector findData(const Statement &Stmt) {
  BitVector IsData(Stmt.Operations.size());
  for (size_t Number = IsData.size(); Number-- > 0;) {
    const Operation &Op = Stmt.Operations[Number];
    if (Op.Predicate != NoIndex)
      IsData.set(Op.Predicate);
    if (Op.K >= Operation::Kind::Repeat || Op.K == Operation::Kind::Store)
      IsData.set(Number);
    bool HasAddress = Op.isAccess() && Stmt.Accesses[Op.Source].IsIndirect;
    if (IsData[Number])
      for (unsigned Operand : ArrayRef(Op.Operands).drop_back(HasAddress))
        IsData.set(Operand);
  }
  return IsData;
}

BodyProfile profileBody(const Scop &S, const Statement &Stmt,
                        const std::map<unsigned, Destination> &Destinations) {
  BodyProfile Body;
  Body.Source = &Stmt;
  Body.Elements = std::make_shared<AccessTable>(Stmt);
  const AccessTable &Elements = *Body.Elements;
  // By leader.
  std::map<unsigned, AccessProfile> Known;
  Body.IsSkippable = findSkippable(Stmt);
  unsigned Work = 0;
  for (auto [Op, IsSkippable] : zip(Stmt.Operations, Body.IsSkippable))
    Work += IsSkippable ? workOf(Op.info().Cost) : 0;
  Body.HasBranches = Work >= WorthABranch;
  for (unsigned D = 0; D < Stmt.Loops.size(); ++D)
    Body.Tails.push_back(orderedTail(Stmt, Elements, D));
  Body.Accesses.resize(Stmt.Accesses.size());
  Body.Varies = findVariations(Stmt, Elements, /*WhereUsed=*/Stmt.isCompound());
  BitVector IsData = findData(Stmt);
  for (const auto &[Number, Op] : enumerate(Stmt.Operations)) {
    if (Op.K == Operation::Kind::Again)
      Body.OwnLoops.push_back({Stmt.Operations[Op.Operands[0]].Operands[0],
                               static_cast<unsigned>(Number),
                               Body.Varies[Op.Operands[0]]});
    if (Op.isAccess()) {
      const Access &A = Stmt.Accesses[Op.Source];
      AccessProfile &Profile = Body.Accesses[Op.Source];
      auto [Entry, IsNew] = Known.try_emplace(Elements.leaderOf(Op.Source));
      if (IsNew)
        Entry->second = profileAccess(S, Stmt, Op, Destinations);
      Profile = Entry->second;
      Profile.Bytes = S.Types[Op.Type].Bytes;
      Profile.IsWrite = A.IsWrite;
      Profile.Plane = planeOf(S, Stmt, Elements, Op.Source);
      Profile.Fields = countFields(S, Stmt, Elements, Op);
      Profile.RecordFields = countRecordFields(Stmt, Elements, Op, Profile);
      Profile.Repeated = repeatedAlong(Stmt, Elements, Op.Source);
      Profile.StartsRow = startsRow(S, Stmt, Elements, Op.Source);
      for (unsigned D = 0; A.IsIndirect && D < Stmt.Loops.size(); ++D)
        if (Body.Varies[Op.Operands.back()] & only(D))
          Profile.Strides[D] =
              typicalStride(S, strideOf(Stmt, Body.Varies, Op, D)
                                   .value_or(static_cast<int64_t>(Scattered)));
    }
    if (Body.Varies[Number] != 0 &&
        (Op.isAccess() || (Op.K == Operation::Kind::Compute && IsData[Number])))
      Body.WidestBytes = std::max(Body.WidestBytes, S.Types[Op.Type].Bytes);
  }
  Body.BytesInSum = bytesInSum(S, Body);
  Body.IsNarrowSum = Body.BytesInSum < Body.WidestBytes && isIntegerSum(Stmt);
  return Body;
}

/// How many values \p Dimension can take for one value of the parameters.
static std::optional<int64_t> spreadOf(const Set &Instances,
                                       unsigned Dimension) {
  Set Values =
      take(isl_set_apply, Instances,
           take(isl_map_from_pw_aff, dimensionOn(Instances, Dimension)));
  Set Gaps =
      take(isl_map_deltas, take(isl_map_from_domain_and_range, Values, Values));
  std::optional<int64_t> Widest = constantMaximum(Gaps, dimensionOn(Gaps, 0));
  return Widest ? std::optional(*Widest + 1) : std::nullopt;
}

/// Notes if \p C is the end of a tile that the source itself has: `j < 32*t +
/// 32`.
static void noteTile(const Constraint &C, DimensionSet Used,
                     PieceProfile &Profile, MutableArrayRef<double> TileSizes) {
  if (popcount(Used) != 2)
    return;
  unsigned Outer = countr_zero(Used), Inner = Log2_32(Used);
  auto FactorOf = [&](unsigned D) {
    return toInteger(
               keep(isl_constraint_get_coefficient_val, C, isl_dim_set, D))
        .value_or(0);
  };
  constexpr int64_t SmallestTile = 4;
  if (FactorOf(Inner) != -1 || FactorOf(Outer) < SmallestTile)
    return;
  Profile.IsTiled = true;
  TileSizes[Inner] = static_cast<double>(FactorOf(Outer));
}

std::vector<unsigned> findWindows(const Scop &S) {
  std::vector<unsigned> Windows;
  for (auto [Number, Loop] : enumerate(S.Loops))
    if (Loop.IsWindow.guess())
      Windows.push_back(Number);
  for (const Statement &Stmt : S.Statements) {
    if (Stmt.Loops.size() < 4)
      continue;
    DimensionSet Written = 0;
    for (const Access &A : Stmt.Accesses)
      for (const PwAff &Subscript : A.Subscripts)
        Written |= A.IsWrite ? dimensionsOf(Subscript) : 0;
    for (const Access &A : Stmt.Accesses) {
      SmallVector<unsigned, 3> Own;
      for (const PwAff &Subscript : A.Subscripts)
        if (DimensionSet Used = dimensionsOf(Subscript); popcount(Used) == 2)
          Own.push_back(
              Stmt.Loops[Log2_32(Used & ~Written ? Used & ~Written : Used)]);
      if (Own.size() > 1)
        append_range(Windows, Own);
    }
  }
  return Windows;
}

PieceProfile profilePiece(const Scop &S, const Piece &P,
                          ArrayRef<unsigned> Windows) {
  const Statement &Stmt = S.Statements[P.Statement];
  unsigned Depth = Stmt.Loops.size();
  PieceProfile Profile;
  Profile.Coupled.resize(Depth);
  SmallVector<double, 8> TileSizes(Depth, HUGE_VAL);
  DimensionSet Pinned = 0;
  std::vector<BasicSet> Parts =
      disjunctsOf(take(isl_set_compute_divs, P.Instances));
  for (const BasicSet &Part : Parts) {
    for (const Constraint &C : constraintsOf(Part)) {
      PwAff Value = take(isl_pw_aff_from_aff, keep(isl_constraint_get_aff, C));
      DimensionSet Used = dimensionsOf(Value);
      bool IsEquality = keep(isl_constraint_is_equality, C) == isl_bool_true;
      bool HasHoles = Parts.size() > 1 ||
                      (IsEquality &&
                       keep(isl_aff_involves_locals,
                            keep(isl_constraint_get_aff, C)) == isl_bool_true);
      noteTile(C, Used, Profile, TileSizes);
      if (IsEquality && !HasHoles && Used != 0)
        Pinned |= only(Log2_32(Used));
      for (unsigned D = 0; D < Depth; ++D)
        if (Used & only(D))
          Profile.Coupled[D] |= HasHoles ? Used : Used & ~only(D);
    }
  }

  // Sizes are guessed so that the nest is large enough to be worth optimizing.
  constexpr double WindowTrips = 5, FewTrips = 5;
  auto IsWindow = [&](unsigned Loop) {
    return is_contained(Windows, Loop) &&
           S.Loops[Loop].MaxTripCount > LargestKnown;
  };
  // A loop of a few iterations leaves the others as long as they would be.
  auto IsShort = [&](unsigned Loop) {
    return IsWindow(Loop) || S.Loops[Loop].MaxTripCount <= FewTrips;
  };
  size_t Deepest = 1;
  for (const Statement &Other : S.Statements)
    if (commonDepth(Stmt, Other) > 0)
      Deepest = std::max(Deepest,
                         Other.Loops.size() - count_if(Other.Loops, IsShort));
  double Guess = Deepest == 1 ? 1e6
                 : Deepest == 2
                     ? 2000
                     : std::pow(1e9, 1.0 / static_cast<double>(Deepest));
  bool IsPart = P.Instances.get() != Stmt.Domain.get() || Parts.size() > 1;
  for (unsigned D = 0; D < Depth; ++D) {
    double Most = std::min(
        static_cast<double>(S.Loops[Stmt.Loops[D]].MaxTripCount), TileSizes[D]);
    if (Pinned & only(D))
      Most = 1;
    else if (std::optional<int64_t> Spread =
                 IsPart ? spreadOf(P.Instances, D) : std::nullopt)
      Most = std::min(Most, static_cast<double>(*Spread));
    if (Most <= LargestKnown)
      Profile.Bounded |= only(D);
    else if (double Expected = S.Loops[Stmt.Loops[D]].ExpectedTrips.guess())
      Most = Expected;
    else
      Most = IsWindow(Stmt.Loops[D]) ? WindowTrips : Guess;
    Profile.Trips.push_back(std::max(Most, 1.0));
  }
  return Profile;
}

} // namespace polly
