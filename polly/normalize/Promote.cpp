#include "polly/normalize/Promote.h"

#include "polly/normalize/PrivateArray.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/bit.h"
#include <map>

using namespace llvm;
using namespace polly::isl;

namespace polly {
namespace {

class Footprint : PrivateArray {
public:
  Footprint(Scop &S, unsigned Loop, unsigned Array)
      : PrivateArray(S, Loop, Array) {}

  /// Changes the model only if it returns true.
  bool promote() {
    if (S.Arrays[Array].K != Array::Kind::Memory || !hasPlainElements() ||
        none_of(Uses, [&](Use U) { return isRepeated(U); }) || !findSlopes())
      return false;
    std::vector<std::vector<PwAff>> Original;
    Original.reserve(Uses.size());
    for (Use U : Uses)
      Original.push_back(accessOf(U).Subscripts);
    makeRelative();
    Set All = certainFootprint([](const Access &) { return true; });
    bool IsWritten = any_of(Uses, [&](Use U) { return accessOf(U).IsWrite; });
    Set Written =
        IsWritten ? certainFootprint(std::mem_fn(&Access::IsWrite)) : Set();
    if (!All || (IsWritten && !Written)) {
      for (auto [U, Subscripts] : zip(Uses, Original))
        accessOf(U).Subscripts = Subscripts;
      return false;
    }
    redirectUses();
    S.Arrays.back().IsPromoted = true;
    std::optional<Statement> Out;
    if (Written)
      Out = copyStatement(Written, absolute(Written), /*IsOut=*/true);
    Statement In = copyStatement(All, absolute(All), /*IsOut=*/false);
    if (Out)
      S.Statements.insert(S.Statements.begin() + End, std::move(*Out));
    S.Statements.insert(S.Statements.begin() + Begin, std::move(In));
    return true;
  }

private:
  /// Whether an inner loop moves it, inside one that does not.
  bool isRepeated(Use U) const {
    DimensionSet Moving = 0;
    for (const PwAff &Subscript : accessOf(U).Subscripts)
      Moving |= dimensionsOf(Subscript);
    Moving >>= Loops.size();
    return !has_single_bit(Moving + 1);
  }

  /// Whether all uses move alike with the outer loops, and not to the next
  /// element with the last of those.
  bool findSlopes() {
    for (unsigned D : seq(accessOf(Uses[0]).Subscripts.size())) {
      for (unsigned Outer : seq(Loops.size())) {
        auto SlopeOf = [&](Use U) {
          return slopeOf(accessOf(U).Subscripts[D], Outer);
        };
        std::optional<int64_t> Own = SlopeOf(Uses[0]);
        if (!Own || any_of(Uses, [&](Use U) { return SlopeOf(U) != Own; }))
          return false;
        Slopes[D].push_back(*Own);
      }
    }
    return any_of(Slopes, [&](const auto &Entry) {
      return std::abs(Entry.second.back()) > (Entry.first + 1 == Slopes.size());
    });
  }

  PwAff movement(unsigned D, const Set &Domain) const {
    PwAff Sum = constantOn(Domain, 0);
    for (auto [Outer, Slope] : enumerate(Slopes.at(D)))
      Sum = Sum + dimensionOn(Domain, Outer) * Slope;
    return Sum;
  }

  /// Counts the subscripts from where the outer loops have moved them, and
  /// drops those that are then 0 for all uses.
  void makeRelative() {
    for (unsigned D : reverse(seq(Slopes.size()))) {
      bool IsZero = true;
      for (Use U : Uses) {
        const Set &Domain = S.Statements[U.first].Domain;
        PwAff &Subscript = accessOf(U).Subscripts[D];
        Subscript = Subscript - movement(D, Domain);
        IsZero &= plainlyEqual(Subscript, constantOn(Domain, 0));
      }
      if (!IsZero)
        continue;
      Dropped |= only(D);
      for (Use U : Uses)
        accessOf(U).Subscripts.erase(accessOf(U).Subscripts.begin() + D);
    }
  }

  /// The subscripts in the array, for each point of \p Elements.
  std::vector<PwAff> absolute(const Set &Elements) const {
    std::vector<PwAff> Subscripts;
    unsigned Next = Loops.size();
    for (unsigned D : seq(Slopes.size()))
      Subscripts.push_back(Dropped & only(D)
                               ? movement(D, Elements)
                               : movement(D, Elements) +
                                     dimensionOn(Elements, Next++));
    return Subscripts;
  }

  /// Null unless it is convex, and the source touches all of it on any data.
  Set certainFootprint(function_ref<bool(const Access &)> IsWanted) const {
    Set Certain = footprintOf(partsOf(
        [&](const Access &A) { return IsWanted(A) && !A.IsUncertain; }));
    if (!Certain)
      return {};
    Set Hull =
        take(isl_set_from_basic_set,
             take(isl_set_simple_hull,
                  take(isl_set_remove_divs, footprintOf(partsOf(IsWanted)))));
    return provenSubset(Hull, Certain) ? Hull : Set();
  }

  /// By subscript and outer loop.
  std::map<unsigned, std::vector<int64_t>> Slopes;
  DimensionSet Dropped = 0;
};

} // namespace

std::optional<Scop> promoteFootprints(const Scop &S,
                                      ArrayRef<Dependence> Dependences,
                                      unsigned Loop) {
  if (!S.Hazards.empty() || any_of(Dependences, [&](const Dependence &D) {
        return D.Level < D.Signs.size() &&
               S.Statements[D.Source].Loops[D.Level] == Loop;
      }))
    return std::nullopt;
  Scop Promoted = S;
  bool HasChanged = false;
  for (unsigned Array : seq(S.Arrays.size()))
    HasChanged |= Footprint(Promoted, Loop, Array).promote();
  return HasChanged ? std::optional(std::move(Promoted)) : std::nullopt;
}

} // namespace polly
