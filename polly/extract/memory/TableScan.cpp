#include "polly/extract/memory/TableScan.h"

#include "polly/extract/memory/Shape.h"
#include "polly/model/IslExpr.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

Set entriesRead(const Extraction &X, const PwAff &Position, const Set &Domain) {
  return take(isl_set_apply, restrictParameters(Domain, X.Model.Context),
              take(isl_map_from_pw_aff, Position));
}

Expr isAmong(const Set &Entries) {
  Space Line = keep(isl_set_get_space, Entries);
  Set Between = take(isl_set_apply, Entries, take(isl_map_lex_le, Line)) &
                take(isl_set_apply, Entries, take(isl_map_lex_ge, Line));
  if (provenSubset(Between, Entries))
    return 1;
  Set Own = coalesce(take(isl_set_compute_divs, Entries));
  return toExpr(parametersOf(
      Own & equal(dimensionOn(Own, 0), variableOn(Own, EntryVariable))));
}

/// The offset as strides, each with its subscript of degree one.
static std::vector<std::pair<Expr, PwAff>>
termsOf(const TableEntry &Read, const Set &Domain, Symbols &Names) {
  unsigned Depth = dimensionCount(Domain);
  std::optional<Shape> S = Read.Offset.degree() > 1
                               ? findShape(Read.Offset, 1, Names)
                               : std::nullopt;
  if (!S)
    return {{1, Names.toIsl(Read.Offset, Depth)}};
  std::vector<std::pair<Expr, PwAff>> Terms;
  for (const auto &[Stride, Subscript] : zip(S->Strides, S->Subscripts[0]))
    Terms.emplace_back(Names.toExpr(Stride), Names.toIsl(Subscript, Depth));
  return Terms;
}

/// The iterations that are the first to read their entry.
static Set firstReads(const TableRead &Read, Symbols &Names,
                      const Set &Context) {
  Map Entries =
      take(isl_map_from_domain, restrictParameters(Read.Domain, Context));
  for (const TableEntry &Entry : Read.Entries)
    for (const auto &[Stride, Subscript] : termsOf(Entry, Read.Domain, Names))
      Entries = take(isl_map_flat_range_product, Entries,
                     take(isl_map_from_pw_aff, Subscript));
  return coalesce(take(isl_map_range,
                       take(isl_map_lexmin, take(isl_map_reverse, Entries))));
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
      EntryTest Test{{}, First.Holds, First.Test, First.Outcome};
      for (const TableEntry &Entry : First.Entries) {
        Expr Offset;
        for (const auto &[Stride, Subscript] :
             termsOf(Entry, First.Domain, Names))
          Offset =
              Offset + Stride * rangeOf(Subscript, First.Domain, Known).Min;
        Test.Entries.push_back(
            {X.inputOf(Entry.Table), X.typeOf(Entry.Type), Offset});
      }
      Steps.push_back({ConditionFor(First.Domain), std::move(Test)});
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
    // Without gaps, the loop's own range spares each entry a test.
    Set Within = Known;
    if (isPolyhedron(Counters))
      Within = Known &
               parametersOf(Counters & equal(dimensionOn(Counters, 0),
                                             variableOn(Counters, Variable)));
    Steps.push_back(
        {ConditionFor(Counters),
         ScanLoop{Variable, rangeOf(dimensionOn(Counters, 0), Counters, Known),
                  scanLevel(X, Names, Inside, Depth + 1, Within)}});
  }
  return Steps;
}

void addTableScan(Extraction &X, Symbols &Names, std::vector<TableRead> Reads) {
  for (TableRead &Read : Reads)
    Read.Domain = firstReads(Read, Names, X.Model.Context);
  erase_if(Reads,
           [](const TableRead &Read) { return provenEmpty(Read.Domain); });
  if (Reads.empty())
    return;
  sort(Reads, [&](const TableRead &A, const TableRead &B) {
    return A.At != B.At && X.R.precedes(*A.At, *B.At);
  });
  Check Scan;
  Scan.K = Check::Kind::SideExit;
  SetVector<StringRef> Subjects;
  for (const TableRead &Read : Reads)
    Subjects.insert(Read.Subject);
  Scan.Subject = join(Subjects, "; ");
  Scan.Tables = scanLevel(X, Names, Reads, 0, X.Model.Context);
  X.Model.Guard.push_back(std::move(Scan));
}

} // namespace polly
