#include "polly/normalize/Privatize.h"

#include "polly/analysis/Planes.h"
#include "polly/normalize/PrivateArray.h"
#include "llvm/ADT/STLExtras.h"
#include <map>
#include <set>

using namespace llvm;
using namespace polly::isl;

namespace polly {
namespace {

class ScratchUse : PrivateArray {
public:
  ScratchUse(Scop &S, unsigned Loop, unsigned Array)
      : PrivateArray(S, Loop, Array) {}

  bool isRead() const {
    return any_of(Uses, [&](Use U) { return !accessOf(U).IsWrite; });
  }

  /// Whether all iterations use the same elements, and in the same way.
  bool isUniform() const {
    const polly::Array &A = S.Arrays[Array];
    bool HasShape = A.K == Array::Kind::Memory ||
                    (A.K == Array::Kind::Temporary && A.Loops.empty());
    return HasShape && hasPlainElements() && all_of(Uses, [&](Use U) {
             const Access &Own = accessOf(U);
             return !(Own.IsWrite && Own.IsUncertain) &&
                    none_of(Own.Subscripts, [&](const PwAff &F) {
                      return keep(isl_pw_aff_involves_dims, F, isl_dim_in,
                                  Loops.size() - 1, 1) != isl_bool_false;
                    });
           });
  }

  /// Whether each read follows a write of its element in the same iteration.
  bool isWrittenFirst() const {
    std::vector<Part> Writes = partsOf(std::mem_fn(&Access::IsWrite));
    return all_of(
        partsOf(std::not_fn(&Access::IsWrite)),
        [&](const Part &Read) { return isWrittenBefore(Read, Writes); });
  }

  void privatize() {
    Set Last = isSeenOutside() ? lastWrites() : Set();
    redirectUses();
    if (Last)
      S.Statements.insert(
          S.Statements.begin() + End,
          copyStatement(Last,
                        dimensionsOn(Last, Loops.size(), dimensionCount(Last)),
                        /*IsOut=*/true));
  }

private:
  bool isWrittenBefore(const Part &Read, ArrayRef<Part> Writes) const {
    Map Exposed = Read.Elements;
    for (const Part &Write : Writes) {
      if (areInOtherPlanes(Read.Elements, Write.Elements))
        continue;
      const Statement &Reader = S.Statements[Read.At.first],
                      &Writer = S.Statements[Write.At.first];
      Map Pairs = take(isl_map_from_domain_and_range, universeOf(Reader.Domain),
                       universeOf(Writer.Domain));
      auto Cover = [&](const Map &Earlier) {
        Exposed = take(isl_map_subtract, Exposed,
                       take(isl_map_apply_range, Earlier, Write.Elements));
      };
      unsigned Shared = commonDepth(Reader, Writer);
      if (Write.At < Read.At)
        Cover(withinIteration(Pairs, Shared));
      for (unsigned Level = Loops.size(); Level < Shared; ++Level)
        Cover(take(isl_map_order_gt, withinIteration(Pairs, Level), isl_dim_in,
                   Level, isl_dim_out, Level));
      if (provenEmpty(Exposed))
        return true;
    }
    return provenEmpty(Exposed);
  }

  bool isSeenOutside() const {
    return S.Arrays[Array].K == Array::Kind::Memory ||
           any_of(S.Statements, [&](const Statement &Stmt) {
             return dimensionOf(Stmt, Loops.back()) == NoIndex &&
                    any_of(Stmt.Accesses,
                           [&](const Access &A) { return A.Array == Array; });
           });
  }

  /// Each element, in the last iteration of the loop that writes it.
  Set lastWrites() const {
    Set Written = footprintOf(partsOf(std::mem_fn(&Access::IsWrite)));
    Map Later = take(isl_map_from_domain_and_range, Written, Written);
    for (unsigned D = 0; D < dimensionCount(Written); ++D)
      Later = take(D + 1 == Loops.size() ? isl_map_order_lt : isl_map_equate,
                   Later, isl_dim_in, D, isl_dim_out, D);
    return coalesce(Written - take(isl_map_domain, Later));
  }
};

} // namespace

std::optional<Scop> privatizeScratchArrays(const Scop &S,
                                           ArrayRef<Dependence> Dependences) {
  std::map<unsigned, std::set<unsigned>> Carried;
  for (const Dependence &D : Dependences)
    if (D.Level < D.Signs.size())
      Carried[S.Statements[D.Source].Loops[D.Level]].insert(D.Array);

  Scop Private = S;
  // Inner loops come last, and a copy for each of theirs serves the outer too.
  for (const auto &[Loop, Arrays] : reverse(Carried)) {
    std::vector<ScratchUse> Uses;
    for (unsigned Array : Arrays)
      Uses.emplace_back(Private, Loop, Array);
    if (any_of(Uses, std::mem_fn(&ScratchUse::isRead)) &&
        all_of(Uses, std::mem_fn(&ScratchUse::isUniform)) &&
        all_of(Uses, std::mem_fn(&ScratchUse::isWrittenFirst)))
      // Each adds a statement, and so moves the uses of the others.
      for (unsigned Array : Arrays)
        ScratchUse(Private, Loop, Array).privatize();
  }
  if (Private.Arrays.size() == S.Arrays.size())
    return std::nullopt;
  return Private;
}

} // namespace polly
