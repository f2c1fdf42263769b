#include "polly/schedule/Pivot.h"

#include "polly/schedule/Search.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// The distance of an instance from the pivot of its innermost loop, or null.
static PwAff distanceFromPivot(const Problem &Task, unsigned Number) {
  const Statement &Stmt = Task.Profiles[Number].statement();
  unsigned Inner = Stmt.Loops.size() - 1;
  PwAff Distance;
  for (const Dependence &D : Task.Dependences) {
    if (D.Source != Number || D.Target != Number || D.Level != Inner)
      continue;
    const Access *Moving = &Stmt.Accesses[D.SourceAccess],
                 *Fixed = &Stmt.Accesses[D.TargetAccess];
    if (!Moving->IsWrite)
      std::swap(Moving, Fixed);
    auto Moves = [&](const PwAff &F) {
      return (dimensionsOf(F) & only(Inner)) != 0;
    };
    auto Along = find_if(Moving->Subscripts, Moves);
    if (Along == Moving->Subscripts.end() || any_of(Fixed->Subscripts, Moves) ||
        Moving->IsIndirect || Fixed->IsIndirect)
      return {};
    PwAff Own = *Along - Fixed->Subscripts[Along - Moving->Subscripts.begin()];
    if (Distance && !plainlyEqual(Own, Distance))
      return {};
    Distance = Own;
  }
  return Distance;
}

std::optional<Proposal> splitAtPivot(Planning &P, const Problem &Task) {
  constexpr unsigned MaxPieces = 4;
  if (Task.StripDepth > 0 || Task.Pieces.size() > MaxPieces)
    return std::nullopt;
  Problem Split;
  Split.Depth = Task.Depth;
  Split.StripDepth = 1;
  for (const auto &[Number, Whole] : enumerate(Task.Pieces)) {
    std::vector<Set> Parts{Whole.Instances};
    if (PwAff Distance = distanceFromPivot(Task, Number))
      Parts = {take(isl_pw_aff_pos_set, Distance * -1),
               take(isl_pw_aff_zero_set, Distance),
               take(isl_pw_aff_pos_set, Distance)};
    for (const Set &Part : Parts) {
      Set Instances =
          Parts.size() == 1 ? Part : coalesce(Whole.Instances & Part);
      if (provenEmpty(restrictParameters(Instances, P.S.Context)))
        continue;
      Split.Pieces.push_back({Whole.Statement, Instances});
      PieceProfile &Profile =
          Split.Profiles.emplace_back(P.profile(Split.Pieces.back()));
      // On average, the pivot is in the middle of its loop.
      if (Parts.size() > 1)
        Profile.Trips.back() = std::min(Profile.Trips.back(),
                                        Task.Profiles[Number].Trips.back() / 2);
    }
  }
  if (Split.Pieces.size() == Task.Pieces.size())
    return std::nullopt;
  Split.Dependences = computeDependences(P.S, Split.Pieces);
  return search(P, Split);
}

} // namespace polly
