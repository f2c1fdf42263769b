//===- Rewriter.h - Builds an instance anew ---------------------*- C++ -*-===//

#ifndef POLLY_LOOPIR_REWRITER_H
#define POLLY_LOOPIR_REWRITER_H

#include "polly/loopir/Repeats.h"

namespace polly::loopir {

/// Takes the code out of an instance, for a pass to put back what it wants.
class Rewriter {
protected:
  explicit Rewriter(Instance &Own)
      : Own(Own), Code(std::exchange(Own.Code, {})), Moved(Code.size()),
        IsMoved(Code.size()) {}

  /// Appends the old instruction at \p Place.
  void move(unsigned Place);
  /// Moves all code but the innermost loops, which it leaves to \p MoveLoop.
  void moveAround(llvm::function_ref<void(const RepeatParts &)> MoveLoop);

  Instance &Own;
  std::vector<Instr> Code;
  /// By old place.
  std::vector<ValueId> Moved;
  std::vector<bool> IsMoved;
};

} // namespace polly::loopir

#endif
