#include "polly/exchange/SourceLines.h"

#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace polly {

unsigned lineBeside(const DILocation *Start, const DILocation *At) {
  while (At && Start && At->getInlinedAt() != Start->getInlinedAt())
    At = At->getInlinedAt();
  return At && Start && At->getFile() == Start->getFile() ? At->getLine() : 0;
}

unsigned lastLineOf(ArrayRef<BasicBlock *> Blocks, const DILocation *Start) {
  unsigned Last = Start ? Start->getLine() : 0;
  for (const BasicBlock *Block : Blocks)
    for (const Instruction &I : *Block)
      Last = std::max(Last, lineBeside(Start, I.getDebugLoc()));
  return Last;
}

} // namespace polly
