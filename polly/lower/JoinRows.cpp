#include "polly/lower/JoinRows.h"

#include "polly/loopir/BlockBuilder.h"
#include "polly/loopir/Traversal.h"
#include "polly/model/Schedule.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {
namespace {

class RowJoiner {
public:
  RowJoiner(Program &P, const For &Rows, const For &Columns)
      : P(P), Rows(Rows), Columns(Columns), Joined(Columns),
        Length(Columns.Range.count()),
        Applies(atLeast(Length, 1) && atLeast(MostJoinedColumns, Length)) {}

  /// Returns whether it has appended new loops to \p Out.
  bool run(Block &Out) {
    if (!Columns.Step.is(1) || !Rows.Step.is(1) ||
        Columns.Range.Min.uses(numberOf(Rows.Counter)) ||
        Length.uses(numberOf(Rows.Counter)) ||
        !all_of(Joined.Body, [&](Stmt &S) {
          auto *Own = S.as<Instance>();
          return Own && all_of(Own->Code, [&](Instr &I) { return adapt(I); });
        }))
      return false;
    For Plain = Rows;
    Plain.Body.front().as<For>()->Group.reset();
    BlockBuilder B(P, Out);
    B.when(Applies, [&] { addJoined(B); }, [&] { B.add(Plain); });
    return true;
  }

private:
  bool adapt(Instr &I) {
    unsigned Row = numberOf(Rows.Counter), Column = numberOf(Columns.Counter);
    MemoryAccess *Access = accessOf(I);
    bool Moves = false;
    forEachExpr(I, [&](Expr &E) { Moves |= E.uses(Row) || E.uses(Column); });
    if (!Access || Access->IsIndirect ||
        P[Access->Place.Buffer].K != Buffer::Kind::Array)
      return !Access && !Moves;
    Expr Offset = P.offsetOf(Access->Place);
    std::optional<Expr> Down = Offset.slope(Row), Across = Offset.slope(Column);
    if (!Down || !Across)
      return false;
    if (!Down->is(0) || !Moves) {
      Applies = Applies && equal(*Down, *Across * Length);
      return Moves || hasResult(I);
    }
    if (!hasResult(I) || I.Predicate)
      return false;
    BufferId Table = P.addBytes("repeated");
    Tables.emplace_back(I, Table);
    *Access = inTable(Tables.back(), 0);
    return true;
  }

  MemoryAccess inTable(const std::pair<Instr, BufferId> &Table,
                       const Expr &Row) const {
    int64_t Bytes = P.bytesOf(Table.first.T.Element);
    return {{Table.second,
             {(Row * Length + exprOf(Columns.Counter) - Columns.Range.Min) *
              Bytes}},
            0,
            static_cast<unsigned>(Bytes)};
  }

  void addJoined(BlockBuilder &B) {
    // Whole groups then fill all blocks but the last.
    constexpr int64_t BlockRows = 32;
    for (const auto &[Read, Table] : Tables)
      B.add(Allocate{Table, minimum(maximum(Length, 1), MostJoinedColumns) *
                                (BlockRows * P.bytesOf(Read.T.Element))});
    B.repeat(
        "row", minimum(Rows.Range.count(), BlockRows), [&](const Expr &Row) {
          Instance Fill{"Copy", {}};
          for (const auto &Table : Tables)
            Fill.add({Table.first.T,
                      Store{inTable(Table, Row)},
                      {Fill.add(Table.first)}});
          if (!Tables.empty())
            B.add(For{Columns.Counter, Columns.Range, 1, {std::move(Fill)}});
        });
    Joined.Range.Max =
        Columns.Range.Min - 1 +
        Length * minimum(Rows.Range.Max - exprOf(Rows.Counter) + 1, BlockRows);
    For Blocks{Rows.Counter, Rows.Range, BlockRows, {std::move(Joined)}};
    Blocks.IsParallel = Rows.IsParallel;
    B.add(std::move(Blocks));
  }

  Program &P;
  const For &Rows, &Columns;
  For Joined;
  Expr Length, Applies;
  /// The loads that are the same in all rows, each with its copies.
  std::vector<std::pair<Instr, BufferId>> Tables;
};

} // namespace

void joinRows(Program &P) {
  rewrite(P.Body, [&](Stmt &S, Block &Out) {
    auto *Rows = S.as<For>();
    if (!Rows || !std::exchange(Rows->JoinsRows, false) ||
        Rows->Body.size() != 1)
      return false;
    const auto *Columns = Rows->Body.front().as<For>();
    return Columns && Columns->Group && !Columns->Group->Inside &&
           RowJoiner(P, *Rows, *Columns).run(Out);
  });
}

} // namespace polly
