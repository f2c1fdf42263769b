#include "polly/lower/SplitGroups.h"

#include "polly/loopir/BlockBuilder.h"
#include "polly/loopir/Traversal.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

namespace {

class GroupSplitter {
public:
  GroupSplitter(BlockBuilder &B, const For &Loop, const Grouping &Group)
      : B(B), Loop(Loop), Group(Group) {}

  void run() {
    Expr First = B.let("first", Loop.Range.Min),
         Last = B.let("last", Loop.Range.Max);
    if (!Group.Inside)
      return addSingles({addGroups(Loop.Body, {First, Last}), Last});
    // One copy of the scalar loop serves the borders on both sides.
    ExprRange Middle{
        B.let("begin",
              minimum(maximum(First, Group.Inside->Range.Min), Last + 1)),
        B.let("end", minimum(Last, Group.Inside->Range.Max))};
    Expr Rest = B.let("rest", endOfGroups(Middle, narrowest()));
    B.repeat("side", 2, [&](const Expr &Side) {
      Expr IsBefore = equal(Side, 0);
      addSingles({select(IsBefore, First, Rest),
                  select(IsBefore, Middle.Min - 1, Last)});
      B.when(IsBefore, [&] { addGroups(Group.Inside->Body, Middle); });
    });
  }

private:
  int64_t width() const { return int64_t(Group.Lanes) * Group.Copies; }

  /// Single vectors run between wide groups and single iterations.
  int64_t narrowest() const {
    return Group.Lanes > 1 && Group.Copies > 2 ? Group.Lanes : width();
  }

  static Expr endOfGroups(const ExprRange &Range, int64_t Width) {
    return Range.Min + floorDiv(maximum(Range.count(), 0), Width) * Width;
  }

  /// Returns the first iteration left.
  Expr addGroups(const Block &Body, const ExprRange &Range) {
    addLoop(Body, Range, Group.Lanes, Group.Copies, /*IsRemainder=*/false);
    if (narrowest() < width())
      addLoop(Body, {endOfGroups(Range, width()), Range.Max}, Group.Lanes, 1,
              /*IsRemainder=*/true);
    return endOfGroups(Range, narrowest());
  }

  void addSingles(const ExprRange &Range) {
    addLoop(Loop.Body, Range, 1, 1, /*IsRemainder=*/true);
  }

  void addLoop(const Block &Body, const ExprRange &Range, unsigned Lanes,
               unsigned Copies, bool IsRemainder) {
    int64_t Width = int64_t(Lanes) * Copies;
    For Part{Loop.Counter, {Range.Min, Range.Max - (Width - 1)},
             Width,        {},
             Loop.Hint,    {},
             false,        {},
             Loop.Notes};
    if (Expr Count = Part.Range.count();
        Count.isConstant() && Count.value() <= 0)
      return;
    if (Lanes > 1)
      Part.Notes.push_back("#pragma omp simd simdlen(" + utostr(Lanes) + ")");
    if (Copies > 1)
      Part.Notes.push_back("#pragma unroll_and_jam(" + utostr(Copies) + ")");
    BlockBuilder Inside(B.P, Part.Body);
    Inside.jam(Copies, [&](const Expr &Copy) {
      Inside.vector(Lanes, [&](const Expr &Lane) {
        Block Own = Body;
        Expr Slot = Copy * Lanes + Lane;
        if (Width > 1)
          substitute(Own, Loop.Counter, exprOf(Loop.Counter) + Slot);
        substitute(Own, Group.Slot, Slot);
        for (Stmt &S : Own)
          Inside.add(std::move(S));
      });
    });
    // A remainder runs for a few iterations, which are not worth more code.
    if (IsRemainder) {
      Part.Hint = LoopHint::Final;
      forEachStmt(Part.Body, [](Stmt &S) {
        if (auto *Inner = S.as<For>())
          Inner->Hint = LoopHint::Final;
      });
    }
    B.add(std::move(Part));
  }

  BlockBuilder &B;
  const For &Loop;
  const Grouping &Group;
};

} // namespace

void splitGroups(Program &P) {
  rewrite(P.Body, [&](Stmt &S, Block &Out) {
    const auto *Loop = S.as<For>();
    if (!Loop || !Loop->Group)
      return false;
    BlockBuilder B(P, Out);
    GroupSplitter(B, *Loop, *Loop->Group).run();
    return true;
  });
}

} // namespace polly
