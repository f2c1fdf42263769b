#include "polly/lower/Instances.h"

#include "polly/model/IslExpr.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

static Address addressIn(const Array &A, ArrayRef<Expr> Subscripts) {
  Address Result;
  Result.Subscripts = Subscripts;
  for (auto [D, Subscript] : enumerate(Subscripts)) {
    if (D == 0 && A.K == Array::Kind::Rows)
      Result.TableOffset = Subscript * A.Strides[D] + A.TableOffset;
    else
      Result.Offset = Result.Offset + Subscript * A.Strides[D];
  }
  return Result;
}

/// Whether the statement only stores what an element already holds, as the copy
/// of a temporary to its home does.
static bool doesNothing(const Instance &I) {
  if (I.Operations.size() != 2 || I.Addresses.size() != 2 ||
      I.Operations[1].Operands != std::vector<unsigned>{0})
    return false;
  const Address &From = I.Addresses[0], &To = I.Addresses[1];
  return From.Array == To.Array && From.Offset == To.Offset &&
         From.TableOffset == To.TableOffset;
}

std::optional<Instance>
lowerInstance(const Scop &S, const Statement &Stmt, const Set &Pinned,
              const Set &Known, const std::map<unsigned, Layout> &Layouts) {
  Map Selects = take(isl_map_from_range, Pinned);
  if (keep(isl_map_is_single_valued, Selects) != isl_bool_true)
    return std::nullopt;
  PwMultiAff Point = take(isl_pw_multi_aff_from_map, Selects);
  auto At = [&](PwAff F) {
    F = take(isl_pw_aff_pullback_pw_multi_aff, std::move(F), Point);
    if (keep(isl_pw_aff_n_piece, F) > 1)
      F = take(isl_pw_aff_gist_params, std::move(F), Known);
    return toExpr(F);
  };
  auto AllAt = [&](ArrayRef<PwAff> Functions) {
    std::vector<Expr> Values;
    for (const PwAff &F : Functions)
      Values.push_back(
          At(take(isl_pw_aff_add_dims, F, isl_dim_in,
                  Stmt.Loops.size() - keep(isl_pw_aff_dim, F, isl_dim_in))));
    return Values;
  };

  Instance Lowered{nameOf(Stmt), {}, Stmt.Operations, {}, {}};
  for (unsigned D = 0; D < Stmt.Loops.size(); ++D)
    Lowered.Counters.push_back(toExpr(keep(isl_pw_multi_aff_get_at, Point, D)));
  for (Operation &Op : Lowered.Operations) {
    Expr Value;
    for (const Operation::Term &Term : Op.Terms)
      Value = Value + At(Term.Value) * Term.Scale;
    if (Op.K == Operation::Kind::Test)
      Value = toExpr(take(
          isl_set_gist_params,
          take(isl_set_preimage_pw_multi_aff, Op.Condition, Point), Known));
    Lowered.Values.push_back(Value);
  }
  for (const Access &A : Stmt.Accesses) {
    Address &Place = Lowered.Addresses.emplace_back();
    auto Found = Layouts.find(A.Array);
    if (Found == Layouts.end()) {
      Place = addressIn(S.Arrays[A.Array], AllAt(A.Subscripts));
      Place.Array = A.Array;
      Place.Alignment = A.Alignment;
      Place.IsIndirect = A.IsIndirect;
    } else if (const Home *H = Found->second.LivesIn) {
      Place = addressIn(S.Arrays[H->Array], AllAt(H->Subscripts));
      Place.Array = H->Array;
      Place.Alignment = H->Alignment;
    } else {
      for (const auto &[Subscript, D] :
           zip(A.Subscripts, Found->second.Dimensions))
        Place.Offset =
            Place.Offset +
            (D.UsesSubscript ? At(Subscript) - D.Origin : D.Origin) * D.Stride;
      Place.Array = A.Array;
    }
  }
  return doesNothing(Lowered) ? Instance() : Lowered;
}

} // namespace polly
