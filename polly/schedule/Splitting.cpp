#include "polly/schedule/Splitting.h"

#include "polly/schedule/Search.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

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

/// The innermost dimension along which \p Part is less than \p Whole, or
/// NoIndex.
static unsigned dimensionOfCut(const Set &Part, const Set &Whole) {
  for (unsigned D : reverse(seq(dimensionCount(Part))))
    if (!provenSubset(take(isl_set_eliminate, Part, isl_dim_set, D, 1) & Whole,
                      Part))
      return D;
  return NoIndex;
}

/// The convex parts of \p Instances, if there are a few.
static std::vector<Set> partsAroundHoles(const Set &Instances) {
  constexpr size_t MostParts = 3;
  std::vector<Set> Parts;
  if (keep(isl_set_n_basic_set, Instances) > 1 &&
      keep(isl_set_involves_locals, Instances) == isl_bool_false)
    for (const BasicSet &Part :
         disjunctsOf(take(isl_set_make_disjoint, Instances)))
      Parts.push_back(take(isl_set_from_basic_set, Part));
  return Parts.empty() || Parts.size() > MostParts ||
                 dimensionOfCut(Parts[0], Instances) == NoIndex
             ? std::vector{Instances}
             : Parts;
}

std::optional<Proposal> splitIndexSet(Planning &P, const Problem &Task) {
  constexpr unsigned MaxPieces = 4;
  if (Task.StripDepth > 0 || Task.Pieces.size() > MaxPieces)
    return std::nullopt;
  Problem Split;
  Split.Depth = Task.Depth;
  Split.StripDepth = 1;
  Split.IsShared = Task.IsShared;
  for (const auto &[Number, Whole] : enumerate(Task.Pieces)) {
    std::vector<Set> Parts;
    PwAff Distance = distanceFromPivot(Task, Number);
    if (!Distance)
      Parts = partsAroundHoles(Whole.Instances);
    else
      for (const Set &Side : {take(isl_pw_aff_pos_set, Distance * -1),
                              take(isl_pw_aff_zero_set, Distance),
                              take(isl_pw_aff_pos_set, Distance)})
        Parts.push_back(coalesce(Whole.Instances & Side));
    erase_if(Parts, [&](const Set &Part) {
      return provenEmpty(restrictParameters(Part, P.S.Context));
    });
    for (const Set &Instances : Parts) {
      Split.Pieces.push_back({Whole.Statement, Instances});
      PieceProfile &Profile =
          Split.Profiles.emplace_back(P.profile(Split.Pieces.back()));
      // On average, a cut is in the middle of its loop.
      if (unsigned Cut = Parts.size() > 1
                             ? dimensionOfCut(Instances, Whole.Instances)
                             : NoIndex;
          Cut != NoIndex) {
        Profile.Cut = only(Cut);
        Profile.Trips[Cut] =
            std::min(Profile.Trips[Cut], Task.Profiles[Number].Trips[Cut] / 2);
      }
    }
  }
  if (Split.Pieces.size() == Task.Pieces.size())
    return std::nullopt;
  Split.Dependences = computeDependences(P.S, Split.Pieces);
  return search(P, Split);
}

} // namespace polly
