#include "polly/extract/TableScan.h"

#include "polly/model/IslExpr.h"
#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// The iterations that are the first to read their entry.
static Set firstReads(const PwAff &Offset, const Set &Domain) {
  Map Readers =
      take(isl_map_reverse, take(isl_map_intersect_domain,
                                 take(isl_map_from_pw_aff, Offset), Domain));
  return coalesce(take(isl_map_range, take(isl_map_lexmin, Readers)));
}

/// The loop at \p Depth, from 0, around \p Read; null if it is not that deep.
static const Loop *loopAt(const Extraction &X, const TableRead &Read,
                          unsigned Depth) {
  const Loop *L = X.scopeOf(Read.At);
  while (X.depthOf(L) > Depth + 1)
    L = X.parentOf(L);
  return X.depthOf(L) > Depth ? L : nullptr;
}

/// The outer \p Depth dimensions of the domains are pinned to scan variables,
/// of which \p Known holds.
static std::vector<ScanStep> scanLevel(Extraction &X, Symbols &Names,
                                       MutableArrayRef<TableRead> Reads,
                                       unsigned Depth, const Set &Known) {
  auto ConditionFor = [&](const Set &Points) {
    return toExpr(take(isl_set_gist, coalesce(parametersOf(Points)), Known));
  };
  std::vector<ScanStep> Steps;
  while (!Reads.empty() && !X.failed()) {
    const TableRead &First = Reads.front();
    // A memcpy has a dimension of its own, along which its row stays the same.
    const Loop *L = loopAt(X, First, Depth);
    if (!L) {
      PwAff Offset = Names.toIsl(First.Offset, dimensionCount(First.Domain));
      Steps.push_back(
          {ConditionFor(First.Domain),
           EntryTest{X.inputOf(First.Table), X.typeOf(First.Type),
                     rangeOf(Offset, First.Domain, Known).Min, First.Holds}});
      Reads = Reads.drop_front();
      continue;
    }
    MutableArrayRef<TableRead> Inside = Reads.take_while(
        [&](const TableRead &Read) { return loopAt(X, Read, Depth) == L; });
    Reads = Reads.drop_front(Inside.size());
    unsigned Variable = scanVariable(Depth);
    Set Counters;
    for (TableRead &Read : Inside) {
      PwAff Counter = dimensionOn(Read.Domain, Depth);
      Set Own =
          take(isl_set_apply, Read.Domain, take(isl_map_from_pw_aff, Counter));
      Counters = Counters ? coalesce(Counters | Own) : Own;
      Read.Domain =
          Read.Domain & equal(Counter, variableOn(Read.Domain, Variable));
    }
    Steps.push_back(
        {ConditionFor(Counters),
         ScanLoop{Variable, rangeOf(dimensionOn(Counters, 0), Counters, Known),
                  scanLevel(X, Names, Inside, Depth + 1, Known)}});
  }
  return Steps;
}

void addTableScan(Extraction &X, Symbols &Names, std::vector<TableRead> Reads) {
  for (TableRead &Read : Reads)
    Read.Domain =
        firstReads(Names.toIsl(Read.Offset, dimensionCount(Read.Domain)),
                   restrictParameters(Read.Domain, X.Model.Context));
  erase_if(Reads,
           [](const TableRead &Read) { return provenEmpty(Read.Domain); });
  if (Reads.empty())
    return;
  sort(Reads, [&](const TableRead &A, const TableRead &B) {
    return A.At != B.At && X.R.precedes(*A.At, *B.At);
  });
  Check Scan;
  Scan.K = Check::Kind::SideExit;
  Scan.Subject = "each row is long enough, and overlaps no size";
  Scan.Tables = scanLevel(X, Names, Reads, 0, X.Model.Context);
  X.Model.Guard.push_back(std::move(Scan));
}

} // namespace polly
