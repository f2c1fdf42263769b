//===- Repeats.h - The loops inside an instance -----------------*- C++ -*-===//

#ifndef POLLY_LOOPIR_REPEATS_H
#define POLLY_LOOPIR_REPEATS_H

#include "polly/loopir/IR.h"
#include "llvm/ADT/ArrayRef.h"

namespace polly::loopir {

/// Places in the code. Each part ends where the next begins.
struct RepeatParts {
  /// The Repeat, which the Carried follow.
  unsigned Start = 0;
  unsigned Head = 0;
  /// The While, which the body follows.
  unsigned Test = 0;
  /// The Again, which the Afters follow.
  unsigned Latch = 0;
  unsigned End = 0;

  unsigned carriedCount() const { return Head - Start - 1; }
};

/// Of the Repeat at \p Start. Latch is 0 if the loop has no end.
RepeatParts partsOf(llvm::ArrayRef<Instr> Code, unsigned Start);

/// Whether \p I gives a loop its shape.
bool isPartOfRepeat(const Instr &I);

bool startsInnermostRepeat(llvm::ArrayRef<Instr> Code, unsigned Place);

/// Whether \p Loop stores before its test.
bool storesInHead(llvm::ArrayRef<Instr> Code, const RepeatParts &Loop);

bool hasRepeat(const Block &Body);

} // namespace polly::loopir

#endif
