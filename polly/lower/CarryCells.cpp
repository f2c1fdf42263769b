#include "polly/lower/CarryCells.h"

#include "polly/loopir/Rewriter.h"
#include "polly/loopir/Traversal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

namespace {

class CellCarrier : Rewriter {
public:
  CellCarrier(const Program &P, Instance &Own) : Rewriter(Own), P(P) {}

  void run() {
    moveAround([&](const RepeatParts &Loop) { moveLoop(Loop); });
  }

private:
  struct Carry {
    const Instr *Store;
    ValueId Value = {}, IsDirty = {};
  };

  static bool isSameCell(const Instr &A, const Instr &B) {
    return accessOf(B) &&
           accessOf(A)->Place.Buffer == accessOf(B)->Place.Buffer &&
           accessOf(A)->Place.Subscripts == accessOf(B)->Place.Subscripts;
  }

  /// Whether \p Other is to all of the element of \p Store, or to none of it.
  bool isSameOrApart(const Instr &Store, const Instr &Other) const {
    const MemoryAccess *Access = accessOf(Other);
    if (!Access || Access->Place.Buffer != accessOf(Store)->Place.Buffer)
      return true;
    if (Access->IsIndirect || Other.T.Element != Store.T.Element)
      return false;
    if (isSameCell(Store, Other))
      return true;
    const Buffer &Whole = P[Access->Place.Buffer];
    if (Whole.K == Buffer::Kind::Rows || Whole.Strides.empty())
      return false;
    Expr Gap = P.offsetOf(Access->Place) - P.offsetOf(accessOf(Store)->Place);
    return Gap.isConstant() &&
           std::abs(Gap.value()) >= P.bytesOf(Store.T.Element);
  }

  std::vector<Carry> findCells(const RepeatParts &Loop) const {
    ArrayRef Inside = ArrayRef(Code).slice(Loop.Head, Loop.Latch - Loop.Head);
    std::vector<Carry> Cells;
    for (const Instr &I : Inside)
      if (I.is<Store>() &&
          all_of(Inside, [&](const Instr &B) { return isSameOrApart(I, B); }) &&
          none_of(Cells,
                  [&](const Carry &C) { return isSameCell(*C.Store, I); }))
        Cells.push_back({&I});
    return Cells;
  }

  void access(Carry &Cell, unsigned Place) {
    const Instr &I = Code[Place];
    if (hasResult(I)) {
      move(Place);
      Moved[Place] =
          Own.add({I.T, Select(), {Cell.IsDirty, Cell.Value, Moved[Place]}});
      return;
    }
    ValueId New = Moved[numberOf(I.Operands[0])];
    ValueId Runs =
        I.Predicate ? Moved[numberOf(*I.Predicate)] : Own.add({{}, Index{1}});
    Cell.Value =
        I.Predicate ? Own.add({I.T, Select(), {Runs, New, Cell.Value}}) : New;
    Cell.IsDirty = I.Predicate
                       ? Own.add({{}, Select(), {Runs, Runs, Cell.IsDirty}})
                       : Runs;
  }

  void moveLoop(const RepeatParts &Loop) {
    std::vector<Carry> Cells = findCells(Loop), AtTest;
    for (Carry &Cell : Cells)
      Cell = {Cell.Store, Own.add({Cell.Store->T, Zero()}),
              Own.add({{}, Index{0}})};
    auto Wrap = [&](std::vector<Carry> &All, auto Kind) {
      for (Carry &Cell : All)
        for (ValueId *Part : {&Cell.Value, &Cell.IsDirty})
          *Part = Own.add({Own[*Part].T, Kind, {*Part}});
    };
    for (unsigned Place : seq(Loop.Start, Loop.Head))
      move(Place);
    Wrap(Cells, Carried());
    for (unsigned Place : seq(Loop.Head, Loop.End)) {
      if (Place == Loop.Test)
        AtTest = Cells;
      auto Cell = find_if(Cells, [&](const Carry &C) {
        return isSameCell(*C.Store, Code[Place]);
      });
      if (Cell == Cells.end())
        move(Place);
      else
        access(*Cell, Place);
    }
    for (const Carry &Cell : Cells)
      append_values(Own.Code[numberOf(Moved[Loop.Latch])].Operands, Cell.Value,
                    Cell.IsDirty);
    Wrap(AtTest, After());
    for (const Carry &Cell : AtTest)
      Own.add({Cell.Store->T, Cell.Store->Op, {Cell.Value}, Cell.IsDirty});
  }

  const Program &P;
};

} // namespace

void carryCells(Program &P) {
  forEachInstance(P.Body, [&](Instance &Own) {
    if (any_of(Own.Code, isPartOfRepeat))
      CellCarrier(P, Own).run();
  });
}

} // namespace polly
