#include "polly/lower/MaskLanes.h"

#include "polly/loopir/Rewriter.h"
#include "polly/loopir/Traversal.h"
#include "polly/lower/Transpose.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {
namespace {

bool movesWith(const Instr &I, VarId Variable) {
  return accessOf(I) &&
         any_of(accessOf(I)->Place.Subscripts,
                [&](const Expr &E) { return E.uses(numberOf(Variable)); });
}

bool isDense(const Program &P, const Instr &I, VarId Counter) {
  return P[accessOf(I)->Place.Buffer].K != Buffer::Kind::Rows &&
         hasUnitStride(P, I, Counter);
}

/// An idle lane computes on zeros, and has a slot of its own in temporaries.
bool mayIdle(const Program &P, const For &Loop, const Instr &I) {
  const MemoryAccess *Access = accessOf(I);
  if (!Access) {
    const auto *Op = std::get_if<Compute>(&I.Op);
    return isSpeculatable(I) && !isPartOfRepeat(I) &&
           !(Op && infoOf(Op->Code).Cost >= CostClass::IntegerDivide);
  }
  if (Access->IsIndirect || Access->IsOrdered || mayAlias(I))
    return false;
  bool IsPrivate = Loop.Group && movesWith(I, Loop.Group->Slot);
  if (!movesWith(I, Loop.Counter))
    return IsPrivate || hasResult(I);
  // Only inner loops repay it to take the lanes one by one.
  return !IsPrivate &&
         (isDense(P, I, Loop.Counter) || contains<For>(Loop.Body));
}

struct Masker : Rewriter {
  Masker(const Program &P, Instance &Own, VarId Counter, const Expr &Last)
      : Rewriter(Own) {
    ValueId Runs = Own.add({{}, Index{atLeast(Last, exprOf(Counter))}});
    for (auto [Place, I] : enumerate(Code)) {
      bool Moves = movesWith(I, Counter);
      std::optional<ValueId> Mask;
      if (accessOf(I) && I.Predicate)
        Mask = Own.add(
            {{}, Select(), {Runs, Moved[numberOf(*I.Predicate)], Runs}});
      else if (Moves && hasResult(I) && !isDense(P, I, Counter))
        substitute(I, Counter, minimum(exprOf(Counter), Last));
      else if (Moves)
        Mask = Runs;
      move(Place);
      if (Mask)
        Own.Code.back().Predicate = Mask;
    }
  }
};

} // namespace

std::optional<Block> maskLanes(const Program &P, const For &Loop,
                               const Expr &Last) {
  // A sum under a mask would go through memory in each step, and lanes that
  // lie close would no longer be loaded together.
  auto IsSlow = [&](const Instr &I) {
    return movesWith(I, Loop.Counter) &&
           (!hasResult(I) || (!isDense(P, I, Loop.Counter) &&
                              !hasRowInEachLane(P, I, Loop.Counter)));
  };
  bool CanMask = !controlUses(Loop.Body, Loop.Counter) &&
                 !hasInstr(Loop.Body, [&](const Instr &I) {
                   return !mayIdle(P, Loop, I);
                 });
  forEachStmt(Loop.Body, [&](const Stmt &S) {
    CanMask &= !S.as<For>() || !hasInstr(S.as<For>()->Body, IsSlow);
  });
  // The next row's load would wait for a store whose idle lanes cover it.
  auto IsUpdate = [&](const Instr &Write) {
    return movesWith(Write, Loop.Counter) && !hasResult(Write) &&
           hasInstr(Loop.Body, [&](const Instr &Read) {
             return accessOf(Read) && hasResult(Read) &&
                    accessOf(Read)->Place.Buffer ==
                        accessOf(Write)->Place.Buffer;
           });
  };
  if (!CanMask || (!contains<For>(Loop.Body) && hasInstr(Loop.Body, IsUpdate)))
    return std::nullopt;
  Block Body = Loop.Body;
  forEachInstance(Body,
                  [&](Instance &Own) { Masker(P, Own, Loop.Counter, Last); });
  return Body;
}

} // namespace polly
