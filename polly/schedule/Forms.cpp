#include "polly/schedule/Forms.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

DimensionSet freeDimensions(const Statement &Stmt, ArrayRef<Level> Path) {
  DimensionSet Free = only(Stmt.Loops.size()) - 1;
  for (const Level &L : Path)
    if (!L.TileSize)
      Free &= ~only(L.Dimension);
  return Free;
}

bool LoopForms::haveSameRange(unsigned A, unsigned B, unsigned Dimension) {
  const Set &First = Task.Pieces[A].Instances,
            &Second = Task.Pieces[B].Instances;
  auto [Entry, IsNew] = SameRanges.try_emplace({A, B, Dimension}, true);
  if (IsNew && First.get() != Second.get()) {
    unsigned Depth =
        commonDepth(Task.Profiles[A].statement(), Task.Profiles[B].statement());
    auto Bounds = [&](const Set &Instances) {
      Set Own = take(isl_set_drop_constraints_not_involving_dims, Instances,
                     isl_dim_set, Dimension, 1);
      return take(isl_set_project_out, Own, isl_dim_set, Depth,
                  dimensionCount(Own) - Depth);
    };
    Entry->second =
        keep(isl_set_is_equal, Bounds(First), Bounds(Second)) == isl_bool_true;
  }
  return Entry->second;
}

/// Whether all iterations of the loop take the same path through its body.
/// What only one of them runs, such as the copy of its scratch, may stand
/// aside. If \p MayBeRagged, the bounds of inner loops may differ.
bool LoopForms::hasUniformBody(Group G, ArrayRef<Level> Path,
                               unsigned Dimension, bool MayBeRagged) {
  SmallVector<unsigned, 8> Members = membersOf(G);
  erase_if(Members, [&](unsigned I) {
    return !AsWritten && Task.Profiles[I].Trips[Dimension] == 1;
  });
  return !Members.empty() && all_of(Members, [&](unsigned I) {
    const PieceProfile &Profile = Task.Profiles[I];
    return !(Profile.Coupled[Dimension] &
             (MayBeRagged ? only(Dimension)
                          : freeDimensions(Profile.statement(), Path))) &&
           haveSameRange(Members.front(), I, Dimension);
  });
}

bool LoopForms::spansCut(Group G, unsigned Dimension) {
  SmallVector<unsigned, 8> Members = membersOf(G);
  return any_of(zip(Members, drop_begin(Members)), [&](auto Pair) {
    auto [A, B] = Pair;
    return Task.Pieces[A].Statement == Task.Pieces[B].Statement &&
           !haveSameRange(A, B, Dimension);
  });
}

bool LoopForms::isInRaggedLanes(Group G, ArrayRef<Level> Path) const {
  auto Lanes = find_if(Path, [](const Level &L) { return L.Lanes > 1; });
  return Lanes != Path.end() && any_of(membersOf(G), [&](unsigned I) {
           const PieceProfile &Profile = Task.Profiles[I];
           return Profile.Coupled[Lanes->Dimension] &
                  freeDimensions(Profile.statement(),
                                 Path.take_front(Lanes - Path.begin() + 1));
         });
}

/// The most iterations that the loops inside \p Dimension have together.
double LoopForms::innerTrips(Group G, ArrayRef<Level> Path,
                             unsigned Dimension) const {
  double Most = 1;
  for (unsigned I : membersOf(G)) {
    DimensionSet Inner =
        freeDimensions(Task.Profiles[I].statement(), Path) & ~only(Dimension);
    double Trips = 1;
    for (auto [D, Count] : enumerate(Task.Profiles[I].Trips))
      Trips *= Inner & only(D) ? Count : 1;
    Most = std::max(Most, Trips);
  }
  return Most;
}

bool LoopForms::gainsFromVectors(const PieceProfile &Profile,
                                 unsigned Dimension) const {
  return any_of(Profile.Interior->Accesses,
                [&](const AccessProfile &A) {
                  double Stride =
                      A.Bytes == 0 ? 0 : std::fabs(A.Strides[Dimension]);
                  return Stride != 0 &&
                         Stride <=
                             A.Bytes * (AsWritten
                                            ? WidestInterleave
                                            : std::max(A.RecordFields,
                                                       A.IsReadOnly ? 2U : 1U));
                }) ||
         any_of(Profile.statement().Operations, [](const Operation &Op) {
           return Op.info().Cost == CostClass::FloatDivide ||
                  Op.K == Operation::Kind::Repeat;
         });
}

/// Whether the arithmetic repays it to move each lane by itself.
static bool outweighsItsAccesses(const Scop &S, const BodyProfile &Body,
                                 unsigned Dimension) {
  constexpr int OperationsPerAccess = 3;
  int Balance = 0;
  for (auto [Op, Varies] : zip(Body.Source->Operations, Body.Varies)) {
    if (!(Varies & only(Dimension)))
      continue;
    // The lanes' copies of a temporary lie side by side.
    if (Op.isAccess() &&
        S.Arrays[Body.Accesses[Op.Source].Array].Loops.size() <= Dimension)
      Balance -= OperationsPerAccess;
    Balance += Op.K == Operation::Kind::Compute &&
               Op.info().Cost != CostClass::Free &&
               Op.info().Vector == VectorForm::Lanewise;
    if (Op.Math.Lanes == MathLanes::Own)
      Balance += static_cast<int>(workOf(CostClass::Call));
  }
  return Balance > OperationsPerAccess;
}

/// Whether a loop over \p D, around the only other one in \p Free, has rows
/// that can be transposed in registers. That pays only if a dependence keeps
/// the inner loop out of vectors.
static bool walksRows(const PieceProfile &Profile, unsigned D,
                      DimensionSet Free, const Active &Open) {
  DimensionSet Inner = Free & ~only(D);
  auto IsCarried = [Next = static_cast<unsigned>(countr_zero(Inner))](
                       const Dependence *Dep) {
    return Next < Dep->Signs.size() && Dep->Signs[Next] != Zero;
  };
  return has_single_bit(Inner) && any_of(Open, IsCarried) &&
         any_of(Profile.Interior->Accesses, [&](const AccessProfile &A) {
           return A.Bytes != 0 && A.Strides[D] != 0 &&
                  std::fabs(A.Strides[countr_zero(Inner)]) == A.Bytes;
         });
}

/// For an innermost sum of narrow integers that is a few vectors long, such as
/// a row of a block. LLVM unrolls such a loop, and then loses its pattern.
unsigned LoopForms::lanesOfShortSum(Group G, ArrayRef<Level> Path,
                                    unsigned D) const {
  constexpr unsigned FewestLanes = 8, MostTrips = 64;
  const PieceProfile &Profile = Task.Profiles[countr_zero(G)];
  if (AsWritten || !has_single_bit(G) || !P.Opts.Vectorize ||
      P.Opts.VectorLanes || !allowsLanes(P.S, Profile.statement(), D) ||
      !Profile.Whole->IsNarrowSum || Profile.Whole->Tails[D].empty() ||
      !(Profile.Bounded & only(D)) || Profile.Trips[D] > MostTrips ||
      Profile.Coupled[D] ||
      freeDimensions(Profile.statement(), Path) != only(D) ||
      any_of(Path, [](const Level &L) { return L.width() > 1; }) ||
      !gainsFromVectors(Profile, D))
    return 1;
  // So it does if it can widen an operand outside the next loop.
  if (Path.empty() ||
      any_of(Profile.Whole->Accesses, [&](const AccessProfile &A) {
        return A.Strides[D] != 0 && A.Strides[Path.back().Dimension] == 0;
      }))
    return 1;
  auto Trips = static_cast<unsigned>(Profile.Trips[D]);
  unsigned Lanes = std::min(P.Machine.VectorBytes / Profile.Whole->BytesInSum,
                            1U << countr_zero(Trips));
  return Lanes >= FewestLanes ? Lanes : 1;
}

/// Whether the loop may run in vectors although it carries \p Dep.
bool LoopForms::keepsOrderInLanes(const Dependence &Dep, ArrayRef<Level> Path,
                                  unsigned D) const {
  const BodyProfile &Source = *Task.Profiles[Dep.Source].Whole;
  if ((Dep.Signs[D] & Negative) ||
      any_of(Path, [](const Level &L) { return L.Copies > 1; }) ||
      freeDimensions(*Source.Source, Path) != only(D) ||
      freeDimensions(Task.Profiles[Dep.Target].statement(), Path) != only(D))
    return false;
  // A load that overlaps the store before it would stall.
  if (Dep.IsForward && !Dep.IsFlow)
    return !AsWritten || Dep.HasFixedDistance;
  return !AsWritten && Dep.Source == Dep.Target &&
         is_contained(Source.Tails[D].Arrays, Dep.Array) &&
         (!Dep.IsReduction || Source.Source->setsErrno() ||
          Source.Source->isCompound());
}

/// The copies that the options ask of the next loop, as far as the code stays
/// small: each jammed loop also doubles it, for its remainder.
unsigned LoopForms::registerTileSize(ArrayRef<Level> Path) const {
  constexpr unsigned MostJammedLoops = 3, MostCopies = 64;
  if (AsWritten || !P.Opts.RegisterTiling || !P.Opts.PostOptimize)
    return 1;
  unsigned Position = 0, Jammed = 0, Copies = 1;
  for (const Level &L : Path) {
    Position += !L.TileSize;
    Jammed += L.Copies > 1;
    Copies *= L.Copies;
  }
  unsigned Size = sizeAt(P.Opts.RegisterTileSizes, Position,
                         P.Opts.DefaultRegisterTileSize);
  return Jammed < MostJammedLoops ? std::min(Size, MostCopies / Copies) : 1;
}

SmallVector<LoopForms::Form, 6> LoopForms::of(Group G, const Active &Open,
                                              ArrayRef<Level> Path, unsigned D,
                                              bool IsOverBudget) {
  Level Plain{Task.Profiles[countr_zero(G)].statement().Loops[D], D};
  if (!AsWritten && !P.Opts.PostOptimize)
    return {{Plain}};
  if (isInRaggedLanes(G, Path))
    return {{Plain}};
  unsigned Widest = 1;
  double Trips = 1;
  bool Gains = false, IsInnermost = true, StopsLLVM = false;
  bool MayWiden = true, MayUnroll = true, IsCompound = false;
  for (unsigned I : membersOf(G)) {
    const PieceProfile &Profile = Task.Profiles[I];
    MayWiden &= allowsLanes(P.S, Profile.statement(), D);
    MayUnroll &= allowsUnrolling(P.S, Profile.statement());
    Widest = std::max(Widest, Profile.Whole->WidestBytes);
    Trips = std::max(Trips, Profile.Trips[D]);
    IsInnermost &= freeDimensions(Profile.statement(), Path) == only(D);
    Gains |= gainsFromVectors(Profile, D) ||
             (!AsWritten &&
              (outweighsItsAccesses(P.S, *Profile.Interior, D) ||
               walksRows(Profile, D, freeDimensions(Profile.statement(), Path),
                         Open)));
    IsCompound |= Profile.statement().isCompound();
    StopsLLVM |= IsCompound || P.S.Loops[Plain.Loop].StaysScalar.guess() ||
                 Profile.statement().mayAlias() ||
                 Profile.statement().setsErrno() ||
                 any_of(Profile.statement().Operations,
                        [](const Operation &Op) {
                          return Op.Code == Opcode::ComplexProduct;
                        }) ||
                 any_of(Profile.statement().Accesses,
                        [](const Access &A) { return A.IsUncertain; });
  }
  // LLVM vectorizes no outer loop and none that calls or may overlap, and
  // few in which data selects the accesses.
  Gains &= !(AsWritten && StopsLLVM);
  bool HasVector = any_of(Path, [](const Level &L) { return L.Lanes > 1; });
  bool HasJam =
      any_of(Path, [](const Level &L) { return L.Lanes == 1 && L.Copies > 1; });
  // The widest vectors speed up arithmetic, and nothing else.
  bool Computes = !AsWritten && all_of(membersOf(G), [&](unsigned I) {
    return outweighsItsAccesses(P.S, *Task.Profiles[I].Interior, D);
  });
  unsigned Bytes = Computes ? P.Machine.widestBytes() : P.Machine.VectorBytes;
  unsigned Lanes =
      std::min(Bytes / Widest, bit_floor(static_cast<unsigned>(Trips)));
  if (!AsWritten && (!P.Opts.Vectorize || P.Opts.VectorLanes))
    Lanes = P.Opts.Vectorize ? P.Opts.VectorLanes : 1;
  // The lanes of two pieces of one statement would not take turns.
  bool HasPieces = any_of(membersOf(G & G >> 1), [&](unsigned I) {
    return Task.Pieces[I].Statement == Task.Pieces[I + 1].Statement;
  });
  bool TakesVectors =
      MayWiden && Gains && !HasVector && Lanes > 1 &&
      all_of(Open,
             [&](const Dependence *Dep) {
               return Dep->Signs[D] == Zero ||
                      (!HasPieces && keepsOrderInLanes(*Dep, Path, D));
             }) &&
      hasUniformBody(G, Path, D,
                     /*MayBeRagged=*/!AsWritten && !HasJam && !IsCompound);

  SmallVector<Form, 6> Forms;
  unsigned Room = MayUnroll ? P.MostCopies : 1;
  for (const Level &L : Path)
    Room = std::max(Room / L.Copies, 1U);
  auto Add = [&](unsigned Lanes, unsigned Copies, bool IsAsked = false) {
    auto Fits = [&] {
      return Copies <= Room || (MayUnroll && (AsWritten || IsAsked));
    };
    if (!Fits() && Lanes > 1 && IsInnermost)
      Copies = 1;
    // A guess at a short loop may well be too long.
    bool IsKnown = Task.Profiles[countr_zero(G)].Bounded & only(D);
    if (Lanes * Copies * (IsKnown || IsAsked ? 1 : 2) <= Trips && Fits())
      Forms.push_back({{Plain.Loop, D, 0, Lanes, Copies}, IsAsked});
  };
  if (unsigned Size = registerTileSize(Path);
      Size > 1 && hasUniformBody(G, Path, D))
    Add(TakesVectors && IsInnermost ? Lanes : 1, Size, /*IsAsked=*/true);
  if (unsigned Own = lanesOfShortSum(G, Path, D); Own > 1)
    Add(Own, 1);
  if (TakesVectors) {
    // LLVM vectorizes a loop once it has unrolled the short ones inside.
    constexpr double MostUnrolled = 32, ManyLanes = 32;
    // Each part of a loop that is cut would need another loop for its rest.
    bool IsLong =
        Trips >= 8 * Lanes && !(Task.Profiles[countr_zero(G)].Cut & only(D));
    if (!AsWritten || innerTrips(G, Path, D) <= MostUnrolled)
      Add(Lanes, IsLong && IsInnermost != HasJam && !IsCompound ? 2 : 1);
    // What two vectors of many lanes leave to scalar code may outweigh them.
    if (!AsWritten && IsInnermost && !HasJam && !IsCompound &&
        Lanes >= ManyLanes && IsLong)
      Add(Lanes, 1);
    // Only the copies of an innermost loop share the loops of a statement.
    if (IsInnermost && IsCompound)
      Add(Lanes, 2);
    if (!AsWritten && !IsInnermost && !HasJam && !IsCompound) {
      Add(Lanes, 2);
      Add(Lanes, 4);
      // No other loop of a sliding sum can be jammed to hide the latency.
      const PieceProfile &First = Task.Profiles[countr_zero(G)];
      if (has_single_bit(G) && First.Coupled[D] &&
          all_of(First.Whole->Accesses, [&](const AccessProfile &A) {
            return std::fabs(A.Strides[D]) <= P.Machine.CacheLineBytes;
          }))
        Add(Lanes, 8);
    }
  }
  if (!(IsInnermost && !Forms.empty() && !AsWritten && IsOverBudget))
    Forms.push_back({Plain});
  if (!AsWritten && !HasJam && !HasVector && IsInnermost && IsCompound &&
      hasUniformBody(G, Path, D))
    Add(1, 4);
  if (!AsWritten && !HasJam && !IsInnermost && !IsCompound && !IsOverBudget &&
      hasUniformBody(G, Path, D)) {
    // More copies of a long body only add to the time of the compile.
    constexpr size_t LongBody = 64;
    size_t Operations = 0;
    for (unsigned I : membersOf(G))
      Operations += Task.Profiles[I].statement().Operations.size();
    Add(1, Operations < LongBody ? 4 : 2);
    if (!HasVector && Operations < LongBody)
      Add(1, 8);
  }
  return Forms;
}

} // namespace polly
