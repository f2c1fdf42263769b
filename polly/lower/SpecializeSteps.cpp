#include "polly/lower/SpecializeSteps.h"

#include "polly/loopir/Traversal.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

static bool hasLanesApartBy(Block &Body, VarId Step) {
  bool Found = false;
  forEachInstance(Body, [&](Instance &Own) {
    for (const Instr &I : Own.Code)
      Found |= accessOf(I) && accessOf(I)->LaneStride.uses(numberOf(Step));
  });
  return Found;
}

/// The vector loop is the innermost that takes several iterations at a time.
static void specialize(Block &Body, VarId Step) {
  for (Stmt &S : Body) {
    auto *Loop = S.as<For>();
    bool HasWideLoop = false;
    forEachBody(S, [&](Block &Inner) {
      forEachStmt(Inner, [&](Stmt &Own) {
        HasWideLoop |= Own.as<For>() && !Own.as<For>()->Step.is(1);
      });
    });
    if (!Loop || Loop->Step.is(1) || HasWideLoop ||
        !hasLanesApartBy(Loop->Body, Step)) {
      forEachBody(S, [&](Block &Inner) { specialize(Inner, Step); });
      continue;
    }
    const Block General{S};
    for (int64_t Value : {1, 2}) {
      Block Special = General;
      substitute(Special, Step, Value);
      S = If{equal(exprOf(Step), Value), std::move(Special), {S}};
    }
  }
}

void specializeSteps(Program &P) {
  for (VarId Step : P.WindowSteps)
    specialize(P.Body, Step);
}

} // namespace polly
