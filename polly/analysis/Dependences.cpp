#include "polly/analysis/Dependences.h"

#include "polly/analysis/Planes.h"
#include "polly/analysis/Reductions.h"
#include "polly/model/AccessTable.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {
namespace {

/// All accesses of a piece to one element, or to a box of them.
struct Touch {
  unsigned Access = 0, Array = 0;
  bool Reads = false, Writes = false;
  Map Elements;
  /// The places of its operations.
  SmallVector<unsigned, 2> Loads = {}, Stores = {};
};

/// Whether each operation of \p A precedes those of \p B that it conflicts
/// with.
bool precedes(const Touch &A, const Touch &B) {
  auto AllBefore = [](ArrayRef<unsigned> First, ArrayRef<unsigned> Second) {
    return First.empty() || Second.empty() ||
           *max_element(First) < *min_element(Second);
  };
  return AllBefore(A.Stores, B.Stores) && AllBefore(A.Stores, B.Loads) &&
         AllBefore(A.Loads, B.Stores);
}

std::vector<Touch> touchesOf(const Scop &S, const Piece &P,
                             const std::vector<bool> &IsWritten) {
  const Statement &Stmt = S.Statements[P.Statement];
  Set Instances = restrictParameters(P.Instances, S.Context);
  AccessTable Elements(Stmt);
  std::vector<Touch> Touches;
  std::vector<size_t> TouchOf(Stmt.Accesses.size());
  for (auto [Array, Matters] : enumerate(IsWritten)) {
    for (const AccessBox &Box :
         Matters ? Elements.summarize(Array) : std::vector<AccessBox>()) {
      Touch Next{Box.Members.front(), static_cast<unsigned>(Array), false,
                 false, Elements.relation(S, Box, Instances)};
      for (unsigned Member : Box.Members) {
        TouchOf[Member] = Touches.size();
        bool IsWrite = Stmt.Accesses[Member].IsWrite;
        (IsWrite ? Next.Writes : Next.Reads) = true;
        Next.Access = IsWrite ? Member : Next.Access;
      }
      Touches.push_back(std::move(Next));
    }
  }
  for (const auto &[Place, Op] : enumerate(Stmt.Operations)) {
    if (!Op.isAccess() || !IsWritten[Stmt.Accesses[Op.Source].Array])
      continue;
    Touch &Own = Touches[TouchOf[Op.Source]];
    (Op.K == Operation::Kind::Store ? Own.Stores : Own.Loads).push_back(Place);
  }
  return Touches;
}

/// A superset of the differences of the first \p Depth counters.
Set distancesOf(Map Pairs, unsigned Depth) {
  // Divisions that the projections add only cost time. Parities must stay.
  bool HasHoles = keep(isl_set_involves_locals, take(isl_map_wrap, Pairs)) !=
                  isl_bool_false;
  for (isl_dim_type Side : {isl_dim_in, isl_dim_out})
    Pairs = take(isl_map_project_out, Pairs, Side, Depth,
                 keep(isl_map_dim, Pairs, Side) - Depth);
  Set Distances =
      take(isl_set_project_out_all_params, take(isl_map_deltas, Pairs));
  return HasHoles ? Distances : take(isl_set_remove_divs, Distances);
}

Set withSign(const Set &Distances, unsigned Depth, Sign S) {
  if (S == Zero)
    return take(isl_set_fix_si, Distances, isl_dim_set, Depth, 0);
  return S == Positive
             ? take(isl_set_lower_bound_si, Distances, isl_dim_set, Depth, 1)
             : take(isl_set_upper_bound_si, Distances, isl_dim_set, Depth, -1);
}

uint8_t signsOf(const Set &Distances, unsigned Depth) {
  if (std::optional<int64_t> Fixed = toInteger(
          keep(isl_set_plain_get_val_if_fixed, Distances, isl_dim_set, Depth)))
    return *Fixed == 0 ? Zero : *Fixed > 0 ? Positive : Negative;
  uint8_t Signs = 0;
  for (Sign S : {Negative, Positive, Zero})
    if (Signs == (Negative | Positive) ||
        !provenEmpty(withSign(Distances, Depth, S)))
      Signs |= S;
  return Signs;
}

uint8_t mirrored(uint8_t Signs) {
  return (Signs & Zero) | (Signs & Positive ? Negative : 0) |
         (Signs & Negative ? Positive : 0);
}

struct End {
  unsigned Piece;
  const Touch &Access;
};

void addDependences(const Scop &S, ArrayRef<Piece> Pieces, End First,
                    End Second, std::vector<Dependence> &Found) {
  if (areInOtherPlanes(First.Access.Elements, Second.Access.Elements))
    return;
  Map Conflicts = take(isl_map_apply_range, First.Access.Elements,
                       take(isl_map_reverse, Second.Access.Elements));
  if (provenEmpty(Conflicts))
    return;
  unsigned A = Pieces[First.Piece].Statement,
           B = Pieces[Second.Piece].Statement;
  unsigned Depth = commonDepth(S.Statements[A], S.Statements[B]);
  bool IsReduction =
      A == B && reorderableArray(S.Statements[A]) == First.Access.Array;
  auto Add = [&](bool Forwards, unsigned Level, const Set &Distances) {
    const End &From = Forwards ? First : Second,
              &To = Forwards ? Second : First;
    Dependence &D = Found.emplace_back();
    D.Source = From.Piece;
    D.Target = To.Piece;
    D.SourceAccess = From.Access.Access;
    D.TargetAccess = To.Access.Access;
    D.Array = From.Access.Array;
    D.IsFlow = From.Access.Writes && To.Access.Reads;
    D.SourceReadsOnly = !From.Access.Writes;
    D.IsReduction = IsReduction;
    D.IsForward = A == B ? precedes(From.Access, To.Access) &&
                               !S.Statements[A].writesInOwnLoop(D.Array)
                         : (A < B) == Forwards;
    D.HasFixedDistance = D.IsForward && Level < Depth &&
                         toInteger(keep(isl_set_plain_get_val_if_fixed,
                                        Distances, isl_dim_set, Level));
    D.Level = Level;
    D.Conflicts = Forwards ? Conflicts : take(isl_map_reverse, Conflicts);
    for (unsigned L = 0; L < Depth; ++L) {
      uint8_t Signs = L < Level ? Zero : Positive;
      if (L > Level)
        Signs =
            Forwards ? signsOf(Distances, L) : mirrored(signsOf(Distances, L));
      D.Signs.push_back(Signs);
    }
  };

  Set Distances = distancesOf(Conflicts, Depth);
  for (unsigned Level = 0; Level < Depth; ++Level) {
    uint8_t Signs = signsOf(Distances, Level);
    if (Signs & Positive)
      Add(true, Level, withSign(Distances, Level, Positive));
    if ((Signs & Negative) && &First.Access != &Second.Access)
      Add(false, Level, withSign(Distances, Level, Negative));
    if (!(Signs & Zero))
      return;
    Distances = withSign(Distances, Level, Zero);
  }
  if (A != B && !provenEmpty(withinIteration(Conflicts, Depth)))
    Add(A < B, Depth, Distances);
}

} // namespace

std::vector<Piece> wholeStatements(const Scop &S) {
  std::vector<Piece> Pieces;
  for (const auto &[Number, Stmt] : enumerate(S.Statements))
    Pieces.push_back({static_cast<unsigned>(Number), Stmt.Domain});
  return Pieces;
}

Map withinIteration(Map Pairs, unsigned Depth) {
  for (unsigned L = 0; L < Depth; ++L)
    Pairs =
        take(isl_map_equate, std::move(Pairs), isl_dim_in, L, isl_dim_out, L);
  return Pairs;
}

Map Dependence::pairs() const {
  Map Pairs = withinIteration(Conflicts, Level);
  return Level == Signs.size() ? Pairs
                               : take(isl_map_order_lt, Pairs, isl_dim_in,
                                      Level, isl_dim_out, Level);
}

std::vector<Dependence> computeDependences(const Scop &S,
                                           ArrayRef<Piece> Pieces) {
  std::vector<bool> IsWritten(S.Arrays.size());
  for (const Piece &P : Pieces)
    for (const Access &A : S.Statements[P.Statement].Accesses)
      if (A.IsWrite)
        IsWritten[A.Array] = true;
  std::vector<std::vector<Touch>> Touches;
  for (const Piece &P : Pieces)
    Touches.push_back(touchesOf(S, P, IsWritten));

  std::vector<Dependence> Found;
  for (unsigned I = 0; I < Pieces.size(); ++I)
    for (unsigned J = I; J < Pieces.size() && !failed(S.Ctx); ++J)
      for (const Touch &A : Touches[I])
        for (const Touch &B : Touches[J])
          if (A.Array == B.Array && (A.Writes || B.Writes) &&
              (I != J || &A <= &B))
            addDependences(S, Pieces, {I, A}, {J, B}, Found);
  return Found;
}

} // namespace polly
