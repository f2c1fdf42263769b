#include "polly/analysis/Privatize.h"

#include "polly/analysis/Planes.h"
#include "polly/model/AccessTable.h"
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

  bool isRead() const {
    return any_of(Uses, [&](Use U) { return !accessOf(U).IsWrite; });
  }

  /// Whether all iterations use the same elements, and in the same way.
  bool isUniform() const {
    const polly::Array &A = S.Arrays[Array];
    bool HasShape = A.K == Array::Kind::Memory ||
                    (A.K == Array::Kind::Temporary && A.Loops.empty());
    return HasShape && !Uses.empty() && !accessOf(Uses[0]).Subscripts.empty() &&
           all_of(Uses, [&](Use U) {
             const Access &Own = accessOf(U);
             return operationOf(U).Type == operationOf(Uses[0]).Type &&
                    Own.Width == 1 && !Own.IsIndirect &&
                    !(Own.IsWrite && Own.IsUncertain) &&
                    none_of(Own.Subscripts, [&](const PwAff &F) {
                      return keep(isl_pw_aff_involves_dims, F, isl_dim_in,
                                  Loops.size() - 1, 1) != isl_bool_false;
                    });
           });
  }

  /// Whether each read follows a write of its element in the same iteration.
  bool isWrittenFirst() const {
    std::vector<Part> Writes = partsOf(/*IsWrite=*/true);
    return all_of(partsOf(/*IsWrite=*/false), [&](const Part &Read) {
      return isWrittenBefore(Read, Writes);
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
    std::map<unsigned, std::vector<PwAff>> Counters;
    for (Use U : Uses) {
      Statement &Stmt = S.Statements[U.first];
      if (!Counters.count(U.first))
        Counters[U.first] = countersOn(Stmt.Domain);
      redirect(Stmt.Accesses[operationOf(U).Source], Counters[U.first]);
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

  /// A box of elements that one statement reads, or writes.
  struct Part {
    /// The first of the reads, or the last of the writes.
    Use At;
    Map Elements;
  };

  std::vector<Part> partsOf(bool IsWrite) const {
    // By statement and access: the operation.
    std::map<unsigned, std::map<unsigned, unsigned>> Places;
    for (Use U : Uses)
      if (accessOf(U).IsWrite == IsWrite)
        Places[U.first][operationOf(U).Source] = U.second;
    std::vector<Part> Parts;
    for (auto &[Number, Own] : Places) {
      AccessTable Table(S.Statements[Number]);
      Set Domain = restrictParameters(S.Statements[Number].Domain, S.Context);
      for (const AccessBox &Box :
           Table.cover(to_vector(make_first_range(Own)))) {
        unsigned Place = Own[Box.Members.front()];
        for (unsigned Member : Box.Members)
          Place = IsWrite ? std::max(Place, Own[Member])
                          : std::min(Place, Own[Member]);
        Parts.push_back({{Number, Place}, Table.relation(S, Box, Domain)});
      }
    }
    return Parts;
  }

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

  std::vector<PwAff> countersOn(const Set &Domain) const {
    std::vector<PwAff> Counters;
    Counters.reserve(Loops.size());
    for (unsigned D = 0; D < Loops.size(); ++D)
      Counters.push_back(dimensionOn(Domain, D));
    return Counters;
  }

  void redirect(Access &A, ArrayRef<PwAff> Counters) const {
    A.Array = S.Arrays.size() - 1;
    A.Subscripts.insert(A.Subscripts.begin(), Counters.begin(), Counters.end());
  }

  /// Stores each element from the last iteration of the loop that writes it.
  Statement copyOut() {
    unsigned Depth = Loops.size();
    Set Written;
    Access Store;
    Store.Alignment = std::numeric_limits<unsigned>::max();
    for (Use U : Uses)
      if (accessOf(U).IsWrite)
        Store.Alignment = std::min(Store.Alignment, accessOf(U).Alignment);
    for (const Part &Write : partsOf(/*IsWrite=*/true)) {
      Map Elements =
          take(isl_map_project_out, Write.Elements, isl_dim_in, Depth,
               S.Statements[Write.At.first].Loops.size() - Depth);
      Set Flat = take(isl_set_flatten, take(isl_map_wrap, Elements));
      Written = coalesce(Written ? Written | Flat : Flat);
    }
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
    redirect(Load, countersOn(Copy.Domain));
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
