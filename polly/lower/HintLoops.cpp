#include "polly/lower/HintLoops.h"

#include "polly/loopir/Repeats.h"
#include "polly/loopir/Traversal.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

/// \p MayVectorize is false inside a group, or a tile too short for LLVM's
/// vector loop and its checks.
static void hint(Block &Body, bool MayVectorize) {
  constexpr int64_t MostUnrolled = 8, ThinTile = 16;
  for (Stmt &S : Body) {
    bool Inside = MayVectorize;
    if (auto *Loop = S.as<For>()) {
      int64_t Step = Loop->Step.isConstant() ? Loop->Step.value() : 1;
      Inside &= !Loop->Group && (Step == 1 || Step > ThinTile);
      int64_t Width =
          Loop->Group ? Loop->Group->Lanes * Loop->Group->Copies : 1;
      Expr Trips = Loop->Range.count();
      if (contains<For>(Loop->Body) || contains<Contract>(Loop->Body) ||
          hasRepeat(Loop->Body))
        Loop->Hint = LoopHint::Final;
      else if (Trips.isConstant() && Trips.value() <= MostUnrolled * Width)
        Loop->Hint = LoopHint::Unroll;
      else if (Inside)
        Loop->Hint = LoopHint::Vectorize;
    }
    forEachBody(S, [&](Block &Inner) { hint(Inner, Inside); });
  }
}

void hintLoops(Program &P, const Permissions &Allowed) {
  if (Allowed.Vectors && Allowed.Unrolling)
    hint(P.Body, /*MayVectorize=*/true);
}

} // namespace polly
