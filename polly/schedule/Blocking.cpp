#include "polly/schedule/Blocking.h"

#include "polly/analysis/Reductions.h"
#include "polly/machine/Calibration.h"
#include "polly/schedule/Contractions.h"
#include "polly/schedule/Search.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>

using namespace llvm;
using namespace polly::isl;

namespace polly {
namespace {

constexpr unsigned MaxPieces = 10, ShortStrip = 8;

class Blocker {
public:
  Blocker(Planning &P, const Problem &Task)
      : P(P), Task(Task), Clock(Task.Pieces.size(), NoIndex),
        IsUpdate(Task.Pieces.size()) {
    for (const PieceProfile &Profile : Task.Profiles)
      Deepest = std::max<unsigned>(Deepest, Profile.Trips.size());
  }

  std::optional<Proposal> run() {
    if (!findUpdates() || !assignClocks(0))
      return std::nullopt;
    ScheduleNode Strips;
    Strips.K = ScheduleNode::Kind::Loop;
    Strips.Variable = P.NextVariable++;
    Strips.Step = Length;
    for (const auto &[I, Part] : enumerate(Task.Pieces)) {
      Strips.Position[Part.Statement] = dimensionOn(Part.Instances, Clock[I]);
      if (IsUpdate[I])
        Strips.Name =
            P.S.Loops[Task.Profiles[I].statement().Loops[Clock[I]]].Name;
    }

    Problem Inner;
    Inner.IsShared = Task.IsShared;
    Inner.Depth = Task.Depth;
    Inner.StripDepth = Task.StripDepth + 1;
    uint64_t Far = 0;
    for (const auto &[I, Part] : enumerate(Task.Pieces)) {
      Set Rest = Part.Instances & currentIteration(Strips, Part.Statement);
      for (const Set &IsFar : farConditions(I, Strips.Variable)) {
        add(Inner, Part.Statement, Rest - IsFar);
        Rest = Rest & IsFar;
      }
      bool HasRest = add(Inner, Part.Statement, Rest);
      if (Inner.Pieces.size() > MostPieces)
        return std::nullopt;
      if (HasRest && IsUpdate[I])
        Far |= uint64_t(1) << (Inner.Pieces.size() - 1);
    }
    Inner.Dependences = computeDependences(P.S, Inner.Pieces);
    if (!areSeparable(Inner, Far))
      return std::nullopt;
    Proposal Body = search(P, Inner);
    Strips.Children.push_back(std::move(Body.Root));
    double Count = Trips / static_cast<double>(Length);
    return Proposal{std::move(Strips), Body.Cycles * Count};
  }

private:
  /// The side of the reduction counter on which \p Dimension always lies: 1
  /// above, -1 below, or 0.
  int sideOf(unsigned I, unsigned Dimension) const {
    if (Dimension == Clock[I] || Dimension < Task.Depth)
      return 0;
    Set Instances = restrictParameters(Task.Pieces[I].Instances, P.S.Context);
    PwAff Own = dimensionOn(Instances, Dimension),
          Reduction = dimensionOn(Instances, Clock[I]);
    if (provenSubset(Instances, atLeast(Own, Reduction)))
      return 1;
    return provenSubset(Instances, atLeast(Reduction, Own)) ? -1 : 0;
  }

  /// For the bound that a band has beside the diagonal: that it holds for the
  /// whole strip.
  void addBandConditions(unsigned I, unsigned Variable,
                         std::vector<Set> &Conditions) const {
    const Set &Instances = Task.Pieces[I].Instances;
    if (!isPolyhedron(Instances))
      return;
    PwAff Reduction = dimensionOn(Instances, Clock[I]),
          First = variableOn(Instances, Variable);
    for (const Constraint &C : constraintsOf(disjunctsOf(Instances).front())) {
      PwAff Slack = take(isl_pw_aff_from_aff, keep(isl_constraint_get_aff, C));
      int64_t Slope = toInteger(keep(isl_constraint_get_coefficient_val, C,
                                     isl_dim_set, Clock[I]))
                          .value_or(0);
      unsigned Other = Log2_32(dimensionsOf(Slack) & ~only(Clock[I]));
      if (popcount(dimensionsOf(Slack)) == 2 && std::abs(Slope) == 1 &&
          sideOf(I, Other) == Slope)
        Conditions.push_back(
            take(isl_pw_aff_nonneg_set,
                 Slack + (First + (Slope > 0 ? 0 : Length - 1) - Reduction) *
                             Slope));
    }
  }

  std::vector<Set> farConditions(unsigned I, unsigned Variable) const {
    std::vector<Set> Conditions;
    const Set &Instances = Task.Pieces[I].Instances;
    for (unsigned D = 0; D < Task.Profiles[I].Trips.size(); ++D) {
      PwAff Own = dimensionOn(Instances, D),
            First = variableOn(Instances, Variable);
      if (int Side = sideOf(I, D))
        Conditions.push_back(Side > 0 ? atLeast(Own, First + Length)
                                      : atLeast(First + -1, Own));
    }
    if (!Conditions.empty() && Deepest == Task.Depth + 2)
      addBandConditions(I, Variable, Conditions);
    return Conditions;
  }

  /// Finds the deepest statements that update along one triangular loop.
  bool findUpdates() {
    bool IsProduct = Deepest >= Task.Depth + 3;
    if (Task.Pieces.size() > MaxPieces || Deepest < Task.Depth + 2 ||
        Task.StripDepth > (IsProduct ? 1 : 0))
      return false;
    // A sum that may be reordered needs no long strip to hide its latency.
    bool IsReorderable =
        any_of(Task.Profiles, [&](const PieceProfile &Profile) {
          return Profile.Trips.size() == Deepest &&
                 reorderableArray(Profile.statement()) != NoIndex;
        });
    Length = P.tileSize(Task.StripDepth,
                        !IsProduct ? (IsReorderable ? ShortStrip : VectorStrip)
                        : Task.StripDepth == 0 ? ProductStrip
                                               : InnerProductStrip);
    for (const auto &[I, Profile] : enumerate(Task.Profiles)) {
      DimensionSet Reduction =
          reductionDimensions(*Profile.Whole) & ~(only(Task.Depth) - 1);
      if (Profile.Trips.size() != Deepest || !has_single_bit(Reduction))
        continue;
      unsigned D = countr_zero(Reduction);
      if (Profile.Coupled[D] == 0 ||
          (Profile.Trips[D] < 3.0 * static_cast<double>(Length) &&
           !P.Opts.ProcessUnprofitable))
        continue;
      Clock[I] = D;
      IsUpdate[I] = !farConditions(I, P.NextVariable).empty();
      Trips = std::max(Trips, Profile.Trips[D]);
      Cut = Profile.statement().Loops[D];
    }
    return Length > 1 && is_contained(IsUpdate, true);
  }

  /// Gives each piece from \p Next on a counter that no dependence runs
  /// against.
  bool assignClocks(unsigned Next) {
    if (Next == Task.Pieces.size())
      return true;
    unsigned Depth = Task.Profiles[Next].Trips.size();
    for (unsigned D = Depth; D-- > Task.Depth && !failed(P.S.Ctx);) {
      if (IsUpdate[Next] && D != Clock[Next])
        continue;
      Clock[Next] = D;
      bool Fits = all_of(Task.Dependences, [&](const Dependence &Dep) {
        if (std::max(Dep.Source, Dep.Target) != Next)
          return true;
        unsigned From = Clock[Dep.Source], To = Clock[Dep.Target];
        if (From == To && From < Dep.Signs.size())
          return !(Dep.Signs[From] & Negative);
        return provenEmpty(take(isl_map_order_gt, Dep.pairs(), isl_dim_in, From,
                                isl_dim_out, To));
      });
      // Pieces of one statement share its position in the loop.
      bool Agrees =
          Next == 0 ||
          Task.Pieces[Next - 1].Statement != Task.Pieces[Next].Statement ||
          Clock[Next - 1] == D;
      if (Fits && Agrees && assignClocks(Next + 1))
        return true;
    }
    return false;
  }

  bool add(Problem &Inner, unsigned Statement, Set Instances) const {
    if (provenEmpty(restrictParameters(Instances, P.S.Context)))
      return false;
    Instances = take(isl_set_remove_redundancies, coalesce(Instances));
    Inner.Pieces.push_back({Statement, Instances});
    Inner.Profiles.push_back(P.profile(Inner.Pieces.back()));
    return true;
  }

  /// Whether each far piece can run apart from all others.
  static bool areSeparable(const Problem &Inner, uint64_t Far) {
    SmallVector<const Dependence *, 16> Open;
    for (const Dependence &D : Inner.Dependences)
      if (D.Level >= Inner.Depth)
        Open.push_back(&D);
    uint64_t All = maskTrailingOnes<uint64_t>(Inner.Pieces.size());
    return Far != 0 && all_of(stronglyConnected(All, Open), [&](uint64_t Part) {
             return !(Part & Far) || has_single_bit(Part);
           });
  }

  Planning &P;
  const Problem &Task;
  unsigned Deepest = 0;
  int64_t Length = 0;
  /// The loop that is cut into strips, and its iterations.
  unsigned Cut = 0;
  double Trips = 1;
  /// For each piece, the dimension that says in which strip an instance runs.
  std::vector<unsigned> Clock;
  std::vector<bool> IsUpdate;
};

} // namespace

std::optional<Proposal> blockUpdates(Planning &P, const Problem &Task) {
  return Blocker(P, Task).run();
}

} // namespace polly
