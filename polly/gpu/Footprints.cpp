#include "polly/gpu/Footprints.h"

#include "polly/model/Schedule.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::isl;

namespace polly::gpu {
namespace {

struct Use {
  unsigned Statement;
  const Access *Own;
  /// Whether each instance of Elements does make the access.
  bool IsCertain;
  Map Elements;
};

Use useOf(const Scop &S, unsigned Number, const Operation &Op) {
  const Statement &Stmt = S.Statements[Number];
  Access A = Stmt.Accesses[Op.Source];
  bool IsCertain = !A.IsWrite && A.Where && !A.IsUncertain;
  if (Op.Predicate == NoIndex ||
      Stmt.Operations[Op.Predicate].K == Operation::Kind::Test) {
    A.Where = Op.Predicate == NoIndex ? Set()
                                      : Stmt.Operations[Op.Predicate].Condition;
    IsCertain = true;
  }
  return {Number, &Stmt.Accesses[Op.Source], IsCertain,
          accessRelation(S, A, restrictParameters(Stmt.Domain, S.Context))};
}

/// Whether the region writes each element before \p Load reads it.
bool readsOnlyNewValues(const Use &Load, ArrayRef<Use> Uses,
                        ArrayRef<Map> Times) {
  Map Stale = Load.Elements;
  for (const Use &Store : Uses)
    if (Store.Own->IsWrite && Store.IsCertain && !provenEmpty(Stale))
      Stale = take(isl_map_subtract, Stale,
                   take(isl_map_apply_range,
                        take(isl_map_lex_gt_map, Times[Load.Statement],
                             Times[Store.Statement]),
                        Store.Elements));
  return provenEmpty(Stale);
}

Result<Footprint> footprintOf(const Array &Whole, ArrayRef<Use> Uses,
                              ArrayRef<Map> Times) {
  auto Refusal = [&](const char *Problem) {
    return Reason{ReasonKind::UnboundedAccess,
                  "'" + Whole.Name + "' " + Problem};
  };
  auto ElementsOf = [](const Use &U) {
    return coalesce(take(isl_map_range, U.Elements));
  };
  auto Add = [](Set &All, const Set &More) { All = coalesce(All | More); };
  Set None = emptyOf(ElementsOf(Uses.front()));
  Footprint Own{None, None, None, None};
  for (const Use &U : Uses) {
    if (U.Own->IsIndirect)
      return Refusal("has a subscript that is not affine");
    if (U.Own->IsWrite && !U.IsCertain && U.Own->Width > 1)
      return Refusal("is written under a condition, with several widths");
    Set Elements = ElementsOf(U);
    Add(Own.Touched, take(isl_set_remove_divs, Elements));
    if (U.Own->IsWrite)
      Add(U.IsCertain ? Own.Written : Own.MaybeWritten, Elements);
  }
  if (provenSubset(Own.MaybeWritten, Own.Written))
    Own.MaybeWritten = None;
  // Certain loads go first, since they show which elements exist.
  for (bool IsCertain : {true, false}) {
    for (const Use &U : Uses) {
      if (U.Own->IsWrite || U.IsCertain != IsCertain)
        continue;
      Set Elements = ElementsOf(U);
      if (provenSubset(Elements, Own.Read) ||
          (provenSubset(Elements, Own.Written) &&
           readsOnlyNewValues(U, Uses, Times)))
        continue;
      if (!IsCertain && !provenSubset(Elements, Own.Read | Own.Written))
        return Refusal("is read under a condition on data, so not all of it "
                       "may be there to copy");
      Add(Own.Read, Elements);
    }
  }
  return Own;
}

} // namespace

Result<Footprints> findFootprints(const Scop &S) {
  std::map<unsigned, std::vector<Use>> Uses;
  for (const auto &[Number, Stmt] : enumerate(S.Statements))
    for (const Operation &Op : Stmt.Operations)
      if (Op.isAccess() &&
          S.Arrays[Stmt.Accesses[Op.Source].Array].K != Array::Kind::Temporary)
        Uses[Stmt.Accesses[Op.Source].Array].push_back(useOf(S, Number, Op));
  std::vector<Map> Times = sourceTimes(S);
  Footprints All;
  for (const auto &[Number, Own] : Uses) {
    const Array &Whole = S.Arrays[Number];
    Result<Footprint> Found = footprintOf(Whole, Own, Times);
    if (failed(S.Ctx))
      return whyFailed(S.Ctx, "the transfers", "-polly-codegen-computeout");
    if (!Found)
      return Found.reason();
    Found->Unit = Whole.Strides.empty() ? S.Types[Whole.Type].Bytes
                                        : Whole.Strides.back().value();
    All[Number] = std::move(*Found);
  }
  return All;
}

} // namespace polly::gpu
