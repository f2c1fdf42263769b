#include "polly/analysis/Privatize.h"

#include "llvm/ADT/STLExtras.h"
#include <map>
#include <set>

using namespace llvm;
using namespace polly::isl;

namespace polly {
namespace {

/// The use of one array by the statements in one loop.
class ScratchUse {
public:
  ScratchUse(Scop &S, unsigned Loop, unsigned Array) : S(S), Array(Array) {
    for (const auto &[Number, Stmt] : enumerate(S.Statements)) {
      unsigned Position = dimensionOf(Stmt, Loop);
      if (Position == NoIndex)
        continue;
      Loops.assign(Stmt.Loops.begin(), Stmt.Loops.begin() + Position + 1);
      End = Number + 1;
      for (const auto &[Place, Op] : enumerate(Stmt.Operations))
        if (Op.isAccess() && Stmt.Accesses[Op.Source].Array == Array)
          Uses.emplace_back(Number, Place);
    }
  }

  bool isPrivatizable() const {
    const polly::Array &A = S.Arrays[Array];
    bool HasShape = A.K == Array::Kind::Memory ||
                    (A.K == Array::Kind::Temporary && A.Loops.empty());
    if (!HasShape || Uses.empty() || accessOf(Uses[0]).Subscripts.empty())
      return false;
    bool IsUniform = all_of(Uses, [&](Use U) {
      const Access &Own = accessOf(U);
      return operationOf(U).Type == operationOf(Uses[0]).Type &&
             Own.Width == 1 && !Own.IsIndirect &&
             !(Own.IsWrite && Own.IsUncertain) &&
             none_of(Own.Subscripts, [&](const PwAff &F) {
               return keep(isl_pw_aff_involves_dims, F, isl_dim_in,
                           Loops.size() - 1, 1) != isl_bool_false;
             });
    });
    bool IsRead = any_of(Uses, [&](Use U) { return !accessOf(U).IsWrite; });
    return IsUniform && IsRead && all_of(Uses, [&](Use U) {
             return accessOf(U).IsWrite || isWrittenBefore(U);
           });
  }

  void privatize() {
    polly::Array Private;
    Private.K = Array::Kind::Temporary;
    Private.Name = S.Arrays[Array].Name + "'";
    Private.Type = operationOf(Uses[0]).Type;
    Private.Loops = Loops;
    S.Arrays.push_back(Private);
    std::optional<Statement> CopyOut;
    if (isSeenOutside())
      CopyOut = copyOut();
    for (Use U : Uses) {
      Statement &Stmt = S.Statements[U.first];
      redirect(Stmt.Accesses[operationOf(U).Source], Stmt.Domain);
    }
    if (CopyOut)
      S.Statements.insert(S.Statements.begin() + End, std::move(*CopyOut));
  }

private:
  /// A statement and an operation of it.
  using Use = std::pair<unsigned, unsigned>;

  const Operation &operationOf(Use U) const {
    return S.Statements[U.first].Operations[U.second];
  }
  const Access &accessOf(Use U) const {
    return S.Statements[U.first].Accesses[operationOf(U).Source];
  }
  Map elementsOf(Use U) const {
    return accessRelation(
        S, accessOf(U),
        restrictParameters(S.Statements[U.first].Domain, S.Context));
  }

  /// Whether each read follows a write of its element in the same iteration.
  bool isWrittenBefore(Use Read) const {
    Map Reads = elementsOf(Read);
    Set Exposed = take(isl_map_domain, Reads);
    for (Use Write : Uses) {
      if (!accessOf(Write).IsWrite)
        continue;
      Map Pairs = take(isl_map_apply_range, Reads,
                       take(isl_map_reverse, elementsOf(Write)));
      unsigned Shared =
          commonDepth(S.Statements[Read.first], S.Statements[Write.first]);
      for (unsigned Level = Loops.size(); Level < Shared; ++Level)
        Exposed =
            Exposed - take(isl_map_domain,
                           take(isl_map_order_gt, withinIteration(Pairs, Level),
                                isl_dim_in, Level, isl_dim_out, Level));
      if (Write < Read)
        Exposed =
            Exposed - take(isl_map_domain, withinIteration(Pairs, Shared));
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

  void redirect(Access &A, const Set &Domain) const {
    A.Array = S.Arrays.size() - 1;
    for (unsigned D = Loops.size(); D-- > 0;)
      A.Subscripts.insert(A.Subscripts.begin(), dimensionOn(Domain, D));
  }

  /// Stores each element from the last iteration of the loop that writes it.
  Statement copyOut() {
    unsigned Depth = Loops.size();
    Set Written;
    Access Store;
    for (Use U : Uses) {
      if (!accessOf(U).IsWrite)
        continue;
      Store.Alignment = Written
                            ? std::min(Store.Alignment, accessOf(U).Alignment)
                            : accessOf(U).Alignment;
      Map Elements = take(isl_map_project_out, elementsOf(U), isl_dim_in, Depth,
                          S.Statements[U.first].Loops.size() - Depth);
      Set Flat = take(isl_set_flatten, take(isl_map_wrap, Elements));
      Written = Written ? Written | Flat : Flat;
    }
    Written = coalesce(Written);
    Map Later = take(isl_map_from_domain_and_range, Written, Written);
    for (unsigned D = 0; D < dimensionCount(Written); ++D)
      Later = take(D + 1 == Depth ? isl_map_order_lt : isl_map_equate, Later,
                   isl_dim_in, D, isl_dim_out, D);

    Statement Copy;
    Copy.Loops = Loops;
    Copy.Domain =
        take(isl_set_gist_params,
             coalesce(Written - take(isl_map_domain, Later)), S.Context);
    for (unsigned D = Depth; D < dimensionCount(Written); ++D) {
      Copy.Loops.push_back(S.Loops.size());
      S.Loops.push_back({"element", ParameterLimit, false});
      Store.Subscripts.push_back(dimensionOn(Copy.Domain, D));
    }
    Store.Array = Array;
    Access Load = Store;
    redirect(Load, Copy.Domain);
    Store.IsWrite = true;
    Copy.Accesses = {Load, Store};
    Copy.Operations.resize(2);
    for (auto [Number, Op] : enumerate(Copy.Operations)) {
      Op.K = Number == 0 ? Operation::Kind::Load : Operation::Kind::Store;
      Op.Type = S.Arrays.back().Type;
      Op.Source = Number;
    }
    Copy.Operations.back().Operands = {0};
    return Copy;
  }

  Scop &S;
  unsigned Array;
  /// The loop, and those around it.
  std::vector<unsigned> Loops;
  /// One past the last statement in the loop.
  unsigned End = 0;
  std::vector<Use> Uses;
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
    unsigned Own = Loop;
    if (all_of(Arrays, [&](unsigned Array) {
          return ScratchUse(Private, Own, Array).isPrivatizable();
        }))
      for (unsigned Array : Arrays)
        ScratchUse(Private, Own, Array).privatize();
  }
  if (Private.Arrays.size() == S.Arrays.size())
    return std::nullopt;
  return Private;
}

} // namespace polly
