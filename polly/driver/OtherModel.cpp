#include "polly/driver/OtherModel.h"

#include "polly/model/OrderedTail.h"
#include "polly/normalize/LikelyValues.h"
#include "polly/normalize/PartialSums.h"
#include "polly/normalize/Promote.h"
#include "polly/normalize/SplitTotals.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace polly {

static void findLanes(const Scop &S, const ScheduleNode &Node,
                      SmallSetVector<unsigned, 4> &Loops) {
  if (Node.Lanes > 1)
    for (const auto &[Number, Position] : Node.Position)
      if (DimensionSet Along = dimensionsOf(Position))
        Loops.insert(S.Statements[Number].Loops[countr_zero(Along)]);
  for (const ScheduleNode &Child : Node.Children)
    findLanes(S, Child, Loops);
}

/// Whether \p Node has an inner loop in vectors whose lanes take turns at a
/// tail. An outer one has no need of the tail.
static bool hasInnerTail(const Scop &S, const ScheduleNode &Node) {
  if (Node.Lanes > 1)
    return any_of(Node.Position, [&](const auto &Entry) {
      const Statement &Stmt = S.Statements[Entry.first];
      unsigned D = countr_zero(dimensionsOf(Entry.second));
      return D > 0 && D + 1 == Stmt.Loops.size() &&
             !orderedTail(Stmt, AccessTable(Stmt), D).empty();
    });
  return any_of(Node.Children, [&](const ScheduleNode &Child) {
    return hasInnerTail(S, Child);
  });
}

/// The best order for data in the first cache may be the worst for large sizes.
static std::optional<Scop> withSmallSizes(Scop S) {
  constexpr double SmallTrips = 40;
  if (none_of(S.Statements,
              [](const Statement &Stmt) { return Stmt.Loops.size() > 1; }) ||
      any_of(S.Statements, std::mem_fn(&Statement::isCompound)) ||
      any_of(S.Loops, [](const SourceLoop &Loop) {
        return Loop.ExpectedTrips.guess() != 0;
      }))
    return std::nullopt;
  for (SourceLoop &Loop : S.Loops)
    Loop.ExpectedTrips = SmallTrips;
  return S;
}

std::optional<Scop> otherModel(const Scop &S, ArrayRef<Dependence> Dependences,
                               const Plan *First) {
  if (std::optional<Scop> Split = splitTotals(S, Dependences))
    return Split;
  if (std::optional<Scop> Partial = withPartialSums(S, Dependences))
    return Partial;
  std::optional<Scop> Outer;
  SmallSetVector<unsigned, 4> Loops;
  if (First && hasInnerTail(S, First->Root)) {
    Outer = S;
    for (const Statement &Stmt : S.Statements)
      for (unsigned Loop : drop_begin(Stmt.Loops, !Stmt.Loops.empty()))
        Outer->Loops[Loop].HasNoLanes = true;
  } else if (First) {
    findLanes(S, First->Root, Loops);
  }
  if (Loops.empty())
    for (const Statement &Stmt : S.Statements)
      if (Stmt.Loops.size() > 2)
        Loops.insert_range(drop_end(Stmt.Loops, 2));
  for (unsigned Loop : Loops)
    if (std::optional<Scop> Promoted = promoteFootprints(S, Dependences, Loop))
      return Promoted;
  if (Outer || First)
    return Outer;
  Scop Dense = S;
  return guessUnitStrides(Dense) ? Dense : withSmallSizes(S);
}

} // namespace polly
