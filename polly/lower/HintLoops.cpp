#include "polly/lower/HintLoops.h"

#include "polly/loopir/Repeats.h"
#include "polly/loopir/Traversal.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

/// Whether LLVM would move the lanes of an access in \p Loop one by one. In a
/// JIT whose functions name no features, only the hint can prevent that.
static bool needsGathers(const Program &P, const For &Loop) {
  bool Found = false;
  forEachInstr(Loop.Body, [&](const Instr &I) {
    const MemoryAccess *Access = accessOf(I);
    if (!Access || Access->IsIndirect)
      return;
    std::optional<Expr> Stride =
        P.offsetOf(Access->Place).slope(numberOf(Loop.Counter));
    Found |= Stride && (!Stride->isConstant() ||
                        std::abs(Stride->value()) >
                            WidestInterleave * P.bytesOf(I.T.Element));
  });
  return Found;
}

/// \p MayVectorize is false inside a group, or a tile too short for LLVM's
/// vector loop and its checks.
static void hint(const Program &P, Block &Body, bool MayVectorize,
                 bool HasSlowGathers) {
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
      else if (Inside && !(HasSlowGathers && needsGathers(P, *Loop)))
        Loop->Hint = LoopHint::Vectorize;
    }
    forEachBody(S,
                [&](Block &Inner) { hint(P, Inner, Inside, HasSlowGathers); });
  }
}

void hintLoops(Program &P, const Permissions &Allowed, bool HasSlowGathers) {
  if (Allowed.Vectors && Allowed.Unrolling)
    hint(P, P.Body, /*MayVectorize=*/true, HasSlowGathers);
}

} // namespace polly
