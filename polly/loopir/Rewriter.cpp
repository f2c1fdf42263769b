#include "polly/loopir/Rewriter.h"

#include "polly/loopir/Traversal.h"

using namespace llvm;

namespace polly::loopir {

void Rewriter::move(unsigned Place) {
  Instr I = Code[Place];
  renameOperands(I, Moved);
  Moved[Place] = Own.add(std::move(I));
  IsMoved[Place] = true;
}

void Rewriter::moveAround(function_ref<void(const RepeatParts &)> MoveLoop) {
  for (unsigned Place = 0; Place < Code.size();) {
    if (!startsInnermostRepeat(Code, Place)) {
      move(Place++);
      continue;
    }
    RepeatParts Loop = partsOf(Code, Place);
    MoveLoop(Loop);
    Place = Loop.End;
  }
}

} // namespace polly::loopir
