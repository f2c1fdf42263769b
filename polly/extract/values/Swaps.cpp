#include "polly/extract/values/Swaps.h"

#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace polly {

static bool isWord(const Value *Access, const DataLayout &DL) {
  Type *T = getLoadStoreType(Access);
  return T->isIntOrPtrTy() && DL.getTypeSizeInBits(T) == 64;
}

Swaps::Swaps(Extraction &X) : X(X) {
  constexpr size_t MostCells = 24;
  for (BasicBlock *Block : X.R.Blocks) {
    const Loop *L = X.scopeOf(Block);
    if (X.For != Reader::Optimizer || X.depthOf(L) != 1 || L->isInnermost() ||
        X.ownLoopOf(Block) || !X.DT.dominates(Block, L->getLoopLatch()))
      continue;
    for (Instruction &I : *Block) {
      auto *Store = dyn_cast<StoreInst>(&I);
      if (!Store || !isa<LoadInst>(Store->getValueOperand()) ||
          !isWord(Store, X.DL) || Cells.size() == MostCells || cellOf(Store))
        continue;
      int64_t Offset = 0;
      Value *Base = GetPointerBaseWithConstantOffset(Store->getPointerOperand(),
                                                     Offset, X.DL);
      if (!X.R.defines(Base) && Offset >= 0 && Offset % 8 == 0 &&
          isDereferenceableAndAlignedPointer(Base, Align(1),
                                             APInt(64, Offset + 8), X.DL,
                                             X.R.Before->getTerminator()))
        Cells.push_back({L, Base, Offset, Store});
    }
  }
  std::vector<Cell> InCircles;
  copy_if(Cells, std::back_inserter(InCircles),
          [&](const Cell &Own) { return circleFrom(&Own).size() > 1; });
  Cells = std::move(InCircles);
}

const Swaps::Cell *Swaps::cellOf(Value *Access) const {
  int64_t Offset = 0;
  const Value *Base = GetPointerBaseWithConstantOffset(
      getLoadStorePointerOperand(Access), Offset, X.DL);
  auto Found = find_if(Cells, [&](const Cell &Own) {
    return Own.Base == Base && Own.Offset == Offset &&
           Own.L->contains(cast<Instruction>(Access));
  });
  return Found != Cells.end() && isWord(Access, X.DL) ? &*Found : nullptr;
}

/// The cell whose old value \p Own gets, or null.
const Swaps::Cell *Swaps::sourceOf(const Cell &Own) const {
  auto *Load = cast<LoadInst>(Own.Store->getValueOperand());
  const Cell *Source = cellOf(Load);
  return Source && Source->L == Own.L && !X.DT.dominates(Source->Store, Load)
             ? Source
             : nullptr;
}

/// Empty if the sources do not soon lead back to \p First.
SmallVector<const Swaps::Cell *, 3> Swaps::circleFrom(const Cell *First) const {
  constexpr size_t LongestPeriod = 3;
  SmallVector<const Cell *, 3> Circle{First};
  for (const Cell *Next = nullptr; (Next = sourceOf(*Circle.back())) != First;
       Circle.push_back(Next))
    if (!Next || Circle.size() == LongestPeriod)
      return {};
  return Circle;
}

std::optional<Swaps::Turns> Swaps::turnsOf(LoadInst &Load) {
  const Cell *Own = Cells.empty() ? nullptr : cellOf(&Load);
  if (!Own)
    return std::nullopt;
  Turns Found{Own->L, {}, any_of(Cells, [&](const Cell &Other) {
                return Other.Base == Own->Base &&
                       std::abs(Other.Offset - Own->Offset) == 8 &&
                       !is_contained(circleFrom(Own), &Other);
              })};
  for (const Cell *Each :
       circleFrom(X.DT.dominates(Own->Store, &Load) ? sourceOf(*Own) : Own)) {
    Value *&First = FirstValues[{Each, Load.getType()}];
    if (!First) {
      IRBuilder<> B(X.R.Before->getTerminator());
      First = B.CreateAlignedLoad(
          Load.getType(), B.CreatePtrAdd(Each->Base, B.getInt64(Each->Offset)),
          Align(1), Each->Offset ? "" : X.nameOf(Each->Base, ""));
    }
    Found.Values.push_back(First);
  }
  return Found;
}

} // namespace polly
