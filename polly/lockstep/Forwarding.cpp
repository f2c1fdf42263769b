#include "polly/lockstep/Forwarding.h"

using namespace llvm;

namespace polly::lockstep {

namespace {
struct Cell {
  Value *Content = nullptr;
  /// The last store, if nothing can have read it.
  Instruction *Unread = nullptr;
};
} // namespace

static void forwardWithin(Nest &N, BasicBlock &Block) {
  // For each stream, by leader and offset.
  std::vector<std::map<Value *, std::map<int64_t, Cell>>> Cells(
      N.Streams.size());
  auto Erase = [&](Instruction *Access) {
    N.Places.erase(Access);
    N.Varying.erase(Access);
    Access->eraseFromParent();
  };
  for (Instruction &I : make_early_inc_range(Block)) {
    auto Found = N.Places.find(&I);
    if (Found == N.Places.end())
      continue;
    Place Where = Found->second;
    Cell &Own = Cells[Where.Stream][Where.Leader][Where.Offset];
    bool IsLoad = isa<LoadInst>(I);
    // `(w + i)[j - i]` counts as varying, and cannot stand in for `w[j]`.
    if (IsLoad && Own.Content && Own.Content->getType() == I.getType() &&
        (N.Varying.contains(&I) || !N.Varying.contains(Own.Content))) {
      I.replaceAllUsesWith(Own.Content);
      Erase(&I);
      continue;
    }
    // An access under another leader may be to any of the cells.
    for (auto &[Leader, Others] : Cells[Where.Stream])
      if (Leader != Where.Leader)
        for (Cell &Other : make_second_range(Others))
          Other = {IsLoad ? Other.Content : nullptr,
                   IsLoad ? nullptr : Other.Unread};
    if (!IsLoad && Own.Unread)
      Erase(Own.Unread);
    Own = IsLoad ? Cell{&I} : Cell{I.getOperand(0), &I};
  }
}

void forwardAccesses(Nest &N) {
  for (BasicBlock *Block : N.Blocks)
    forwardWithin(N, *Block);
}

} // namespace polly::lockstep
