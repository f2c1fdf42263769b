#include "polly/normalize/PrivateArray.h"

#include "polly/model/AccessTable.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

PrivateArray::PrivateArray(Scop &S, unsigned Loop, unsigned Array)
    : S(S), Array(Array) {
  for (const auto &[Number, Stmt] : enumerate(S.Statements)) {
    unsigned Position = dimensionOf(Stmt, Loop);
    if (Position == NoIndex)
      continue;
    Loops.assign(Stmt.Loops.begin(), Stmt.Loops.begin() + Position + 1);
    Begin = std::min<unsigned>(Begin, Number);
    End = Number + 1;
    for (const auto &[Place, Op] : enumerate(Stmt.Operations))
      if (Op.isAccess() && Stmt.Accesses[Op.Source].Array == Array)
        Uses.emplace_back(Number, Place);
  }
}

const Operation &PrivateArray::operationOf(Use U) const {
  return S.Statements[U.first].Operations[U.second];
}

Access &PrivateArray::accessOf(Use U) const {
  return S.Statements[U.first].Accesses[operationOf(U).Source];
}

bool PrivateArray::hasPlainElements() const {
  return !Uses.empty() && !accessOf(Uses[0]).Subscripts.empty() &&
         all_of(Uses, [&](Use U) {
           return operationOf(U).Type == operationOf(Uses[0]).Type &&
                  accessOf(U).Width == 1 && !accessOf(U).IsIndirect;
         });
}

std::vector<PrivateArray::Part>
PrivateArray::partsOf(function_ref<bool(const Access &)> IsWanted) const {
  // By statement and access: the operation.
  std::map<unsigned, std::map<unsigned, unsigned>> Places;
  for (Use U : Uses)
    if (IsWanted(accessOf(U)))
      Places[U.first][operationOf(U).Source] = U.second;
  std::vector<Part> Parts;
  for (auto &[Number, Own] : Places) {
    const Statement &Stmt = S.Statements[Number];
    AccessTable Table(Stmt);
    Set Domain = restrictParameters(Stmt.Domain, S.Context);
    for (const AccessBox &Box : Table.cover(to_vector(make_first_range(Own)))) {
      unsigned Place = Own[Box.Members.front()];
      for (unsigned Member : Box.Members)
        Place = Stmt.Accesses[Member].IsWrite ? std::max(Place, Own[Member])
                                              : std::min(Place, Own[Member]);
      Parts.push_back({{Number, Place}, Table.relation(S, Box, Domain)});
    }
  }
  return Parts;
}

Set PrivateArray::footprintOf(ArrayRef<Part> Parts) const {
  Set All;
  for (const Part &Own : Parts) {
    Map Elements =
        take(isl_map_project_out, Own.Elements, isl_dim_in, Loops.size(),
             S.Statements[Own.At.first].Loops.size() - Loops.size());
    Set Flat = take(isl_set_flatten, take(isl_map_wrap, Elements));
    All = coalesce(All ? All | Flat : Flat);
  }
  return All;
}

std::vector<PwAff> PrivateArray::dimensionsOn(const Set &Domain, unsigned First,
                                              unsigned Last) {
  std::vector<PwAff> All;
  for (unsigned D = First; D < Last; ++D)
    All.push_back(dimensionOn(Domain, D));
  return All;
}

void PrivateArray::redirectUses() {
  polly::Array Copy;
  Copy.K = Array::Kind::Temporary;
  Copy.Name = S.Arrays[Array].Name + "'";
  Copy.Type = operationOf(Uses[0]).Type;
  Copy.Loops = Loops;
  S.Arrays.push_back(Copy);
  std::map<unsigned, std::vector<PwAff>> Counters;
  for (Use U : Uses) {
    auto [Entry, IsNew] = Counters.try_emplace(U.first);
    if (IsNew)
      Entry->second =
          dimensionsOn(S.Statements[U.first].Domain, 0, Loops.size());
    Access &A = accessOf(U);
    A.Array = S.Arrays.size() - 1;
    A.Subscripts.insert(A.Subscripts.begin(), Entry->second.begin(),
                        Entry->second.end());
  }
}

Statement PrivateArray::copyStatement(const Set &Footprint,
                                      std::vector<PwAff> Subscripts,
                                      bool IsOut) {
  Statement Copy;
  Copy.Loops = Loops;
  Copy.Domain = take(isl_set_gist_params, Footprint, S.Context);
  while (Copy.Loops.size() < dimensionCount(Footprint)) {
    Copy.Loops.push_back(S.Loops.size());
    S.Loops.push_back({"element", ParameterLimit, false});
  }
  Access Own, Private;
  Own.Array = Array;
  Own.Subscripts = std::move(Subscripts);
  Own.Alignment = std::numeric_limits<unsigned>::max();
  for (Use U : Uses)
    Own.Alignment = std::min(Own.Alignment, accessOf(U).Alignment);
  Private.Array = S.Arrays.size() - 1;
  Private.Subscripts = dimensionsOn(Copy.Domain, 0, Copy.Loops.size());
  Private.Alignment = Own.Alignment;
  Copy.Accesses = {IsOut ? Private : Own, IsOut ? Own : Private};
  Copy.Accesses.back().IsWrite = true;
  Copy.Operations.resize(2);
  for (auto [Number, Op] : enumerate(Copy.Operations)) {
    Op.K = Number == 0 ? Operation::Kind::Load : Operation::Kind::Store;
    Op.Type = S.Arrays.back().Type;
    Op.Source = Number;
  }
  Copy.Operations.back().Operands = {0};
  return Copy;
}

} // namespace polly
